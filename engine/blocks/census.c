#include "engine/blocks/census.h"

enum {
    HOT_WEIGHT = 8 /* the work for a hot term, besides the one unit for every term */
};

/* The parts of a census. All but `seen` are summed over the ranks. */
struct parts {
    int64_t *terms;
    int64_t *bit_counts; /* a 0 or 1 from each rank for each bit of `seen` */
    uint64_t *sample;    /* as in struct worker; each slot comes from one rank */
    int64_t *weights;
    uint64_t *seen; /* as in struct worker */
};

bool census_reserve(struct census *census, struct mem_account *account,
                    const struct window_pass *pass)
{
    size_t words = pass->to.words;
    size_t count = 1 + 128 * words + SAMPLE_SLOTS * (1 + words) + pass->next_buckets + 2 * words;
    return mem_block_reserve(account, &census->memory, count * sizeof(int64_t));
}

static struct parts clear_parts(const struct census *census, size_t words, uint32_t buckets)
{
    struct parts parts = {.terms = census->memory.data};
    parts.bit_counts = parts.terms + 1;
    parts.sample = (uint64_t *)parts.bit_counts + 128 * words;
    parts.weights = (int64_t *)parts.sample + SAMPLE_SLOTS * (1 + words);
    parts.seen = (uint64_t *)parts.weights + buckets;
    memset(parts.terms, 0, (size_t)((char *)(parts.seen + 2 * words) - (char *)parts.terms));
    return parts;
}

static void add_worker(struct parts parts, const struct world *world, const struct worker *worker,
                       const struct packed_terms *packed)
{
    size_t words = packed->packing.words;
    for (size_t i = 0; i < 2 * words; i++)
        parts.seen[i] |= ((const uint64_t *)worker->seen.data)[i];
    for (size_t slot = world->rank; slot < SAMPLE_SLOTS; slot += world->ranks) {
        const uint64_t *offered = (const uint64_t *)worker->sample.data + slot * (1 + words);
        if (offered[0] > parts.sample[slot * (1 + words)])
            memcpy(parts.sample + slot * (1 + words), offered, (1 + words) * sizeof *offered);
    }
    const struct outlet *outlets = worker->outlets.data;
    for (uint32_t i = 0; i < packed->bucket_count; i++)
        parts.weights[i] += HOT_WEIGHT * (int64_t)outlets[i].hot;
}

static void sum_over_ranks(struct parts parts, const struct world *world, size_t words)
{
    for (size_t bit = 0; bit < 128 * words; bit++)
        parts.bit_counts[bit] = bit_test(parts.seen, bit);
    world_sum_integers(world, parts.terms, (size_t)((int64_t *)parts.seen - parts.terms));
    for (size_t bit = 0; bit < 128 * words; bit++)
        if (parts.bit_counts[bit] > 0)
            bit_set(parts.seen, bit);
}

void census_take(struct census *census, const struct world *world, const struct worker *workers,
                 const struct packed_terms *packed)
{
    size_t words = packed->packing.words;
    struct parts parts = clear_parts(census, words, packed->bucket_count);
    for (uint32_t i = 0; i < packed->bucket_count; i++) {
        parts.weights[i] = (int64_t)packed_bucket(packed, i)->terms;
        *parts.terms += parts.weights[i];
    }
    for (uint32_t thread = 0; thread < world->pool.threads; thread++)
        add_worker(parts, world, &workers[thread], packed);
    if (world->ranks > 1)
        sum_over_ranks(parts, world, words);
    uint32_t count = 0;
    for (size_t slot = 0; slot < SAMPLE_SLOTS; slot++)
        if (parts.sample[slot * (1 + words)] != 0)
            memmove(parts.sample + count++ * words, parts.sample + slot * (1 + words) + 1,
                    words * sizeof *parts.sample);
    census->sample = (struct term_sample){(uint64_t)*parts.terms, count, words, parts.sample};
    census->weights = parts.weights;
    census->present = parts.seen;
    census->hot = parts.seen + words;
}
