/* Enters new rows into the columns and the table. */
#ifndef EVENARM_ENGINE_KERNELS_INDEX_H
#define EVENARM_ENGINE_KERNELS_INDEX_H

#include "engine/kernels/table.h"
#include "engine/propagate/step.h"

enum {
    ROWS_TO_TRANSPOSE = 10 /* fewer are quicker to index bit by bit */
};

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
            quad words = {term[0], term[1], width > 2 ? term[2] : 0, width > 2 ? term[3] : 0};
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

ALWAYS_INLINE bool index_rows(struct shape shape, struct store *store, const struct step *step)
{
    const struct head *heads = store->heads.data;
    while (store->indexed < store->count) {
        uint32_t first = store->indexed;
        uint32_t end = (first | 63U) + 1 < store->count ? (first | 63U) + 1 : store->count;
        if (!(end - first < ROWS_TO_TRANSPOSE ? index_by_bits(store, shape, first, end)
                                              : index_by_tiles(store, shape, first, end)))
            return false;
        uint64_t hot = 0;
        for (uint32_t row = first; row < end; row++)
            hot |= (uint64_t)step_is_hot(step, heads[row].coeff) << row % 64;
        store_hot(store)[first / 64] |= hot;
        store->indexed = end;
    }
    if (!store_fit_table(store))
        return false;
    table_add_rows(store);
    return true;
}

#endif
