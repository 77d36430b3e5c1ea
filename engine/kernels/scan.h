/* Finds, from the columns alone, the rows that anticommute with a gate. */
#ifndef EVENARM_ENGINE_KERNELS_SCAN_H
#define EVENARM_ENGINE_KERNELS_SCAN_H

#include "engine/kernels/scratch.h"
#include "engine/kernels/vector.h"

enum {
    LIST_SLACK = GROUP /* how far a list of rows may be written and read past its end */
};

ALWAYS_INLINE size_t quads_for(size_t rows)
{
    return (rows + 255) / 256;
}

/* Sets `*mask` to a bit for each living row that anticommutes, or to NULL if none can. */
ALWAYS_INLINE bool combine_columns(const struct term_table *table, const struct step *step,
                                   struct partition_scratch *scratch, const quad **mask)
{
    size_t quads = quads_for(table->count);
    if (!mem_block_reserve(scratch->account, &scratch->mask, quads * sizeof(quad)))
        return false;
    quad *out = scratch->mask.data;
    const quad *sum = NULL;
    for (uint32_t i = 0; i < step->against_count; i++) {
        const quad *column = (const quad *)term_table_column(table, step->against[i]);
        for (size_t at = 0; sum && column && at < quads; at++)
            out[at] = sum[at] ^ column[at];
        sum = !column ? sum : sum ? out : column;
    }
    if (sum && table->dead_count > 0)
        for (size_t at = 0; at < quads; at++)
            out[at] = sum[at] & ~((const quad *)term_table_dead(table))[at];
    else if (sum && sum != out)
        memcpy(out, sum, quads * sizeof *out);
    *mask = sum ? out : NULL;
    return true;
}

/* Counts the rows that must be read into `pick_count`, and sets a bit of `summary` for each word
 * that has any. A rotation adds 1 to the pending scale of every masked row, and reads only the hot
 * ones. */
ALWAYS_INLINE void choose_words(struct term_table *table, const struct step *step,
                                struct partition_scratch *scratch, uint64_t *summary, bool rotation)
{
    const uint64_t *mask = scratch->mask.data;
    uint64_t *hot = term_table_hot(table);
    uint8_t *pending_scales = table->pending_scales.data;
    const bool unlimited = step->min_coeff < 0;
    const size_t words = 4 * quads_for(table->count);
    uint32_t picked = 0;
    bool touched = false;
    for (size_t first = 0; first < words; first += GROUP) {
        uint64_t marks = 0;
        for (size_t at = first; at < first + group_length(first, words); at += 4) {
            if (quad_is_zero((const quad *)(mask + at)))
                continue;
            touched = true;
            if (rotation && unlimited)
                *(quad *)(hot + at) |= *(const quad *)(mask + at);
#pragma GCC unroll 4
            for (size_t word = at; word < at + 4; word++) {
                uint64_t rows = rotation ? mask[word] & hot[word] : mask[word];
                if (rotation)
                    add_bits_to_bytes(mask[word], pending_scales + 64 * word);
                marks |= (uint64_t)(rows != 0) << word % GROUP;
                picked += ones(rows);
            }
        }
        summary[first / GROUP] = marks;
    }
    table->has_pending_scales |= rotation && touched;
    scratch->touched = touched;
    scratch->pick_count = picked;
    table->visits += picked;
}

/* Writes eight rows at a time, wanted or not, so that the inner loop seldom runs twice. The slack
 * behind the list repeats row 0, so that a loop may look ahead without a test. */
ALWAYS_INLINE void list_rows(const uint64_t *summary, size_t words, const uint64_t *mask,
                             const uint64_t *among, uint32_t *rows)
{
    for (size_t group = 0; group < words_for(words); group++) {
        for (uint64_t marks = summary[group]; marks; marks &= marks - 1) {
            size_t at = GROUP * group + lowest_one(marks);
            uint64_t word = mask[at] & among[at];
            uint32_t *next = rows;
            rows += ones(word);
            do {
#pragma GCC unroll 8
                for (unsigned i = 0; i < 8; i++) {
                    *next++ = (uint32_t)(64 * at) + lowest_one_or_any(word);
                    word &= word - 1;
                }
            } while (word);
        }
    }
    memset(rows, 0, LIST_SLACK * sizeof *rows);
}

/* Damping reads no row. */
ALWAYS_INLINE void damp_rows(struct term_table *table, struct partition_scratch *scratch)
{
    const uint64_t *mask = scratch->mask.data;
    for (size_t word = 0; word < words_for(table->count); word++) {
        if (mask[word] == 0)
            continue;
        add_bits_to_bytes(mask[word], (uint8_t *)table->pending_scales.data + 64 * word);
        scratch->touched = table->has_pending_scales = true;
    }
}

/* Fills `touched`, `mask` and `picks` of the partition's scratch. */
ALWAYS_INLINE bool scan(struct term_table *table, const struct step *step,
                        struct partition_scratch *scratch, struct thread_scratch *temp)
{
    const quad *mask = NULL;
    if (!combine_columns(table, step, scratch, &mask))
        return false;
    if (!mask)
        return true;
    if (step->kind == STEP_DAMP) {
        damp_rows(table, scratch);
        return true;
    }
    size_t words = words_for(table->count);
    if (!mem_block_reserve(scratch->account, &temp->summary, words_for(words) * sizeof(uint64_t)))
        return false;
    if (step->kind == STEP_ROTATE)
        choose_words(table, step, scratch, temp->summary.data, true);
    else
        choose_words(table, step, scratch, temp->summary.data, false);
    if (scratch->pick_count == 0)
        return true;
    if (!mem_block_reserve(scratch->account, &scratch->picks,
                           (scratch->pick_count + LIST_SLACK) * sizeof(uint32_t)))
        return false;
    list_rows(temp->summary.data, words, scratch->mask.data,
              step->kind == STEP_ROTATE ? term_table_hot(table) : scratch->mask.data,
              scratch->picks.data);
    return true;
}

#endif
