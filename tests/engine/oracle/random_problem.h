/* Seeded problems that are small enough for the oracles and reach the rule's corners: both bases,
 * fixed and parametrised angles at multiples of pi/2, runs of Cliffords, exact gates, repeated and
 * overweight terms in the observable, and each combination of limits. */
#ifndef EVENARM_TESTS_ENGINE_ORACLE_RANDOM_PROBLEM_H
#define EVENARM_TESTS_ENGINE_ORACLE_RANDOM_PROBLEM_H

#include "engine/problem/problem.h"

enum {
    RANDOM_PARAMETERS = 4,
};

struct random_shape {
    uint32_t sites;
    uint32_t active; /* sites that terms touch, spread over the ends and the words' borders */
    uint32_t most_factors;
    uint32_t gates;
    bool truncated;
};

struct problem *random_problem_create(uint64_t seed, struct random_shape format);

/* A size that depends on the seed alone: mostly a few sites, at times 63, 64, 65 or 1,024. */
struct random_shape random_shape_pick(uint64_t seed);

#endif
