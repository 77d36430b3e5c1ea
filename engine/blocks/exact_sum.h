/* A sum of doubles that does not depend on the order of its parts, because nothing is rounded until
 * it is read. Threads may therefore take buckets in any order. */
#ifndef EVENARM_ENGINE_BLOCKS_EXACT_SUM_H
#define EVENARM_ENGINE_BLOCKS_EXACT_SUM_H

#include <math.h>
#include <stdint.h>
#include <string.h>

enum {
    EXACT_SUM_BIN_BITS = 32, /* exponents that share a bin; this leaves room for 2^42 parts */
    EXACT_SUM_BINS = 2048 / EXACT_SUM_BIN_BITS,
};

__extension__ typedef __int128 exact_sum_bin;

/* Starts as {0}. */
struct exact_sum {
    exact_sum_bin bins[EXACT_SUM_BINS];
};

static inline void exact_sum_add(struct exact_sum *sum, double value)
{
    const uint64_t hidden = UINT64_C(1) << 52U;
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    uint32_t exponent = (uint32_t)(bits >> 52U) & 2047U;
    int64_t digits = (int64_t)(exponent ? (bits % hidden) | hidden : 2 * (bits % hidden));
    int64_t scale = INT64_C(1) << exponent % EXACT_SUM_BIN_BITS;
    sum->bins[exponent / EXACT_SUM_BIN_BITS] +=
        (exact_sum_bin)digits * (bits >> 63U ? -scale : scale);
}

/* Adds `part` to `sum`, and empties `part`. */
static inline void exact_sum_take(struct exact_sum *sum, struct exact_sum *part)
{
    for (int i = 0; i < EXACT_SUM_BINS; i++) {
        sum->bins[i] += part->bins[i];
        part->bins[i] = 0;
    }
}

static inline double exact_sum_read(const struct exact_sum *sum)
{
    double total = 0;
    for (int i = EXACT_SUM_BINS; i-- > 0;)
        if (sum->bins[i] != 0)
            total += ldexp((double)sum->bins[i], i * EXACT_SUM_BIN_BITS - 1075);
    return total;
}

#endif
