/* The second move of a gate: a hash join of the offers received with the rows that anticommute.
 *
 * The table holds one gate's offers to one partition, so it stays in the cache however large the
 * operator is. Tags only narrow the search; a match is always of the whole term. */
#ifndef EVENARM_ENGINE_KERNELS_ACCEPT_H
#define EVENARM_ENGINE_KERNELS_ACCEPT_H

#include "engine/kernels/offer.h"

enum {
    FILTER_BITS_A_BUCKET_LOG2 = 4,
    MOST_BUCKET_BITS = 32 - FILTER_BITS_A_BUCKET_LOG2,
};

struct table {
    unsigned shift;    /* from a hash to a bit of the filter */
    uint64_t *filter;  /* turns away most rows that have no offer */
    uint32_t *buckets; /* 1 + the newest offer of each, or 0 */
    uint32_t *chain;   /* for each offer, the one before it in its bucket */
};

ALWAYS_INLINE uint32_t table_place(const struct table *table, uint32_t tag)
{
    return (tag | TAG_FLIPPED) * UINT32_C(0x9E3779B1) >> table->shift;
}

ALWAYS_INLINE bool table_build(struct table *table, struct shape shape, struct account *account,
                               struct bench *bench, const struct batch *offers)
{
    unsigned bits = 34 - (unsigned)__builtin_clz(offers->count | 4U);
    bits = bits < MOST_BUCKET_BITS ? bits : MOST_BUCKET_BITS;
    size_t bucket_bytes = sizeof(uint32_t) << bits;
    size_t filter_bytes = ((size_t)1 << (bits + FILTER_BITS_A_BUCKET_LOG2)) / 8;
    if (!block_reserve(account, &bench->filter, filter_bytes) ||
        !block_reserve(account, &bench->buckets, bucket_bytes) ||
        !block_reserve(account, &bench->chain, offers->count * sizeof(uint32_t)))
        return false;
    *table = (struct table){MOST_BUCKET_BITS - bits, memset(bench->filter.data, 0, filter_bytes),
                            memset(bench->buckets.data, 0, bucket_bytes), bench->chain.data};
    const struct batch batch = *offers;
    for (uint32_t i = 0; i < batch.count; i++) {
        uint32_t place = table_place(table, offer_at(batch.offers, shape, i)->tag);
        bit_set(table->filter, place);
        table->chain[i] = table->buckets[place >> FILTER_BITS_A_BUCKET_LOG2];
        table->buckets[place >> FILTER_BITS_A_BUCKET_LOG2] = i + 1;
    }
    return true;
}

/* Lists the entries that the filter lets through. */
ALWAYS_INLINE size_t table_sift(const struct table *table, const struct lane *lane, uint32_t *found)
{
    const struct entry *entries = lane->entries.data;
    const size_t entry_count = lane->entry_count;
    size_t count = 0;
    for (size_t i = 0; i < entry_count; i++) {
        found[count] = (uint32_t)i;
        count += bit_test(table->filter, table_place(table, entries[i].tag));
    }
    memset(found + count, 0, LOOK_AHEAD * sizeof *found);
    return count;
}

/* 1 + the index of the offer for this term, or 0. */
ALWAYS_INLINE uint32_t table_find(const struct table *table, struct shape shape, void *offers,
                                  uint32_t tag, const uint64_t *term)
{
    uint32_t link = table->buckets[table_place(table, tag) >> FILTER_BITS_A_BUCKET_LOG2];
    while (link && !term_equal(shape, offer_at(offers, shape, link - 1)->term, term))
        link = table->chain[link - 1];
    return link;
}

ALWAYS_INLINE void answer_offers(struct shape shape, struct store *store, const struct step *step,
                                 struct lane *lane, const struct table *table, uint32_t *found,
                                 struct batch batch)
{
    struct head *heads = store->heads.data;
    const uint64_t *rows = store->rows.data;
    struct entry *entries = lane->entries.data;
    uint32_t *targets = lane->targets.data;
    const bool rescue = step->kind == STEP_CLIFFORD;
    const size_t pivot = step->bits[0];
    const double sin = step->sin;
    size_t count = table_sift(table, lane, found);
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(rows +
                           (entries[found[i + LOOK_AHEAD]].row & ~ENTRY_PAIRED) * shape.words);
        struct entry *entry = &entries[found[i]];
        uint32_t row = entry->row & ~ENTRY_PAIRED;
        const uint64_t *term = rows + row * shape.words;
        uint32_t link = table_find(table, shape, batch.offers, entry->tag, term);
        if (!link)
            continue;
        if (rescue) {
            batch.replies[link - 1] = 1;
            continue;
        }
        /* Of two offers for one pair, the one from the end without the gate's first bit counts. */
        const struct offer *offer = offer_at(batch.offers, shape, link - 1);
        uint32_t mutual = (unsigned)(entry->row != row) & (unsigned)!bit_test(term, pivot);
        uint32_t negative = offer->source & ENDPOINT_NEGATIVE;
        const double amounts[] = {offer->amount, 0};
        const double replies[] = {negated_if(negative, sin * entry->coeff) + 0.0, REPLY_MUTUAL};
        const uint32_t ends[] = {endpoint_of(row, entry->tag, negative ^ 1U), TARGET_MUTUAL};
        heads[row].coeff += amounts[mutual];
        batch.replies[link - 1] = replies[mutual];
        targets[link - 1] = ends[mutual];
        entry->row |= ENTRY_PAIRED;
    }
}

/* Each offer that found no row becomes one. */
ALWAYS_INLINE bool adopt_offers(struct shape shape, struct store *store, uint32_t *targets,
                                uint32_t *orphans, struct batch batch)
{
    size_t count = 0;
    for (uint32_t i = 0; i < batch.count; i++) {
        orphans[count] = i;
        count += targets[i] == TARGET_UNKNOWN;
    }
    if (count == 0)
        return true;
    if (!store_reserve(store, store->count + count))
        return false;
    struct head *heads = store->heads.data;
    uint64_t *rows = store->rows.data;
    uint32_t row = store->count;
    for (size_t i = 0; i < count; i++, row++) {
        const struct offer *offer = offer_at(batch.offers, shape, orphans[i]);
        memcpy(rows + row * shape.words, offer->term, shape.words * sizeof *rows);
        heads[row] = (struct head){offer->amount, offer->tag};
        targets[orphans[i]] = endpoint_of(row, offer->tag, ~offer->source & ENDPOINT_NEGATIVE);
    }
    store->count = row;
    return true;
}

ALWAYS_INLINE bool accept_offers(struct shape shape, struct store *store, const struct step *step,
                                 struct lane *lane, struct bench *bench, const struct batch *offers)
{
    size_t most = lane->entry_count > offers->count ? lane->entry_count : offers->count;
    if (!block_reserve(lane->account, &bench->found, (most + LOOK_AHEAD) * sizeof(uint32_t)) ||
        !block_reserve(lane->account, &lane->targets, offers->count * sizeof(uint32_t)))
        return false;
    memset(offers->replies, 0, offers->count * sizeof *offers->replies);
    memset(lane->targets.data, 0xFF, offers->count * sizeof(uint32_t));
    if (lane->entry_count > 0) {
        struct table table;
        if (!table_build(&table, shape, lane->account, bench, offers))
            return false;
        answer_offers(shape, store, step, lane, &table, bench->found.data, *offers);
    }
    return step->kind == STEP_CLIFFORD ||
           adopt_offers(shape, store, lane->targets.data, bench->found.data, *offers);
}

#endif
