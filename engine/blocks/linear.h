/* The two functions of a term that are linear over GF(2): its syndrome, and its coset tag for the
 * next window. They are found bit by bit, or byte by byte. */
#ifndef EVENARM_ENGINE_BLOCKS_LINEAR_H
#define EVENARM_ENGINE_BLOCKS_LINEAR_H

#include "engine/blocks/cells.h"

/* XORs into `sum` the entries of `table` for the first `count` bytes of one word of `row`. */
#define LOOK_UP_BYTES(sum, table, row, word, count)                                              \
    do {                                                                                         \
        const uint8_t *bytes = (const uint8_t *)((row) + (word));                                \
        _Pragma("GCC unroll 4") for (size_t byte = 0; byte < 8; byte += 2)                       \
        {                                                                                        \
            if (byte >= (count))                                                                 \
                break;                                                                           \
            (sum) ^= ((table) + WINDOW_TABLE_STRIDE * (8 * (word) + byte))[bytes[byte]] ^        \
                     ((table) + WINDOW_TABLE_STRIDE * (8 * (word) + byte + 1))[bytes[byte + 1]]; \
        }                                                                                        \
    } while (0)

ALWAYS_INLINE gate_set find_syndrome(struct cell_shape shape, const struct gate_window *window,
                                     const uint64_t *key)
{
    const gate_set *table = window->byte_syndromes;
    gate_set sum = {0};
    if (!shape.narrow || !table) {
        window_syndrome_by_bits(shape.format, window->bit_syndromes, key, &sum);
        return sum;
    }
#pragma GCC unroll 4
    for (size_t word = 0; word < shape.format.words; word++)
        LOOK_UP_BYTES(sum, table, key, word, window->syndrome_bytes[word]);
    return sum;
}

ALWAYS_INLINE uint32_t coset_tag(struct cell_shape shape, const struct gate_window *window,
                                 const uint64_t *row)
{
    const uint32_t *table = window->byte_tags;
    uint32_t tag = 0;
    if (!shape.narrow || !table) {
        for (size_t i = 0; window->bit_tags && i < shape.format.words; i++)
            for (uint64_t bits = row[i]; bits; bits &= bits - 1)
                tag ^= window->bit_tags[64 * i + lowest_one(bits)];
        return tag;
    }
#pragma GCC unroll 4
    for (size_t word = 0; word < shape.format.words; word++)
        LOOK_UP_BYTES(tag, table, row, word, window->tag_bytes[word]);
    return tag;
}

#endif
