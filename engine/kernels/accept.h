/* The second phase of a gate: find each offer's row, or make it. The look-ups go in two passes, the
 * hash index and then the rows, so that each pass can prefetch what it will need. */
#ifndef EVENARM_ENGINE_KERNELS_ACCEPT_H
#define EVENARM_ENGINE_KERNELS_ACCEPT_H

#include "engine/kernels/index.h"
#include "engine/kernels/offer.h"

/* An offer, and the row that most likely holds its term. */
struct hit {
    uint32_t offer;
    uint32_t row;
};

struct lookup_lists {
    struct hit *hits;
    uint32_t *misses;
    size_t hit_count;
    size_t miss_count;
};

/* Marks the offers of one group whose tags are in the hash index, and gives their rows. */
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
                               struct batch batch, struct lookup_lists *lists)
{
    const struct hash_index hashed = hash_index_of(table);
    struct hit *hit = lists->hits;
    uint32_t *miss = lists->misses;
    for (size_t first = 0; first < batch.count; first += GROUP) {
        uint32_t rows[GROUP];
        uint64_t marks = table->count > 0 ? probe(format, hashed, batch, first, rows) : 0;
        miss = number_marked(~marks & group_marks(group_length(first, batch.count)), first, miss);
        for (; marks; marks &= marks - 1)
            *hit++ = (struct hit){(uint32_t)first + lowest_one(marks), rows[lowest_one(marks)]};
    }
    memset(hit, 0, LOOK_AHEAD * sizeof *hit);
    lists->hit_count = (size_t)(hit - lists->hits);
    lists->miss_count = (size_t)(miss - lists->misses);
}

/* The row of a hit, or NO_ROW once it has been moved to the misses. */
ALWAYS_INLINE uint32_t confirm(struct row_format format, const struct term_table *table,
                               const struct offer *offer, struct hit hit,
                               struct lookup_lists *lists)
{
    if (__builtin_expect(row_holds(format, table, hit.row, offer->term), 1))
        return hit.row;
    uint32_t row = hash_index_find(format, table, offer->tag, offer->term);
    if (row == NO_ROW)
        lists->misses[lists->miss_count++] = hit.offer;
    return row;
}

/* Rows that failed the gate are marked dead, so a partner that is found has passed. */
ALWAYS_INLINE void answer_clifford_offers(struct row_format format, const struct term_table *table,
                                          struct batch batch, struct lookup_lists *lists)
{
    for (size_t i = 0; i < lists->hit_count; i++) {
        __builtin_prefetch(term_table_row(table, format, lists->hits[i + LOOK_AHEAD].row));
        struct hit hit = lists->hits[i];
        batch.replies[hit.offer] =
            confirm(format, table, offer_at(batch.offers, format, hit.offer), hit, lists) != NO_ROW;
    }
}

ALWAYS_INLINE void rotate_hits(struct row_format format, const struct term_table *shared_table,
                               const struct step *shared, struct batch batch, uint32_t *targets,
                               struct lookup_lists *lists)
{
    const struct step step = *shared;
    const struct term_table table = *shared_table;
    struct row_head *heads = table.heads.data;
    uint8_t *pending_scales = table.pending_scales.data;
    uint64_t *hot = term_table_hot(&table);
    const struct hit *hits = lists->hits;
    const size_t count = lists->hit_count;
    const size_t pivot = step.bits[0];
    for (size_t i = 0; i < count; i++) {
        uint32_t later = hits[i + LOOK_AHEAD].row;
        __builtin_prefetch(term_table_row(&table, format, later));
        __builtin_prefetch(&heads[later], 1);
        __builtin_prefetch(&pending_scales[later], 1);
        const struct offer *offer = offer_at(batch.offers, format, hits[i].offer);
        uint32_t row = confirm(format, &table, offer, hits[i], lists);
        if (row == NO_ROW)
            continue;
        /* A row with no pending scale has made an offer itself, so it is already scaled and its
         * sine part is already sent. */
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

static inline void add_transfers(const struct term_table *table, const struct step *step,
                                 struct batch batch, uint32_t *targets, struct lookup_lists *lists)
{
    struct row_head *heads = table->heads.data;
    for (size_t i = 0; i < lists->hit_count; i++) {
        struct hit hit = lists->hits[i];
        const struct offer *offer = offer_at(batch.offers, table->format, hit.offer);
        uint32_t row = confirm(table->format, table, offer, hit, lists);
        if (row == NO_ROW)
            continue;
        heads[row].coeff += offer->amount;
        targets[hit.offer] = endpoint_of(row, heads[row].tag, 0);
        if (step_is_hot(step, heads[row].coeff))
            bit_set(term_table_hot(table), row);
    }
}

/* Each offer that found no row becomes one. */
ALWAYS_INLINE bool adopt_misses(struct row_format format, struct term_table *table,
                                struct batch batch, uint32_t *targets, struct lookup_lists lists)
{
    if (lists.miss_count == 0)
        return true;
    if (!term_table_reserve(table, table->count + lists.miss_count))
        return false;
    struct row_head *heads = table->heads.data;
    uint64_t *rows = table->rows.data;
    uint32_t row = table->count;
    for (size_t i = 0; i < lists.miss_count; i++, row++) {
        const struct offer *offer = offer_at(batch.offers, format, lists.misses[i]);
        memcpy(rows + row * format.words, offer->term, format.words * sizeof *rows);
        heads[row] = (struct row_head){offer->amount, offer->tag};
        targets[lists.misses[i]] = endpoint_of(row, offer->tag, ~offer->source & ENDPOINT_NEGATIVE);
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
    struct lookup_lists lists = {temp->hits.data, temp->misses.data, 0, 0};
    sort_offers(format, table, *offers, &lists);
    if (step->kind == STEP_CLIFFORD) {
        answer_clifford_offers(format, table, *offers, &lists);
        return true;
    }
    if (step->kind == STEP_TRANSFER)
        add_transfers(table, step, *offers, scratch->targets.data, &lists);
    else
        rotate_hits(format, table, step, *offers, scratch->targets.data, &lists);
    return adopt_misses(format, table, *offers, scratch->targets.data, lists);
}

#endif
