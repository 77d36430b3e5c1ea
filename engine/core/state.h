/* What a job holds; shared by the files of this folder, and by tests that plant faults. */
#ifndef EVENARM_ENGINE_CORE_STATE_H
#define EVENARM_ENGINE_CORE_STATE_H

#include "engine/core/core.h"
#include "engine/core/counters.h"
#include "engine/graph/graph.h"
#include "engine/propagate/propagate.h"

/* The last run of one operation, on this rank. */
struct operation_cost {
    bool measured;
    double seconds;
    int64_t peak_bytes;
    int64_t counts[COUNTER_COUNT];
};

struct core {
    const struct problem *problem;
    struct core_options options;
    struct world world;
    struct operator_share share;
    struct graph graph;
    const struct kernels *kernels;
    struct counters counters;

    enum core_operation running;
    struct operation_cost costs[CORE_OPERATION_COUNT];
    double expectation;
    double energy;
    struct dropped_sums dropped;
};

/* Collective. Checks the options' threads and partitions, chooses those left open, and divides the
 * world. */
bool core_divide(struct world *world, const struct core_options *options, struct error *error);

#endif
