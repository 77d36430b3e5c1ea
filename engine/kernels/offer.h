/* The first move of a gate: apply it to each row alone, and write the offers.
 * The loops append by advancing a count rather than by branching, as the data are random. */
#ifndef EVENARM_ENGINE_KERNELS_OFFER_H
#define EVENARM_ENGINE_KERNELS_OFFER_H

#include "engine/kernels/columns.h"

enum {
    LOOK_AHEAD = 24 /* rows between a prefetch and its use */
};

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
    for (uint32_t i = 0; i < lane->touched; i++)
        heads[rows[i]] = (struct head){-heads[rows[i]].coeff, heads[rows[i]].tag ^ TAG_FLIPPED};
}

/* Scales every touched row, and picks the entries whose sine part is large enough. */
ALWAYS_INLINE void scale_rows(struct store *store, const struct step *step, struct lane *lane)
{
    struct head *heads = store->heads.data;
    struct entry *entries = lane->entries.data;
    uint32_t *picks = lane->picks.data;
    const double cos = step->cos;
    const double sin = step->sin;
    const double min_coeff = step->min_coeff;
    const size_t touched = lane->touched;
    size_t picked = 0;
    for (size_t i = 0; i < touched; i++) {
        __builtin_prefetch(&heads[picks[i + 2 * LOOK_AHEAD]], 1);
        uint32_t row = picks[i];
        double coeff = heads[row].coeff;
        entries[i] = (struct entry){coeff, heads[row].tag, row};
        heads[row].coeff = coeff * cos;
        picks[picked] = (uint32_t)i;
        picked += fabs(sin * coeff) > min_coeff;
    }
    memset(picks + picked, 0, LOOK_AHEAD * sizeof *picks);
    lane->entry_count = lane->touched;
    lane->pick_count = (uint32_t)picked;
}

ALWAYS_INLINE void offer_sine_parts(struct shape shape, const struct store *store,
                                    const struct step *shared, struct lane *lane)
{
    const struct step step = *shared;
    const uint64_t *rows = store->rows.data;
    const uint32_t *picks = lane->picks.data;
    struct entry *entries = lane->entries.data;
    void *offers = lane->offers.data;
    const size_t picked = lane->pick_count;
    size_t count = 0;
    for (size_t i = 0; i < LOOK_AHEAD; i++)
        __builtin_prefetch(rows + entries[picks[i]].row * shape.words);
    for (size_t i = 0; i < picked; i++) {
        __builtin_prefetch(rows +
                           (entries[picks[i + LOOK_AHEAD]].row & ~ENTRY_PAIRED) * shape.words);
        struct entry *entry = &entries[picks[i]];
        struct offer *offer = offer_at(offers, shape, count);
        uint32_t negative = multiply(shape, &step, rows + entry->row * shape.words, offer->term);
        bool passes =
            step.max_weight == ANY_WEIGHT || term_is_within(shape, offer->term, step.max_weight);
        offer->amount = negated_if(negative, step.sin * entry->coeff);
        offer->tag = entry->tag ^ step.tag;
        offer->source = endpoint_of(entry->row, entry->tag, negative ^ 1U);
        entry->row |= passes * ENTRY_PAIRED;
        count += passes;
    }
    lane->offer_count = (uint32_t)count;
}

/* Takes every touched row through a Clifford gate. Those that pass become entries, the others
 * picks. If no term may be overweight, a row that has become so has no partner to save it. */
ALWAYS_INLINE void move_rows(struct shape shape, struct store *store, const struct step *shared,
                             struct lane *lane)
{
    const struct step step = *shared;
    const uint32_t turned = step.sin < 0;
    const uint32_t hopeless = step.overweight ? 0 : PICK_HOPELESS;
    struct head *heads = store->heads.data;
    uint64_t *rows = store->rows.data;
    struct entry *entries = lane->entries.data;
    uint32_t *picks = lane->picks.data;
    const size_t touched = lane->touched;
    size_t passed = 0;
    for (size_t i = 0; i < touched; i++) {
        __builtin_prefetch(&heads[picks[i + LOOK_AHEAD]], 1);
        __builtin_prefetch(rows + picks[i + LOOK_AHEAD] * shape.words, 1);
        uint32_t row = picks[i];
        uint64_t *term = rows + row * shape.words;
        uint32_t negative = multiply(shape, &step, term, term) ^ turned;
        bool within = term_is_within(shape, term, step.max_weight);
        struct head head = {negated_if(negative, heads[row].coeff), heads[row].tag ^ negative};
        heads[row] = head;
        entries[passed] = (struct entry){head.coeff, head.tag, row};
        picks[i - passed] = row | !within * hopeless;
        passed += (unsigned)within & (unsigned)(fabs(head.coeff) > step.min_coeff);
    }
    lane->entry_count = (uint32_t)passed;
    lane->pick_count = (uint32_t)(touched - passed);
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
                               struct lane *lane)
{
    if (!find_anticommuting(store, step, lane))
        return false;
    size_t touched = lane->touched;
    if (touched == 0)
        return true;
    if (!block_reserve(lane->account, &lane->picks, (touched + LIST_SLACK) * sizeof(uint32_t)) ||
        !block_reserve(lane->account, &lane->entries, touched * sizeof(struct entry)))
        return false;
    list_rows(lane->mask.data, words_for(store->count), lane->picks.data);

    if (step->kind == STEP_NEGATE) {
        negate_rows(store, lane);
        return true;
    }
    if (step->kind == STEP_ROTATE)
        scale_rows(store, step, lane);
    else if (move_in_columns(store, step, lane->mask.data))
        move_rows(shape, store, step, lane);
    else
        return false;

    if (!block_reserve(lane->account, &lane->offers, lane->pick_count * offer_bytes(shape)))
        return false;
    if (step->kind == STEP_ROTATE)
        offer_sine_parts(shape, store, step, lane);
    else
        ask_for_rescue(shape, store, step, lane);
    return true;
}

#endif
