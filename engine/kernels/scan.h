/* Finds, from the columns alone, the rows that anticommute with a gate. */
#ifndef EVENARM_ENGINE_KERNELS_SCAN_H
#define EVENARM_ENGINE_KERNELS_SCAN_H

#include "engine/kernels/vector.h"
#include "engine/propagate/lane.h"

enum {
    LIST_SLACK = 4 * LOOK_AHEAD /* how far a list of rows may be written and read past its end */
};

struct row_word {
    uint64_t rows;
    size_t first;
};

ALWAYS_INLINE size_t quads_for(size_t rows)
{
    return (rows + 255) / 256;
}

/* Sets `*mask` to a bit for each living row that anticommutes, or to NULL if none can. */
ALWAYS_INLINE bool combine_columns(const struct store *store, const struct step *step,
                                   struct lane *lane, const quad **mask)
{
    size_t quads = quads_for(store->count);
    if (!block_reserve(lane->account, &lane->mask, quads * sizeof(quad)))
        return false;
    quad *out = lane->mask.data;
    const quad *sum = NULL;
    for (uint32_t i = 0; i < step->against_count; i++) {
        const quad *column = (const quad *)store_column(store, step->against[i]);
        for (size_t at = 0; sum && column && at < quads; at++)
            out[at] = sum[at] ^ column[at];
        sum = !column ? sum : sum ? out : column;
    }
    if (sum && store->dead_count > 0)
        for (size_t at = 0; at < quads; at++)
            out[at] = sum[at] & ~((const quad *)store_dead(store))[at];
    else if (sum && sum != out)
        memcpy(out, sum, quads * sizeof *out);
    *mask = sum ? out : NULL;
    return true;
}

/* Lists the words of the mask that hold rows to look at, and counts those rows into `pick_count`.
 * A rotation puts every masked row in debt, and looks only at the hot ones. */
ALWAYS_INLINE size_t choose_words(struct store *store, const struct step *step, struct lane *lane,
                                  struct row_word *words, bool rotation)
{
    const quad *mask = lane->mask.data;
    quad *hot = (quad *)store_hot(store);
    uint8_t *debts = store->debts.data;
    const bool unlimited = step->min_coeff < 0;
    const size_t quads = quads_for(store->count);
    size_t count = 0;
    uint32_t picked = 0;
    bool touched = false;
    for (size_t at = 0; at < quads; at++) {
        if (quad_is_zero(&mask[at]))
            continue;
        touched = true;
        if (rotation && unlimited)
            hot[at] |= mask[at];
#pragma GCC unroll 4
        for (size_t i = 0; i < 4; i++) {
            uint64_t rows = rotation ? mask[at][i] & hot[at][i] : mask[at][i];
            if (rotation)
                add_bits_to_bytes(mask[at][i], debts + 256 * at + 64 * i);
            words[count] = (struct row_word){rows, 256 * at + 64 * i};
            count += rows != 0;
            picked += ones(rows);
        }
    }
    store->in_debt |= rotation && touched;
    lane->touched = touched;
    lane->pick_count = picked;
    return count;
}

/* Writes eight rows at a time, wanted or not, so that the inner loop seldom runs twice. The slack
 * behind the list repeats row 0, so that a loop may look ahead without a test. */
ALWAYS_INLINE void list_rows(const struct row_word *words, size_t count, uint32_t *rows)
{
    for (size_t at = 0; at < count; at++) {
        uint64_t word = words[at].rows;
        uint32_t first = (uint32_t)words[at].first;
        uint32_t *next = rows;
        rows += ones(word);
        do {
#pragma GCC unroll 8
            for (unsigned i = 0; i < 8; i++) {
                *next++ = first + lowest_one(word | UINT64_C(1) << 63U);
                word &= word - 1;
            }
        } while (word);
    }
    memset(rows, 0, LIST_SLACK * sizeof *rows);
}

/* Fills the lane's `touched`, `mask` and `picks`. */
ALWAYS_INLINE bool scan(struct store *store, const struct step *step, struct lane *lane,
                        struct bench *bench)
{
    const quad *mask = NULL;
    if (!combine_columns(store, step, lane, &mask))
        return false;
    if (!mask)
        return true;
    if (!block_reserve(lane->account, &bench->words,
                       (4 * quads_for(store->count) + 1) * sizeof(struct row_word)))
        return false;
    size_t count = step->kind == STEP_ROTATE
                       ? choose_words(store, step, lane, bench->words.data, true)
                       : choose_words(store, step, lane, bench->words.data, false);
    if (count == 0)
        return true;
    if (!block_reserve(lane->account, &lane->picks,
                       (lane->pick_count + LIST_SLACK) * sizeof(uint32_t)))
        return false;
    list_rows(bench->words.data, count, lane->picks.data);
    return true;
}

#endif
