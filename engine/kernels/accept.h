/* The second move of a gate: find each offer's row, or make it. The look-ups go in two passes, the
 * table and then the rows, so that each pass can prefetch what it will need. */
#ifndef EVENARM_ENGINE_KERNELS_ACCEPT_H
#define EVENARM_ENGINE_KERNELS_ACCEPT_H

#include "engine/kernels/offer.h"
#include "engine/kernels/table.h"

/* An offer, and the row that most likely holds its term. */
struct hit {
    uint32_t offer;
    uint32_t row;
};

struct sorting {
    struct hit *hits;
    uint32_t *misses;
    size_t hit_count;
    size_t miss_count;
};

/* Marks the offers of one group whose tags the table has, and gives their rows. */
ALWAYS_INLINE uint64_t probe(struct shape shape, struct table table, struct batch batch,
                             size_t first, uint32_t *rows)
{
    uint64_t marks = 0;
    for (size_t i = 0; i < group_length(first, batch.count); i++) {
        size_t later = first + i + 2 * LOOK_AHEAD;
        if (later < batch.count)
            __builtin_prefetch(table_bucket(table, offer_at(batch.offers, shape, later)->tag));
        uint32_t tag = offer_at(batch.offers, shape, first + i)->tag;
        uint32_t *bucket = table_bucket(table, tag);
        uint32_t matches = table_matches(table, bucket, tag);
        while ((unsigned)(matches == 0) & (unsigned)bucket_is_full(bucket)) {
            bucket = table_next_bucket(table, bucket);
            matches = table_matches(table, bucket, tag);
        }
        rows[i] = table_row(table, bucket[lowest_one(matches | 1U << (BUCKET_SLOTS - 1))]);
        marks |= (uint64_t)(matches != 0) << i;
    }
    return marks;
}

ALWAYS_INLINE void sort_offers(struct shape shape, const struct store *store, struct batch batch,
                               struct sorting *sorting)
{
    const struct table table = table_of(store);
    struct hit *hit = sorting->hits;
    uint32_t *miss = sorting->misses;
    for (size_t first = 0; first < batch.count; first += GROUP) {
        uint32_t rows[GROUP];
        uint64_t marks = store->count > 0 ? probe(shape, table, batch, first, rows) : 0;
        miss = number_marked(~marks & group_marks(group_length(first, batch.count)), first, miss);
        for (; marks; marks &= marks - 1)
            *hit++ = (struct hit){(uint32_t)first + lowest_one(marks), rows[lowest_one(marks)]};
    }
    memset(hit, 0, LOOK_AHEAD * sizeof *hit);
    sorting->hit_count = (size_t)(hit - sorting->hits);
    sorting->miss_count = (size_t)(miss - sorting->misses);
}

/* The row of a hit, or NO_ROW once it has been moved to the misses. */
ALWAYS_INLINE uint32_t confirm(struct shape shape, const struct store *store,
                               const struct offer *offer, struct hit hit, struct sorting *sorting)
{
    if (__builtin_expect(row_holds(shape, store, hit.row, offer->term), 1))
        return hit.row;
    uint32_t row = table_find(shape, store, offer->tag, offer->term);
    if (row == NO_ROW)
        sorting->misses[sorting->miss_count++] = hit.offer;
    return row;
}

/* Rows that failed the gate are marked dead, so a partner that is found has passed. */
ALWAYS_INLINE void answer_rescues(struct shape shape, const struct store *store, struct batch batch,
                                  struct sorting *sorting)
{
    for (size_t i = 0; i < sorting->hit_count; i++) {
        __builtin_prefetch(store_row(store, shape, sorting->hits[i + LOOK_AHEAD].row));
        struct hit hit = sorting->hits[i];
        batch.replies[hit.offer] =
            confirm(shape, store, offer_at(batch.offers, shape, hit.offer), hit, sorting) != NO_ROW;
    }
}

