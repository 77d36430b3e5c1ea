#include "engine/propagate/endpoint_code.h"

#include "engine/kernels/scratch.h"

#include <endian.h>

/* How a row is given. The loops below select by arithmetic, since a branch on the form would often
 * be mispredicted. */
enum row_form {
    FORM_NEXT_NEW, /* no byte: the next row that the step made */
    FORM_NEAR,     /* 1 byte, added to the last row of another form than FORM_NEXT_NEW */
    FORM_FAR,      /* 2 bytes, added likewise, less FAR_BELOW */
    FORM_WHOLE,    /* 3 or 4 bytes, added likewise, modulo their range */
};

enum {
    FAR_BELOW = 1 << 15,
    FLAG_MASK = (1 << ENDPOINT_ROW_SHIFT) - 1,
};

/* A step makes at most one row for each endpoint. */
static uint32_t whole_bytes(uint32_t count, uint32_t rows_before)
{
    return (uint64_t)rows_before + count <= UINT32_C(1) << 24U ? 3 : 4;
}

size_t endpoint_code_write(const uint32_t *endpoints, uint32_t count, uint32_t rows_before,
                           uint8_t *code)
{
    const uint32_t widths[] = {0, 1, 2, whole_bytes(count, rows_before)};
    uint8_t *next = code + endpoint_code_head_bytes(count);
    uint32_t next_new = rows_before;
    uint32_t last = 0;
    for (uint32_t first = 0; first < count; first += 8) {
        uint32_t head = 0;
        for (uint32_t i = 0; i < 8 && first + i < count; i++) {
            uint32_t endpoint = endpoints[first + i];
            uint32_t row = endpoint >> ENDPOINT_ROW_SHIFT;
            uint32_t gap = row - last;
            uint32_t is_new = row == next_new;
            uint32_t form =
                (uint32_t)(FORM_NEAR + (gap > UINT8_MAX) + (gap + FAR_BELOW > UINT16_MAX)) &
                (is_new - 1);
            uint32_t bytes = htole32(gap + (uint32_t)(form == FORM_FAR) * FAR_BELOW);
            memcpy(next, &bytes, sizeof bytes);
            next += widths[form];
            head |= (form << ENDPOINT_ROW_SHIFT | (endpoint & FLAG_MASK)) << 4 * i;
            next_new += is_new;
            last += gap & (is_new - 1);
        }
        memcpy(code + first / 2, &head, sizeof head);
    }
    return (size_t)(next - code);
}

void endpoint_code_read(const uint8_t *code, uint32_t count, uint32_t rows_before,
                        uint32_t *endpoints)
{
    const uint32_t widths[] = {0, 1, 2, whole_bytes(count, rows_before)};
    const uint32_t whole = UINT32_MAX >> (32 - 8 * widths[FORM_WHOLE]);
    const uint32_t masks[] = {0, UINT8_MAX, UINT16_MAX, whole};
    const uint8_t *next = code + endpoint_code_head_bytes(count);
    uint32_t next_new = rows_before;
    uint32_t last = 0;
    for (uint32_t first = 0; first < count; first += 8) {
        uint32_t head = 0;
        memcpy(&head, code + first / 2, sizeof head);
        for (uint32_t i = 0; i < 8 && first + i < count; i++, head >>= 4U) {
            uint32_t form = head >> ENDPOINT_ROW_SHIFT & FORM_WHOLE;
            uint32_t is_new = form == FORM_NEXT_NEW;
            uint32_t bytes = 0;
            memcpy(&bytes, next, sizeof bytes);
            next += widths[form];
            last += (le32toh(bytes) & masks[form]) - (uint32_t)(form == FORM_FAR) * FAR_BELOW;
            uint32_t row = (next_new & (0 - is_new)) | (last & whole & (is_new - 1));
            endpoints[first + i] = row << ENDPOINT_ROW_SHIFT | (head & FLAG_MASK);
            next_new += is_new;
        }
    }
}
