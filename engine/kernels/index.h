/* Enters new rows into the columns and the table. */
#ifndef EVENARM_ENGINE_KERNELS_INDEX_H
#define EVENARM_ENGINE_KERNELS_INDEX_H

#include "engine/kernels/hash_index.h"
#include "engine/kernels/step.h"

enum {
    ROWS_TO_TRANSPOSE = 10 /* fewer are quicker to index bit by bit */
};

ALWAYS_INLINE bool add_to_column(struct term_table *term_table, size_t bit, size_t word,
                                 uint64_t rows)
{
    uint64_t *column = term_table_column(term_table, bit);
    if (!column && !(column = term_table_add_column(term_table, bit)))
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
ALWAYS_INLINE bool index_by_tiles(struct term_table *term_table, struct row_format format,
                                  size_t first, size_t end)
{
    for (size_t base = 0; base < format.words; base += 4) {
        size_t width = format.words - base < 4 ? format.words - base : 4;
        quad tile[64];
        quad seen = {0};
        if (end - first < 64)
            memset(tile, 0, sizeof tile);
        for (size_t row = first; row < end; row++) {
            const uint64_t *term = term_table_row(term_table, format, row) + base;
            quad words = {term[0], term[1], width > 2 ? term[2] : 0, width > 2 ? term[3] : 0};
            tile[row % 64] = words;
            seen |= words;
        }
        if (!(seen[0] | seen[1] | seen[2] | seen[3]))
            continue;
        transpose(tile);
        for (size_t i = 0; i < width; i++)
            for (uint64_t bits = seen[i]; bits; bits &= bits - 1)
                if (!add_to_column(term_table, 64 * (base + i) + lowest_one(bits), first / 64,
                                   tile[lowest_one(bits)][i]))
                    return false;
    }
    return true;
}

ALWAYS_INLINE bool index_by_bits(struct term_table *term_table, struct row_format format,
                                 size_t first, size_t end)
{
    for (size_t row = first; row < end; row++)
        for (size_t i = 0; i < format.words; i++)
            for (uint64_t bits = term_table_row(term_table, format, row)[i]; bits; bits &= bits - 1)
                if (!add_to_column(term_table, 64 * i + lowest_one(bits), row / 64,
                                   UINT64_C(1) << row % 64))
                    return false;
    return true;
}

ALWAYS_INLINE bool index_rows(struct row_format format, struct term_table *term_table,
                              const struct step *step)
{
    const struct row_head *heads = term_table->heads.data;
    while (term_table->indexed < term_table->count) {
        uint32_t first = term_table->indexed;
        uint32_t end =
            (first | 63U) + 1 < term_table->count ? (first | 63U) + 1 : term_table->count;
        if (!(end - first < ROWS_TO_TRANSPOSE ? index_by_bits(term_table, format, first, end)
                                              : index_by_tiles(term_table, format, first, end)))
            return false;
        uint64_t hot = 0;
        for (uint32_t row = first; row < end; row++)
            hot |= (uint64_t)step_is_hot(step, heads[row].coeff) << row % 64;
        term_table_hot(term_table)[first / 64] |= hot;
        term_table->indexed = end;
    }
    if (!term_table_fit_table(term_table))
        return false;
    hash_index_add_rows(term_table);
    return true;
}

#endif