ALWAYS_INLINE void rotate_hits(struct shape shape, const struct store *shared_store,
                               const struct step *shared, struct batch batch, uint32_t *targets,
                               struct sorting *sorting)
{
    const struct step step = *shared;
    const struct store store = *shared_store;
    struct head *heads = store.heads.data;
    uint8_t *debts = store.debts.data;
    uint64_t *hot = store_hot(&store);
    const struct hit *hits = sorting->hits;
    const size_t count = sorting->hit_count;
    const size_t pivot = step.bits[0];
    for (size_t i = 0; i < count; i++) {
        uint32_t later = hits[i + LOOK_AHEAD].row;
        __builtin_prefetch(store_row(&store, shape, later));
        __builtin_prefetch(&heads[later], 1);
        __builtin_prefetch(&debts[later], 1);
        const struct offer *offer = offer_at(batch.offers, shape, hits[i].offer);
        uint32_t row = confirm(shape, &store, offer, hits[i], sorting);
        if (row == NO_ROW)
            continue;
        /* A row without debt has offered, so it is scaled already and its sine part is under way.
         */
        uint32_t offered = debts[row] == 0;
        uint32_t negative = offer->source & ENDPOINT_NEGATIVE;
        uint32_t mutual = offered & bit_test(offer->term, pivot);
        const double cosines[] = {step.cos, 1};
        const double sines[] = {step.sin, 0};
        double before = heads[row].coeff * step.powers[debts[row] - 1U + offered];
        double after = before * cosines[offered] + offer->amount;
        double reply = negated_if(negative, sines[offered] * before) + 0.0;
        targets[hits[i].offer] = endpoint_of(row, heads[row].tag, negative ^ 1U) | (0 - mutual);
        batch.replies[hits[i].offer] = negated_if(mutual, reply);
        heads[row].coeff = after;
        hot[row / 64] |= (uint64_t)step_is_hot(&step, after) << row % 64;
        debts[row] = 0;
    }
}

/* Each offer that found no row becomes one. */
ALWAYS_INLINE bool adopt_misses(struct shape shape, struct store *store, struct batch batch,
                                uint32_t *targets, struct sorting sorting)
{
    if (sorting.miss_count == 0)
        return true;
    if (!store_reserve(store, store->count + sorting.miss_count))
        return false;
    struct head *heads = store->heads.data;
    uint64_t *rows = store->rows.data;
    uint32_t row = store->count;
    for (size_t i = 0; i < sorting.miss_count; i++, row++) {
        const struct offer *offer = offer_at(batch.offers, shape, sorting.misses[i]);
        memcpy(rows + row * shape.words, offer->term, shape.words * sizeof *rows);
        heads[row] = (struct head){offer->amount, offer->tag};
        targets[sorting.misses[i]] =
            endpoint_of(row, offer->tag, ~offer->source & ENDPOINT_NEGATIVE);
    }
    store->count = row;
    return true;
}

ALWAYS_INLINE bool accept_offers(struct shape shape, struct store *store, const struct step *step,
                                 struct lane *lane, struct bench *bench, const struct batch *offers)
{
    size_t count = offers->count;
    if (!block_reserve(lane->account, &bench->hits, (count + LOOK_AHEAD) * sizeof(struct hit)) ||
        !block_reserve(lane->account, &bench->misses, count * sizeof(uint32_t)) ||
        !block_reserve(lane->account, &lane->targets, count * sizeof(uint32_t)))
        return false;
    memset(offers->replies, 0, count * sizeof *offers->replies);
    struct sorting sorting = {bench->hits.data, bench->misses.data, 0, 0};
    sort_offers(shape, store, *offers, &sorting);
    if (step->kind == STEP_CLIFFORD) {
        answer_rescues(shape, store, *offers, &sorting);
        return true;
    }
    rotate_hits(shape, store, step, *offers, lane->targets.data, &sorting);
    return adopt_misses(shape, store, *offers, lane->targets.data, sorting);
}

#endif
