#include "engine/terms/operator.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Fixed, so that every rank and every run gives a term the same owner. */
#define TAG_SEED UINT64_C(0x6576656E61726D)

uint32_t operator_tag(const struct operator_share *share, struct term term)
{
    const uint32_t *bit_tags = share->bit_tags.data;
    uint32_t tag = 0;
    for (uint32_t i = 0; i < term.count; i++)
        tag ^= bit_tags[share->problem->bits[term.first + i]];
    return tag;
}

static bool make_tables(struct operator_share *share)
{
    const struct problem *problem = share->problem;
    struct mem_tracker *tracker = &share->world->tracker;
    size_t bits = 2 * (size_t)problem->sites;
    if (!mem_block_zeroed(&tracker->terms, &share->term_tables,
                          share->world->partitions * sizeof(struct term_table)) ||
        !mem_block_resize(&tracker->scratch, &share->bit_tags, bits * sizeof(uint32_t)) ||
        !site_map_init(&share->site_map, problem, &tracker->scratch))
        return false;
    for (uint32_t local = 0; local < share->world->partitions; local++)
        *operator_term_table(share, local) =
            (struct term_table){&tracker->terms, .format = share->format};
    uint64_t seed = TAG_SEED;
    for (size_t bit = 0; bit < bits; bit++)
        ((uint32_t *)share->bit_tags.data)[bit] =
            (uint32_t)random_next(&seed) & ~(uint32_t)TAG_FLIPPED;
    return true;
}

bool operator_admit(struct operator_share *share, struct term term)
{
    site_map_add(&share->site_map, term);
    size_t words = site_map_words(share->site_map.count);
    if (words <= share->format.words)
        return true;
    share->format.words = words;
    for (uint32_t local = 0; local < share->world->partitions; local++)
        if (!term_table_widen(operator_term_table(share, local), words))
            return false;
    return true;
}

static int compare_terms(const struct problem *problem, struct term first, struct term second)
{
    if (first.count != second.count || first.count == 0)
        return (first.count > second.count) - (first.count < second.count);
    return memcmp(problem->bits + first.first, problem->bits + second.first,
                  first.count * sizeof *problem->bits);
}

/* Equal terms stay in file order, so their sum does not depend on the sort. */
static int compare_places(const void *first, const void *second, void *context)
{
    const struct problem *problem = ((const struct operator_share *)context)->problem;
    size_t one = *(const size_t *)first;
    size_t other = *(const size_t *)second;
    int order =
        compare_terms(problem, problem->observable[one].term, problem->observable[other].term);
    return order ? order : (one > other) - (one < other);
}

static bool add_term(struct operator_share *share, struct term term, double coeff, uint64_t *row)
{
    const struct problem *problem = share->problem;
    if (!operator_admit(share, term))
        return false;
    site_map_to_row(&share->site_map, share->format, term, row);
    if (!term_is_within(share->format, row, (uint32_t)problem->truncation.max_weight))
        share->overweight = true;
    if (term.count == 0) {
        share->start.identity = coeff;
    } else {
        share->start.squares += coeff * coeff;
        share->start.magnitudes += fabs(coeff);
    }
    uint32_t tag = operator_tag(share, term);
    uint32_t local = routing_owner(&share->routing, tag) - share->world->first;
    if (local >= share->world->partitions)
        return true;
    struct term_table *table = operator_term_table(share, local);
    if (!term_table_reserve(table, (size_t)table->count + 1))
        return false;
    memcpy(term_table_row(table, share->format, table->count), row,
           share->format.words * sizeof *row);
    ((struct row_head *)table->heads.data)[table->count++] = (struct row_head){coeff, tag};
    return true;
}

