/* The first phase of a gate: apply it to each row alone, and write the offers. */
#ifndef EVENARM_ENGINE_KERNELS_OFFER_H
#define EVENARM_ENGINE_KERNELS_OFFER_H

#include "engine/kernels/scan.h"

ALWAYS_INLINE uint32_t endpoint_of(uint32_t row, uint32_t tag, uint32_t negative)
{
    return row << ENDPOINT_ROW_SHIFT | (tag & TAG_FLIPPED) * ENDPOINT_FLIPPED | negative;
}

ALWAYS_INLINE void negate_rows(struct term_table *table, const struct partition_scratch *scratch)
{
    struct row_head *heads = table->heads.data;
    const uint32_t *rows = scratch->picks.data;
    for (uint32_t i = 0; i < scratch->pick_count; i++)
        heads[rows[i]] = (struct row_head){-heads[rows[i]].coeff, heads[rows[i]].tag ^ TAG_FLIPPED};
}

/* Marks the picks whose sine part passes min_coeff, and clears the hot bit of those that can never
 * pass. */
ALWAYS_INLINE uint64_t test_min_coeff(const struct term_table *table, const struct step *step,
                                      const uint32_t *picks, size_t count, double *coeffs)
{
    const struct row_head *heads = table->heads.data;
    const uint8_t *pending_scales = table->pending_scales.data;
    uint64_t large = 0;
    uint64_t cold = 0;
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(&heads[picks[i + 2 * LOOK_AHEAD]], 1);
        __builtin_prefetch(&pending_scales[picks[i + 2 * LOOK_AHEAD]], 1);
        coeffs[i] = heads[picks[i]].coeff * step->powers[pending_scales[picks[i]] - 1];
        large |= (uint64_t)(fabs(step->sin * coeffs[i]) > step->min_coeff) << i;
        cold |= (uint64_t)!step_is_hot(step, coeffs[i]) << i;
    }
    for (cold &= ~large; cold; cold &= cold - 1)
        bit_clear(term_table_hot(table), picks[lowest_one(cold)]);
    return large;
}

/* A row that offers has its pending scale applied, this gate's included. The accept phase
 * recognises such a row by its pending scale of 0. */
ALWAYS_INLINE void offer_sine_parts(struct row_format format, struct term_table *shared_table,
                                    const struct step *shared, struct partition_scratch *scratch)
{
    const struct step step = *shared;
    const struct term_table table = *shared_table;
    struct row_head *heads = table.heads.data;
    uint8_t *pending_scales = table.pending_scales.data;
    void *offers = scratch->offers.data;
    size_t count = 0;
    size_t large_count = 0;
    for (size_t first = 0; first < scratch->pick_count; first += GROUP) {
        const uint32_t *picks = (const uint32_t *)scratch->picks.data + first;
        double coeffs[GROUP];
        uint64_t large =
            test_min_coeff(&table, &step, picks, group_length(first, scratch->pick_count), coeffs);
        large_count += ones(large);
        for (; large; large &= large - 1) {
            __builtin_prefetch(
                term_table_row(&table, format, picks[lowest_one(large) + 2 * LOOK_AHEAD]));
            uint32_t row = picks[lowest_one(large)];
            double coeff = coeffs[lowest_one(large)];
            struct offer *offer = offer_at(offers, format, count);
            uint32_t negative = generator_multiply(
                format, &step.generator, term_table_row(&table, format, row), offer->term);
            if (step.max_weight != ANY_WEIGHT &&
                !term_is_within(format, offer->term, step.max_weight))
                continue;
            uint32_t tag = heads[row].tag;
            offer->amount = negated_if(negative, step.sin * coeff);
            offer->tag = tag ^ step.tag;
            offer->source = endpoint_of(row, tag, negative ^ 1U);
            heads[row].coeff = coeff * step.cos;
            pending_scales[row] = 0;
            count++;
        }
    }
    scratch->offer_count = (uint32_t)count;
    shared_table->too_heavy += large_count - count;
}

/* Multiplies the masked rows by the gate, in the columns. */
ALWAYS_INLINE bool move_in_columns(struct term_table *table, const struct step *step,
                                   const quad *mask)
{
    size_t quads = quads_for(table->count);
    for (uint32_t i = 0; i < step->bit_count; i++) {
        uint64_t *column = term_table_column(table, step->bits[i]);
        if (!column)
            column = term_table_add_column(table, step->bits[i]);
        if (!column)
            return false;
        for (size_t at = 0; at < quads; at++)
            ((quad *)column)[at] ^= mask[at];
    }
    return true;
}

/* The picks of one group that fail a Clifford gate. */
struct failures {
    uint64_t small;
    uint64_t heavy;
};

