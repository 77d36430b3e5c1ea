/* SplitMix64: a mixer, and a small seeded generator that gives the same numbers everywhere. */
#ifndef EVENARM_SCHEMAS_UTIL_RANDOM_H
#define EVENARM_SCHEMAS_UTIL_RANDOM_H

#include <stdint.h>

static inline uint64_t random_mix(uint64_t value)
{
    value = (value ^ (value >> 30U)) * 0xBF58476D1CE4E5B9U;
    value = (value ^ (value >> 27U)) * 0x94D049BB133111EBU;
    return value ^ (value >> 31U);
}

static inline uint64_t random_next(uint64_t *state)
{
    *state += 0x9E3779B97F4A7C15U;
    return random_mix(*state);
}

/* Uniform in [0, 1). */
static inline double random_unit(uint64_t *state)
{
    return (double)(random_next(state) >> 11U) * 0x1p-53;
}

/* Uniform in [0, bound), to within bound / 2^64. */
static inline uint64_t random_below(uint64_t *state, uint64_t bound)
{
    return random_next(state) % bound;
}

#endif
