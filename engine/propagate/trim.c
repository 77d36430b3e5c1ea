#include "engine/propagate/trim.h"

#include <string.h>

/* A coefficient's key is the top of its bits: the exponent and 9 bits of the fraction. Keys ascend
 * with size. The threshold is found by counting the high digits of all keys, and then the low
 * digits of those that have the chosen high digit. */
enum {
    DIGIT_BITS = 10,
    DIGIT_VALUES = 1 << DIGIT_BITS,
    KEY_SHIFT = 63 - 2 * DIGIT_BITS,
};

void trim_rows(struct term_table *table, const uint64_t *among, size_t rows, const double *powers,
               double limit, struct dropped_sums *dropped)
{
    const struct row_head *heads = table->heads.data;
    const uint8_t *pending_scales = table->pending_scales.data;
    uint64_t *dead = term_table_dead(table);
    struct dropped_sums sum = {0};
    for (size_t word = 0; word < words_for(rows); word++) {
        uint64_t read = (among ? among[word] : UINT64_MAX) & ~dead[word];
        if (rows - 64 * word < 64)
            read &= (UINT64_C(1) << rows % 64) - 1;
        for (; read; read &= read - 1) {
            size_t row = 64 * word + lowest_one(read);
            double coeff = heads[row].coeff * powers[pending_scales[row]];
            if (!(fabs(coeff) <= limit))
                continue;
            bit_set(dead, row);
            table->dead_count++;
            dropped_add(&sum, coeff);
        }
    }
    if (dropped) {
        dropped->squares += sum.squares;
        dropped->magnitudes += sum.magnitudes;
    }
}

/* A size that lies exactly between two keys gets the lower one. */
static uint32_t key_of(double coeff)
{
    double size = fabs(coeff);
    uint64_t bits = 0;
    memcpy(&bits, &size, sizeof bits);
    return (uint32_t)((bits - (bits > 0)) >> KEY_SHIFT);
}

static double largest_size_of(uint32_t key)
{
    uint64_t bits = ((uint64_t)key + 1) << KEY_SHIFT;
    double size = 0;
    memcpy(&size, &bits, sizeof size);
    return size;
}

struct digit_search {
    const struct operator_share *share;
    const double *powers;
    int64_t *counts; /* DIGIT_VALUES for each thread */
    unsigned shift;  /* of the digit that is counted */
    uint32_t key;    /* the digits chosen so far */
};

static void count_task(void *context, uint32_t local, uint32_t thread)
{
    const struct digit_search *search = context;
    const struct term_table *table = operator_term_table(search->share, local);
    const struct row_head *heads = table->heads.data;
    const uint8_t *pending_scales = table->pending_scales.data;
    int64_t *counts = search->counts + (size_t)thread * DIGIT_VALUES;
    for (size_t row = 0; row < table->count; row++) {
        uint32_t digits =
            key_of(heads[row].coeff * search->powers[pending_scales[row]]) >> search->shift;
        counts[digits % DIGIT_VALUES] +=
            digits / DIGIT_VALUES == search->key && !bit_test(term_table_dead(table), row);
    }
}

bool trim_reserve(struct world *world, struct mem_block *counts)
{
    return mem_block_resize(&world->tracker.scratch, counts,
                            sizeof(int64_t) * DIGIT_VALUES * world->pool.threads);
}

double trim_threshold(const struct operator_share *share, const double *powers, uint64_t kept,
                      struct mem_block *counts)
{
    struct world *world = share->world;
    struct digit_search search = {share, powers, counts->data, 2 * DIGIT_BITS, 0};
    while (search.shift > 0) {
        search.shift -= DIGIT_BITS;
        memset(counts->data, 0, counts->bytes);
        if (!mem_tracker_failed(&world->tracker))
            thread_pool_each(&world->pool, operator_count(share), world->partitions, count_task,
                             &search);
        for (size_t i = DIGIT_VALUES; i < counts->bytes / sizeof(int64_t); i++)
            search.counts[i % DIGIT_VALUES] += search.counts[i];
        world_sum_integers(world, search.counts, DIGIT_VALUES);
        uint32_t digit = DIGIT_VALUES - 1;
        for (; digit > 0 && (uint64_t)search.counts[digit] <= kept; digit--)
            kept -= (uint64_t)search.counts[digit];
        search.key = search.key * DIGIT_VALUES + digit;
    }
    return largest_size_of(search.key);
}