static bool add_observable(struct operator_share *share, size_t *order, uint64_t *row)
{
    const struct problem *problem = share->problem;
    for (size_t i = 0; i < problem->observable_count; i++)
        order[i] = i;
    qsort_r(order, problem->observable_count, sizeof *order, compare_places, share);
    for (size_t i = 0; i < problem->observable_count;) {
        struct term term = problem->observable[order[i]].term;
        double coeff = 0;
        for (; i < problem->observable_count &&
               compare_terms(problem, term, problem->observable[order[i]].term) == 0;
             i++)
            coeff += problem->observable[order[i]].coeff;
        if (!add_term(share, term, coeff, row))
            return false;
    }
    return true;
}

bool operator_reset(struct operator_share *share)
{
    operator_release(share);
    share->format = (struct row_format){share->problem->basis, site_map_words(0)};
    share->overweight = false;
    share->start = (struct observable_size){0};
    struct mem_account *scratch = &share->world->tracker.scratch;
    struct mem_block order = {0};
    struct mem_block row = {0};
    bool made =
        make_tables(share) &&
        mem_block_resize(scratch, &order,
                         (share->problem->observable_count + 1) * sizeof(size_t)) &&
        mem_block_resize(scratch, &row, site_map_words(share->problem->sites) * sizeof(uint64_t)) &&
        add_observable(share, order.data, row.data);
    mem_blocks_release(scratch, &order, &row);
    return made;
}

bool operator_thaw(struct operator_share *share)
{
    for (uint32_t local = 0; local < share->world->partitions; local++) {
        struct term_table *table = operator_term_table(share, local);
        if (!term_table_reserve(table, table->count))
            return false;
    }
    return true;
}

static bool copy_block(struct mem_account *account, struct mem_block *block,
                       const struct mem_block *from)
{
    if (!mem_block_resize(account, block, from->bytes))
        return false;
    if (from->bytes > 0)
        memcpy(block->data, from->data, from->bytes);
    return true;
}

bool operator_copy(struct operator_share *share, const struct operator_share *from)
{
    struct mem_tracker *tracker = &from->world->tracker;
    operator_release(share);
    *share = (struct operator_share){from->world,
                                     from->problem,
                                     from->routing,
                                     .format = from->format,
                                     .overweight = from->overweight,
                                     .start = from->start};
    if (!site_map_copy(&share->site_map, &from->site_map, &tracker->scratch) ||
        !copy_block(&tracker->scratch, &share->bit_tags, &from->bit_tags) ||
        !mem_block_zeroed(&tracker->terms, &share->term_tables, from->term_tables.bytes))
        return false;
    for (uint32_t local = 0; local < share->world->partitions; local++)
        *operator_term_table(share, local) = (struct term_table){
            &tracker->terms, from->format, .count = operator_term_table(from, local)->count};
    for (uint32_t local = 0; local < share->world->partitions; local++) {
        struct term_table *table = operator_term_table(share, local);
        const struct term_table *source = operator_term_table(from, local);
        if (!copy_block(&tracker->terms, &table->heads, &source->heads) ||
            !copy_block(&tracker->terms, &table->rows, &source->rows))
            return false;
    }
    return true;
}

static bool pack_table(struct packed_terms *packed, struct term_table *table,
                       struct chunk_list *chunks)
{
    struct chunk_list spare = {0};
    const struct row_head *heads = table->heads.data;
    uint32_t capacity = chunk_capacity(&packed->pool, packed->packing);
    for (uint32_t row = 0; row < table->count;) {
        struct chunk *chunk = chunk_pool_take(&packed->pool, &spare);
        if (!chunk)
            return false;
        chunk->count = table->count - row < capacity ? table->count - row : capacity;
        for (size_t i = 0; i < chunk->count; i++, row++)
            term_pack(packed->packing, term_table_row(table, table->format, row), heads[row].coeff,
                      chunk->terms + i * packed->packing.bytes);
        chunk_list_push(chunks, chunk);
    }
    chunk_list_join(&packed->pool.spare, &spare);
    term_table_release(table);
    table->most_rows = 0;
    return true;
}

