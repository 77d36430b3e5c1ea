/* The second move of a gate: find each offer's row, or make it. The look-ups go in two passes, the
 * table and then the rows, so that each pass can prefetch what it will need. */
#ifndef EVENARM_ENGINE_KERNELS_ACCEPT_H
#define EVENARM_ENGINE_KERNELS_ACCEPT_H

#include "engine/kernels/index.h"
#include "engine/kernels/offer.h"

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
ALWAYS_INLINE uint64_t probe(struct row_format format, struct hash_index hashed, struct batch batch,
                             size_t first, uint32_t *rows)
{
    uint64_t marks = 0;
    for (size_t i = 0; i < group_length(first, batch.count); i++) {
        size_t later = first + i + 2 * LOOK_AHEAD;
        if (later < batch.count)
            __builtin_prefetch(
                hash_index_bucket(hashed, offer_at(batch.offers, format, later)->tag));
        uint32_t tag = offer_at(batch.offers, format, first + i)->tag;
        uint32_t *bucket = hash_index_bucket(hashed, tag);
        uint32_t matches = hash_index_matches(hashed, bucket, tag);
        while ((unsigned)(matches == 0) & (unsigned)bucket_is_full(bucket)) {
            bucket = hash_index_next_bucket(hashed, bucket);
            matches = hash_index_matches(hashed, bucket, tag);
        }
        rows[i] = hash_index_row(hashed, bucket[lowest_one(matches | 1U << (BUCKET_SLOTS - 1))]);
        marks |= (uint64_t)(matches != 0) << i;
    }
    return marks;
}

ALWAYS_INLINE void sort_offers(struct row_format format, const struct term_table *table,
                               struct batch batch, struct sorting *sorting)
{
    const struct hash_index hashed = hash_index_of(table);
    struct hit *hit = sorting->hits;
    uint32_t *miss = sorting->misses;
    for (size_t first = 0; first < batch.count; first += GROUP) {
        uint32_t rows[GROUP];
        uint64_t marks = table->count > 0 ? probe(format, hashed, batch, first, rows) : 0;
        miss = number_marked(~marks & group_marks(group_length(first, batch.count)), first, miss);
        for (; marks; marks &= marks - 1)
            *hit++ = (struct hit){(uint32_t)first + lowest_one(marks), rows[lowest_one(marks)]};
    }
    memset(hit, 0, LOOK_AHEAD * sizeof *hit);
    sorting->hit_count = (size_t)(hit - sorting->hits);
    sorting->miss_count = (size_t)(miss - sorting->misses);
}

/* The row of a hit, or NO_ROW once it has been moved to the misses. */
ALWAYS_INLINE uint32_t confirm(struct row_format format, const struct term_table *table,
                               const struct offer *offer, struct hit hit, struct sorting *sorting)
{
    if (__builtin_expect(row_holds(format, table, hit.row, offer->term), 1))
        return hit.row;
    uint32_t row = hash_index_find(format, table, offer->tag, offer->term);
    if (row == NO_ROW)
        sorting->misses[sorting->miss_count++] = hit.offer;
    return row;
}

/* Rows that failed the gate are marked dead, so a partner that is found has passed. */
ALWAYS_INLINE void answer_rescues(struct row_format format, const struct term_table *table,
                                  struct batch batch, struct sorting *sorting)
{
    for (size_t i = 0; i < sorting->hit_count; i++) {
        __builtin_prefetch(term_table_row(table, format, sorting->hits[i + LOOK_AHEAD].row));
        struct hit hit = sorting->hits[i];
        batch.replies[hit.offer] = confirm(format, table, offer_at(batch.offers, format, hit.offer),
                                           hit, sorting) != NO_ROW;
    }
}

