#include "engine/propagate/endpoint_code.h"

#include "schemas/util/array.h"
#include "schemas/util/random.h"
#include "tests/engine/helpers.h"

enum {
    MOST = 200
};

Test(endpoint_code, gaps_at_the_edge_of_each_form_come_back)
{
    static const uint32_t sizes[] = {
        1, 300, 70000, (1U << 24U) - MOST, 1U << 24U, (1U << 30U) - MOST};
    static const int64_t gaps[] = {0,     1,      -1,     255,     256,       32767,
                                   32768, -32768, -32769, 1 << 23, -(1 << 24)};
    uint64_t state = 1;
    for (uint32_t count = 0; count <= MOST; count++) {
        uint32_t rows = sizes[count % ARRAY_COUNT(sizes)];
        uint32_t endpoints[MOST];
        uint32_t made = 0;
        int64_t last = 0;
        for (uint32_t i = 0; i < count; i++) {
            last = ((last + gaps[random_below(&state, ARRAY_COUNT(gaps))]) % rows + rows) % rows;
            uint32_t row =
                random_below(&state, 4) ? (uint32_t)last : rows + (made++ ^ (i % 7 == 0));
            endpoints[i] = row << 2U | (uint32_t)random_below(&state, 4);
        }
        /* The code overwrites its input, as on a tape. */
        uint32_t memory[2 * MOST] = {0};
        uint32_t *input = memory + endpoint_code_head_bytes(count) / sizeof *memory;
        memcpy(input, endpoints, count * sizeof *input);
        endpoint_code_write(input, count, rows, (uint8_t *)memory);
        uint32_t found[MOST];
        endpoint_code_read((const uint8_t *)memory, count, rows, found);
        cr_expect_arr_eq(found, endpoints, count * sizeof *found, "%u endpoints", count);
    }
}
