/* The first move of a gate: apply it to each row alone, and write the offers.
 * The loops append by advancing a count rather than by branching, as the data are random. */
#ifndef EVENARM_ENGINE_KERNELS_OFFER_H
#define EVENARM_ENGINE_KERNELS_OFFER_H

#include "engine/kernels/scan.h"

#define PICK_HOPELESS (UINT32_C(1) << 31U)

ALWAYS_INLINE double negated_if(uint32_t negative, double value)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    bits ^= (uint64_t)negative << 63U;
    memcpy(&value, &bits, sizeof bits);
    return value;
}

ALWAYS_INLINE uint32_t endpoint_of(uint32_t row, uint32_t tag, uint32_t negative)
{
    return row << ENDPOINT_ROW_SHIFT | (tag & TAG_FLIPPED) * ENDPOINT_FLIPPED | negative;
}

/* Writes N where iGM = +-N, and returns 1 for the minus sign. `product` may be `term`. */
ALWAYS_INLINE uint32_t multiply(struct shape shape, const struct step *step, const uint64_t *term,
                                uint64_t *product)
{
    uint32_t phase =
        step->phase + term_phase(shape, term) + 2 * term_overlap(shape, term, step->swaps);
#pragma GCC unroll 4
    for (size_t i = 0; i < shape.words; i++)
        product[i] = term[i] ^ step->term[i];
    return (phase - term_phase(shape, product)) >> 1U & 1U;
}

ALWAYS_INLINE void negate_rows(struct store *store, const struct lane *lane)
{
    struct head *heads = store->heads.data;
    const uint32_t *rows = lane->picks.data;
    for (uint32_t i = 0; i < lane->pick_count; i++)
        heads[rows[i]] = (struct head){-heads[rows[i]].coeff, heads[rows[i]].tag ^ TAG_FLIPPED};
}

/* Keeps the picks whose sine part is large enough, and cools those that never will be. */
ALWAYS_INLINE void test_sizes(struct store *store, const struct step *shared, struct lane *lane)
{
    const struct step step = *shared;
    const struct head *heads = store->heads.data;
    const uint8_t *debts = store->debts.data;
    uint64_t *hot = store_hot(store);
    uint32_t *picks = lane->picks.data;
    const size_t count = lane->pick_count;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(&heads[picks[i + 2 * LOOK_AHEAD]], 1);
        uint32_t row = picks[i];
        double coeff = heads[row].coeff * step.powers[debts[row] - 1];
        if (!step_is_hot(&step, coeff))
            bit_clear(hot, row);
        picks[kept] = row;
        kept += fabs(step.sin * coeff) > step.min_coeff;
    }
    lane->pick_count = (uint32_t)kept;
}

/* A row that offers pays its debt, this gate's included; that is how `accept` knows it. */
ALWAYS_INLINE void offer_sine_parts(struct shape shape, struct store *store,
                                    const struct step *shared, struct lane *lane)
{
    const struct step step = *shared;
    const uint64_t *rows = store->rows.data;
    const uint32_t *picks = lane->picks.data;
    struct head *heads = store->heads.data;
    uint8_t *debts = store->debts.data;
    void *offers = lane->offers.data;
    const size_t picked = lane->pick_count;
    size_t count = 0;
    for (size_t i = 0; i < LOOK_AHEAD; i++)
        __builtin_prefetch(rows + picks[i] * shape.words);
    for (size_t i = 0; i < picked; i++) {
        __builtin_prefetch(rows + picks[i + LOOK_AHEAD] * shape.words);
        __builtin_prefetch(&heads[picks[i + LOOK_AHEAD]], 1);
        uint32_t row = picks[i];
        struct offer *offer = offer_at(offers, shape, count);
        uint32_t negative = multiply(shape, &step, rows + row * shape.words, offer->term);
        if (step.max_weight != ANY_WEIGHT && !term_is_within(shape, offer->term, step.max_weight))
            continue;
        struct head head = heads[row];
        double coeff = head.coeff * step.powers[debts[row] - 1];
        offer->amount = negated_if(negative, step.sin * coeff);
        offer->tag = head.tag ^ step.tag;
        offer->source = endpoint_of(row, head.tag, negative ^ 1U);
        heads[row].coeff = coeff * step.cos;
        debts[row] = 0;
        count++;
    }
    lane->offer_count = (uint32_t)count;
}

