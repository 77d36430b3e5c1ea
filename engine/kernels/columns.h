/* Kernels on the columns of a store: finding the rows that anticommute, and indexing new ones. */
#ifndef EVENARM_ENGINE_KERNELS_COLUMNS_H
#define EVENARM_ENGINE_KERNELS_COLUMNS_H

#include "engine/propagate/lane.h"

#include <string.h>

/* Four words at a time: one AVX2 register, or two of SSE2 or NEON. */
typedef uint64_t quad __attribute__((vector_size(32), aligned(8), may_alias));

enum {
    LIST_SLACK = 64,        /* how far a list of rows may be written and read past its end */
    ROWS_TO_TRANSPOSE = 10, /* fewer are quicker to index bit by bit */
};

ALWAYS_INLINE size_t quads_for(size_t rows)
{
    return (rows + 255) / 256;
}

/* Fills lane->mask and lane->touched. */
ALWAYS_INLINE bool find_anticommuting(const struct store *store, const struct step *step,
                                      struct lane *lane)
{
    size_t quads = quads_for(store->count);
    quad *mask = NULL;
    for (uint32_t i = 0; i < step->against_count; i++) {
        const quad *column = (const quad *)store_column(store, step->against[i]);
        if (!column)
            continue;
        if (mask) {
            for (size_t at = 0; at < quads; at++)
                mask[at] ^= column[at];
            continue;
        }
        if (!block_reserve(lane->account, &lane->mask, quads * sizeof *mask))
            return false;
        mask = memcpy(lane->mask.data, column, quads * sizeof *mask);
    }
    if (!mask)
        return true;
    if (store->dead_count > 0)
        for (size_t at = 0; at < quads; at++)
            mask[at] &= ~((const quad *)store_dead(store))[at];
    uint32_t touched = 0;
    for (size_t at = 0; at < quads; at++)
        touched += ones(mask[at][0]) + ones(mask[at][1]) + ones(mask[at][2]) + ones(mask[at][3]);
    lane->touched = touched;
    return true;
}

/* Writes `count` places from `word`, wanted or not, so that the loop around it seldom branches. */
ALWAYS_INLINE uint64_t list_some(uint64_t word, uint32_t base, uint32_t *rows, unsigned count)
{
#pragma GCC unroll 8
    for (unsigned i = 0; i < count; i++) {
        rows[i] = base + (word ? lowest_one(word) : 64);
        word &= word - 1;
    }
    return word;
}

/* Lists the set bits of `mask`. The slack behind the list repeats row 0, so that a loop may look
 * ahead without a test. */
ALWAYS_INLINE void list_rows(const uint64_t *mask, size_t words, uint32_t *rows)
{
    for (size_t first = 0; first < words; first += 64) {
        size_t end = words - first < 64 ? words - first : 64;
        uint64_t occupied = 0;
        for (size_t i = end; i-- > 0;)
            occupied = 2 * occupied + (mask[first + i] != 0);
        for (; occupied; occupied &= occupied - 1) {
            size_t at = first + lowest_one(occupied);
            uint32_t base = (uint32_t)(64 * at);
            uint32_t *next = rows;
            rows += ones(mask[at]);
            for (uint64_t word = mask[at]; word; next += 8)
                word = list_some(word, base, next, 8);
        }
    }
    memset(rows, 0, LIST_SLACK * sizeof *rows);
}

/* Multiplies the masked rows by the gate, in the columns. */
ALWAYS_INLINE bool move_in_columns(struct store *store, const struct step *step, const quad *mask)
{
    size_t quads = quads_for(store->count);
    for (uint32_t i = 0; i < step->bit_count; i++) {
        uint64_t *column = store_column(store, step->bits[i]);
        if (!column && !(column = store_add_column(store, step->bits[i])))
            return false;
        for (size_t at = 0; at < quads; at++)
            ((quad *)column)[at] ^= mask[at];
    }
    return true;
}

ALWAYS_INLINE bool add_to_column(struct store *store, size_t bit, size_t word, uint64_t rows)
{
    uint64_t *column = store_column(store, bit);
    if (!column && !(column = store_add_column(store, bit)))
        return false;
    column[word] |= rows;
    return true;
}

/* Transposes four 64 x 64 bit matrices at once, by swapping ever smaller corners. */
ALWAYS_INLINE void transpose(quad *tile)
{
    uint64_t keep = UINT32_MAX;
#pragma GCC unroll 6
    for (unsigned span = 32; span > 0; span /= 2) {
        for (unsigned first = 0; first < 64; first += 2 * span) {
#pragma GCC unroll 4
            for (unsigned i = first; i < first + span; i++) {
                quad swapped = (tile[i] >> span ^ tile[i + span]) & keep;
                tile[i] ^= swapped << span;
                tile[i + span] ^= swapped;
            }
        }
        keep ^= keep << span / 2;
    }
}

/* Rows [first, end) lie within one word of the columns. */
ALWAYS_INLINE bool index_by_tiles(struct store *store, struct shape shape, size_t first, size_t end)
{
    for (size_t base = 0; base < shape.words; base += 4) {
        size_t width = shape.words - base < 4 ? shape.words - base : 4;
        quad tile[64];
        quad seen = {0};
        if (end - first < 64)
            memset(tile, 0, sizeof tile);
        for (size_t row = first; row < end; row++) {
            const uint64_t *term = store_row(store, shape, row) + base;
            quad words = {term[0], width > 1 ? term[1] : 0, width > 2 ? term[2] : 0,
                          width > 3 ? term[3] : 0};
            tile[row % 64] = words;
            seen |= words;
        }
        if (!(seen[0] | seen[1] | seen[2] | seen[3]))
            continue;
        transpose(tile);
        for (size_t i = 0; i < width; i++)
            for (uint64_t bits = seen[i]; bits; bits &= bits - 1)
                if (!add_to_column(store, 64 * (base + i) + lowest_one(bits), first / 64,
                                   tile[lowest_one(bits)][i]))
                    return false;
    }
    return true;
}

ALWAYS_INLINE bool index_by_bits(struct store *store, struct shape shape, size_t first, size_t end)
{
    for (size_t row = first; row < end; row++)
        for (size_t i = 0; i < shape.words; i++)
            for (uint64_t bits = store_row(store, shape, row)[i]; bits; bits &= bits - 1)
                if (!add_to_column(store, 64 * i + lowest_one(bits), row / 64,
                                   UINT64_C(1) << row % 64))
                    return false;
    return true;
}

ALWAYS_INLINE bool index_rows(struct shape shape, struct store *store)
{
    while (store->indexed < store->count) {
        uint32_t first = store->indexed;
        uint32_t end = (first | 63U) + 1 < store->count ? (first | 63U) + 1 : store->count;
        if (!(end - first < ROWS_TO_TRANSPOSE ? index_by_bits(store, shape, first, end)
                                              : index_by_tiles(store, shape, first, end)))
            return false;
        store->indexed = end;
    }
    return true;
}

#endif
