/* A short code for a list of endpoints, in which a tape stores them.
 *
 * Each endpoint takes four bits, two for its flags and two for how its row is given, and then 0 to
 * 4 bytes. A row that the step made usually follows the last such row, and takes no byte. A row
 * that made an offer is usually a little above the row before it, and takes one. */
#ifndef EVENARM_ENGINE_PROPAGATE_ENDPOINT_CODE_H
#define EVENARM_ENGINE_PROPAGATE_ENDPOINT_CODE_H

#include <stddef.h>
#include <stdint.h>

/* The bytes that the four bits of `count` endpoints take; a multiple of 4. */
static inline size_t endpoint_code_head_bytes(size_t count)
{
    return (count + 7) / 8 * 4;
}

/* Returns the length of the code. Rows from `rows_before` on were made by the step. `endpoints` may
 * lie within `code`, from endpoint_code_head_bytes() on. */
size_t endpoint_code_write(const uint32_t *endpoints, uint32_t count, uint32_t rows_before,
                           uint8_t *code);

/* May read 4 bytes past the end of the code. */
void endpoint_code_read(const uint8_t *code, uint32_t count, uint32_t rows_before,
                        uint32_t *endpoints);

#endif