/* Multiplies the masked rows by the gate, in the columns. */
ALWAYS_INLINE bool move_in_columns(struct store *store, const struct step *step, const quad *mask)
{
    size_t quads = quads_for(store->count);
    for (uint32_t i = 0; i < step->bit_count; i++) {
        uint64_t *column = store_column(store, step->bits[i]);
        if (!column)
            column = store_add_column(store, step->bits[i]);
        if (!column)
            return false;
        for (size_t at = 0; at < quads; at++)
            ((quad *)column)[at] ^= mask[at];
    }
    return true;
}

/* Takes every pick through a Clifford gate, and keeps those that fail. If no term may be
 * overweight, a row that has become so has no partner to save it. */
ALWAYS_INLINE void move_rows(struct shape shape, struct store *store, const struct step *shared,
                             struct lane *lane)
{
    const struct step step = *shared;
    const uint32_t turned = step.sin < 0;
    const uint32_t hopeless = step.overweight ? 0 : PICK_HOPELESS;
    struct head *heads = store->heads.data;
    uint64_t *rows = store->rows.data;
    uint32_t *picks = lane->picks.data;
    const size_t count = lane->pick_count;
    size_t failed = 0;
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(&heads[picks[i + LOOK_AHEAD]], 1);
        __builtin_prefetch(rows + picks[i + LOOK_AHEAD] * shape.words, 1);
        uint32_t row = picks[i];
        uint64_t *term = rows + row * shape.words;
        uint32_t negative = multiply(shape, &step, term, term) ^ turned;
        uint32_t heavy = !term_is_within(shape, term, step.max_weight);
        double coeff = heads[row].coeff;
        heads[row] = (struct head){negated_if(negative, coeff), heads[row].tag ^ negative};
        picks[failed] = row | ((0 - heavy) & hopeless);
        failed += heavy | (uint32_t) !(fabs(coeff) > step.min_coeff);
    }
    lane->pick_count = (uint32_t)failed;
}

/* Marks the picks dead; a reply may bring them back. */
ALWAYS_INLINE void ask_for_rescue(struct shape shape, struct store *store, const struct step *step,
                                  struct lane *lane)
{
    const struct head *heads = store->heads.data;
    uint32_t *picks = lane->picks.data;
    uint64_t *dead = store_dead(store);
    size_t count = 0;
    for (size_t i = 0; i < lane->pick_count; i++) {
        uint32_t row = picks[i] & ~PICK_HOPELESS;
        struct offer *offer = offer_at(lane->offers.data, shape, count);
        const uint64_t *term = store_row(store, shape, row);
#pragma GCC unroll 4
        for (size_t word = 0; word < shape.words; word++)
            offer->term[word] = term[word] ^ step->term[word];
        offer->amount = 0;
        offer->tag = heads[row].tag ^ step->tag;
        offer->source = endpoint_of(row, 0, 0);
        bit_set(dead, row);
        count += picks[i] == row;
        picks[i] = row;
    }
    store->dead_count += lane->pick_count;
    lane->offer_count = (uint32_t)count;
}

ALWAYS_INLINE bool make_offers(struct shape shape, struct store *store, const struct step *step,
                               struct lane *lane, struct bench *bench)
{
    if (!scan(store, step, lane, bench))
        return false;
    if (lane->pick_count == 0)
        return true;
    if (step->kind == STEP_NEGATE) {
        negate_rows(store, lane);
        return true;
    }
    if (step->kind == STEP_CLIFFORD) {
        if (!move_in_columns(store, step, lane->mask.data))
            return false;
        move_rows(shape, store, step, lane);
    } else if (step->min_coeff >= 0) {
        test_sizes(store, step, lane);
    }
    if (!block_reserve(lane->account, &lane->offers, lane->pick_count * offer_bytes(shape)))
        return false;
    if (step->kind == STEP_ROTATE)
        offer_sine_parts(shape, store, step, lane);
    else
        ask_for_rescue(shape, store, step, lane);
    return true;
}

#endif