ALWAYS_INLINE struct failures move_rows(struct row_format format, const struct term_table *table,
                                        const struct step *step, const uint32_t *picks,
                                        size_t count)
{
    const uint32_t turned = step->sin < 0;
    struct row_head *heads = table->heads.data;
    struct failures failures = {0};
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(&heads[picks[i + 2 * LOOK_AHEAD]], 1);
        __builtin_prefetch(term_table_row(table, format, picks[i + 2 * LOOK_AHEAD]), 1);
        struct row_head *head = &heads[picks[i]];
        uint64_t *term = term_table_row(table, format, picks[i]);
        uint32_t negative = generator_multiply(format, &step->generator, term, term) ^ turned;
        failures.heavy |= (uint64_t)!term_is_within(format, term, step->max_weight) << i;
        failures.small |= (uint64_t) !(fabs(head->coeff) > step->min_coeff) << i;
        *head = (struct row_head){negated_if(negative, head->coeff), head->tag ^ negative};
    }
    return failures;
}

ALWAYS_INLINE bool ask_for_rescue(struct row_format format, const struct term_table *table,
                                  const struct step *step, const uint32_t *picks, uint64_t asking,
                                  struct partition_scratch *scratch)
{
    size_t count = scratch->offer_count;
    if (!mem_block_reserve(scratch->account, &scratch->offers,
                           (count + ones(asking)) * offer_bytes(format)))
        return false;
    for (; asking; asking &= asking - 1) {
        uint32_t row = picks[lowest_one(asking)];
        struct offer *offer = offer_at(scratch->offers.data, format, count++);
        term_xor(format, term_table_row(table, format, row), step->generator.term, offer->term);
        offer->amount = 0;
        offer->tag = ((const struct row_head *)table->heads.data)[row].tag ^ step->tag;
        offer->source = endpoint_of(row, 0, 0);
    }
    scratch->offer_count = (uint32_t)count;
    return true;
}

/* Applies a Clifford gate to every pick, and leaves in `picks` those that fail the limits. They are
 * marked dead, and a reply may revive them. While no term is overweight, a row that has just become
 * so cannot have a partner that passed, and makes no offer. */
ALWAYS_INLINE bool apply_clifford(struct row_format format, struct term_table *shared_table,
                                  const struct step *shared, struct partition_scratch *scratch)
{
    if (!move_in_columns(shared_table, shared, scratch->mask.data))
        return false;
    const struct step step = *shared;
    const struct term_table table = *shared_table;
    uint32_t *picks = scratch->picks.data;
    uint32_t *end = picks;
    for (size_t first = 0; first < scratch->pick_count; first += GROUP) {
        struct failures failures = move_rows(format, &table, &step, picks + first,
                                             group_length(first, scratch->pick_count));
        shared_table->too_heavy += ones(failures.heavy);
        uint64_t failed = failures.small | failures.heavy;
        if (!ask_for_rescue(format, &table, &step, picks + first,
                            step.overweight ? failed : failed & ~failures.heavy, scratch))
            return false;
        end = copy_marked(failed, picks + first, end);
    }
    scratch->pick_count = (uint32_t)(end - picks);
    shared_table->dead_count += scratch->pick_count;
    for (; picks < end; picks++)
        bit_set(term_table_dead(&table), *picks);
    return true;
}

/* The picks have Z or Y on the site. Those with Z offer their share, and those of them that fail
 * the limits are left in `picks`. No scale is pending, and no row changes. */
static inline void offer_transfers(const struct term_table *table, const struct step *step,
                                   struct partition_scratch *scratch)
{
    const struct row_format format = table->format;
    const struct row_head *heads = table->heads.data;
    const size_t x_bit = step->bits[0] - 64U;
    uint32_t *picks = scratch->picks.data;
    uint32_t failed = 0;
    for (uint32_t i = 0; i < scratch->pick_count; i++) {
        uint32_t row = picks[i];
        const uint64_t *term = term_table_row(table, format, row);
        if (bit_test(term, x_bit))
            continue;
        struct offer *offer = offer_at(scratch->offers.data, format, scratch->offer_count);
        memcpy(offer->term, term, format.words * sizeof *term);
        bit_clear(offer->term, step->bits[0]);
        offer->amount = step->sin * heads[row].coeff;
        offer->tag = heads[row].tag ^ step->tag;
        offer->source = endpoint_of(row, heads[row].tag, ENDPOINT_GIVES);
        if (fabs(offer->amount) > step->min_coeff &&
            term_is_within(format, offer->term, step->max_weight))
            scratch->offer_count++;
        else
            picks[failed++] = row;
    }
    scratch->pick_count = failed;
}

ALWAYS_INLINE bool make_offers(struct row_format format, struct term_table *table,
                               const struct step *step, struct partition_scratch *scratch,
                               struct thread_scratch *temp)
{
    if (!scan(table, step, scratch, temp))
        return false;
    if (scratch->pick_count == 0)
        return true;
    if (step->kind == STEP_NEGATE) {
        negate_rows(table, scratch);
        return true;
    }
    if (step->kind == STEP_CLIFFORD)
        return apply_clifford(format, table, step, scratch);
    if (!mem_block_reserve(scratch->account, &scratch->offers,
                           scratch->pick_count * offer_bytes(format)))
        return false;
    if (step->kind == STEP_TRANSFER)
        offer_transfers(table, step, scratch);
    else
        offer_sine_parts(format, table, step, scratch);
    return true;
}

#endif