bool operator_pack(struct operator_share *share, uint32_t bucket_terms)
{
    struct packed_terms *packed = &share->packed;
    struct chunk_list chunks = {0};
    if (!operator_is_packed(share)) {
        packed->squares = operator_squares(share);
        packed->packing = packing_for(share->site_map.count);
        chunk_pool_init(&packed->pool, &share->world->tracker.terms, share->problem->sites);
    }
    for (uint32_t local = 0; local < share->world->partitions; local++)
        if (!pack_table(packed, operator_term_table(share, local), &chunks))
            return false;
    for (uint32_t i = 0; i < packed->bucket_count; i++)
        chunk_list_join(&chunks, packed_bucket(packed, i));
    if (!packed_clear(packed, (uint32_t)(chunks.terms / bucket_terms) + 1, packed->packing))
        return false;
    while (chunks.chunks > 0) {
        struct chunk_list *bucket = packed_bucket(packed, (uint32_t)(chunks.terms / bucket_terms));
        chunk_list_push(bucket, chunk_list_pop(&chunks));
    }
    return true;
}

void operator_release(struct operator_share *share)
{
    struct mem_tracker *tracker = &share->world->tracker;
    for (uint32_t local = 0; local < share->term_tables.bytes / sizeof(struct term_table); local++)
        term_table_release(operator_term_table(share, local));
    mem_block_release(&tracker->terms, &share->term_tables);
    packed_release(&share->packed);
    mem_block_release(&tracker->scratch, &share->bit_tags);
    site_map_release(&share->site_map, &tracker->scratch);
}

uint64_t operator_count(const struct operator_share *share)
{
    uint64_t count = 0;
    for (uint32_t i = 0; i < share->packed.bucket_count; i++)
        count += packed_bucket(&share->packed, i)->terms;
    for (uint32_t local = 0; local < share->term_tables.bytes / sizeof(struct term_table); local++)
        count += operator_term_table(share, local)->count -
                 operator_term_table(share, local)->dead_count;
    return count;
}

int operator_reading(const struct operator_share *share, const uint64_t *term)
{
    if (!term_is_diagonal(share->format, term))
        return 0;
    return term_overlap(share->format, term, share->site_map.negative) ? -1 : 1;
}

double operator_value(const struct operator_share *share)
{
    double value = share->packed.value;
    for (uint32_t local = 0; local < share->world->partitions; local++) {
        const struct term_table *table = operator_term_table(share, local);
        const struct row_head *heads = table->heads.data;
        for (size_t row = 0; row < table->count; row++) {
            int reading = operator_reading(share, term_table_row(table, share->format, row));
            if (reading)
                value += reading * heads[row].coeff;
        }
    }
    return value;
}

double operator_partition_value(const struct operator_share *share, uint32_t local,
                                const double *powers)
{
    const struct term_table *table = operator_term_table(share, local);
    const struct row_head *heads = table->heads.data;
    const uint8_t *pending_scales = table->pending_scales.data;
    double value = 0;
    for (size_t row = 0; row < table->count; row++) {
        int reading = operator_reading(share, term_table_row(table, share->format, row));
        if (reading && !bit_test(term_table_dead(table), row))
            value += reading * heads[row].coeff * powers[pending_scales[row]];
    }
    return value;
}

double operator_squares(const struct operator_share *share)
{
    return share->packed.squares + operator_squares_up_to(share, INFINITY);
}

double operator_squares_up_to(const struct operator_share *share, double size)
{
    double squares = 0;
    for (uint32_t local = 0; local < share->world->partitions; local++) {
        const struct term_table *table = operator_term_table(share, local);
        const struct row_head *heads = table->heads.data;
        for (size_t row = 0; row < table->count; row++)
            if (!(fabs(heads[row].coeff) > size) &&
                (heads[row].tag > TAG_FLIPPED || /* the identity's hash is 0 */
                 term_weight(share->format, term_table_row(table, share->format, row)) > 0))
                squares += heads[row].coeff * heads[row].coeff;
    }
    return squares;
}
