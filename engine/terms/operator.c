#include "engine/terms/operator.h"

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
    struct ledger *ledger = &share->world->ledger;
    size_t bits = 2 * (size_t)problem->sites;
    if (!block_zeroed(&ledger->terms, &share->stores,
                      share->world->partitions * sizeof(struct store)) ||
        !block_resize(&ledger->scratch, &share->bit_tags, bits * sizeof(uint32_t)) ||
        !atlas_init(&share->atlas, problem, &ledger->scratch))
        return false;
    for (uint32_t local = 0; local < share->world->partitions; local++)
        *operator_store(share, local) = (struct store){&ledger->terms, .shape = share->shape};
    uint64_t seed = TAG_SEED;
    for (size_t bit = 0; bit < bits; bit++)
        ((uint32_t *)share->bit_tags.data)[bit] =
            (uint32_t)random_next(&seed) & ~(uint32_t)TAG_FLIPPED;
    return true;
}

bool operator_admit(struct operator_share *share, struct term term)
{
    atlas_add(&share->atlas, term);
    size_t words = atlas_words(share->atlas.count);
    if (words <= share->shape.words)
        return true;
    share->shape.words = words;
    for (uint32_t local = 0; local < share->world->partitions; local++)
        if (!store_widen(operator_store(share, local), words))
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
    atlas_to_row(&share->atlas, share->shape, term, row);
    if (!term_is_within(share->shape, row, (uint32_t)problem->truncation.max_weight))
        share->overweight = true;
    uint32_t tag = operator_tag(share, term);
    uint32_t local = routing_owner(&share->routing, tag) - share->world->first;
    if (local >= share->world->partitions)
        return true;
    struct store *store = operator_store(share, local);
    if (!store_reserve(store, (size_t)store->count + 1))
        return false;
    memcpy(store_row(store, share->shape, store->count), row, share->shape.words * sizeof *row);
    ((struct head *)store->heads.data)[store->count++] = (struct head){coeff, tag};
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
    share->shape = (struct shape){share->problem->basis, atlas_words(0)};
    share->overweight = false;
    struct account *scratch = &share->world->ledger.scratch;
    struct block order = {0};
    struct block row = {0};
    bool made =
        make_tables(share) &&
        block_resize(scratch, &order, (share->problem->observable_count + 1) * sizeof(size_t)) &&
        block_resize(scratch, &row, atlas_words(share->problem->sites) * sizeof(uint64_t)) &&
        add_observable(share, order.data, row.data);
    block_release(scratch, &order);
    block_release(scratch, &row);
    return made;
}

void operator_release(struct operator_share *share)
{
    struct ledger *ledger = &share->world->ledger;
    for (uint32_t local = 0; local < share->stores.bytes / sizeof(struct store); local++)
        store_release(operator_store(share, local));
    block_release(&ledger->terms, &share->stores);
    block_release(&ledger->scratch, &share->bit_tags);
    atlas_release(&share->atlas, &ledger->scratch);
}

uint64_t operator_count(const struct operator_share *share)
{
    uint64_t count = 0;
    for (uint32_t local = 0; local < share->stores.bytes / sizeof(struct store); local++)
        count += operator_store(share, local)->count - operator_store(share, local)->dead_count;
    return count;
}

int operator_reading(const struct operator_share *share, const uint64_t *term)
{
    if (!term_is_diagonal(share->shape, term))
        return 0;
    return term_overlap(share->shape, term, share->atlas.negative) ? -1 : 1;
}

double operator_value(const struct operator_share *share)
{
    double value = 0;
    for (uint32_t local = 0; local < share->world->partitions; local++) {
        const struct store *store = operator_store(share, local);
        const struct head *heads = store->heads.data;
        for (size_t row = 0; row < store->count; row++) {
            int reading = operator_reading(share, store_row(store, share->shape, row));
            if (reading)
                value += reading * heads[row].coeff;
        }
    }
    return value;
}