ALWAYS_INLINE void rotate_hits(struct row_format format, const struct term_table *shared_store,
                               const struct step *shared, struct batch batch, uint32_t *targets,
                               struct sorting *sorting)
{
    const struct step step = *shared;
    const struct term_table table = *shared_store;
    struct row_head *heads = table.heads.data;
    uint8_t *pending_scales = table.pending_scales.data;
    uint64_t *hot = term_table_hot(&table);
    const struct hit *hits = sorting->hits;
    const size_t count = sorting->hit_count;
    const size_t pivot = step.bits[0];
    for (size_t i = 0; i < count; i++) {
        uint32_t later = hits[i + LOOK_AHEAD].row;
        __builtin_prefetch(term_table_row(&table, format, later));
        __builtin_prefetch(&heads[later], 1);
        __builtin_prefetch(&pending_scales[later], 1);
        const struct offer *offer = offer_at(batch.offers, format, hits[i].offer);
        uint32_t row = confirm(format, &table, offer, hits[i], sorting);
        if (row == NO_ROW)
            continue;
        /* A row without debt has offered, so it is scaled already and its sine part is under way.
         */
        uint32_t offered = pending_scales[row] == 0;
        uint32_t negative = offer->source & ENDPOINT_NEGATIVE;
        uint32_t mutual = offered & bit_test(offer->term, pivot);
        const double cosines[] = {step.cos, 1};
        const double sines[] = {step.sin, 0};
        double before = heads[row].coeff * step.powers[pending_scales[row] - 1U + offered];
        double after = before * cosines[offered] + offer->amount;
        double reply = negated_if(negative, sines[offered] * before) + 0.0;
        targets[hits[i].offer] = endpoint_of(row, heads[row].tag, negative ^ 1U) | (0 - mutual);
        batch.replies[hits[i].offer] = negated_if(mutual, reply);
        heads[row].coeff = after;
        hot[row / 64] |= (uint64_t)step_is_hot(&step, after) << row % 64;
        pending_scales[row] = 0;
    }
}

/* Each offer that found no row becomes one. */
ALWAYS_INLINE bool adopt_misses(struct row_format format, struct term_table *table,
                                struct batch batch, uint32_t *targets, struct sorting sorting)
{
    if (sorting.miss_count == 0)
        return true;
    if (!term_table_reserve(table, table->count + sorting.miss_count))
        return false;
    struct row_head *heads = table->heads.data;
    uint64_t *rows = table->rows.data;
    uint32_t row = table->count;
    for (size_t i = 0; i < sorting.miss_count; i++, row++) {
        const struct offer *offer = offer_at(batch.offers, format, sorting.misses[i]);
        memcpy(rows + row * format.words, offer->term, format.words * sizeof *rows);
        heads[row] = (struct row_head){offer->amount, offer->tag};
        targets[sorting.misses[i]] =
            endpoint_of(row, offer->tag, ~offer->source & ENDPOINT_NEGATIVE);
    }
    table->count = row;
    return true;
}

ALWAYS_INLINE bool accept_offers(struct row_format format, struct term_table *table,
                                 const struct step *step, struct partition_scratch *scratch,
                                 struct thread_scratch *temp, const struct batch *offers)
{
    size_t count = offers->count;
    if (!mem_block_reserve(scratch->account, &temp->hits,
                           (count + LOOK_AHEAD) * sizeof(struct hit)) ||
        !mem_block_reserve(scratch->account, &temp->misses, count * sizeof(uint32_t)) ||
        !mem_block_reserve(scratch->account, &scratch->targets, count * sizeof(uint32_t)))
        return false;
    memset(offers->replies, 0, count * sizeof *offers->replies);
    struct sorting sorting = {temp->hits.data, temp->misses.data, 0, 0};
    sort_offers(format, table, *offers, &sorting);
    if (step->kind == STEP_CLIFFORD) {
        answer_rescues(format, table, *offers, &sorting);
        return true;
    }
    rotate_hits(format, table, step, *offers, scratch->targets.data, &sorting);
    return adopt_misses(format, table, *offers, scratch->targets.data, sorting);
}

#endif
