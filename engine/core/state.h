/* The contents of struct core, for this folder, the performance model, and tests that plant
 * faults. */
#ifndef EVENARM_ENGINE_CORE_STATE_H
#define EVENARM_ENGINE_CORE_STATE_H

#include "engine/core/core.h"
#include "engine/core/metrics.h"
#include "engine/graph/graph.h"
#include "engine/propagate/propagate.h"

/* counters.c: PAPI's counts for one operation, summed over the threads of a rank. */

enum {
    COUNTER_COUNT = 6,
    COUNTER_ABSENT = -1,
};

struct counter_event {
    const char *name; /* PAPI's */
    enum core_metric metric;
    bool hardware;
};

extern const struct counter_event counter_events[COUNTER_COUNT];

/* Starts as {0}. */
struct thread_counters {
    struct mem_block threads;
};

/* A counter that this machine or this build lacks is left out; only memory can fail. */
bool counters_start(struct thread_counters *counters, struct world *world);

/* Gives COUNTER_ABSENT for a counter that any thread lacked. */
void counters_stop(struct thread_counters *counters, struct world *world,
                   int64_t counts[COUNTER_COUNT]);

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
    struct thread_counters counters;

    enum core_operation running;
    struct operation_cost costs[CORE_OPERATION_COUNT];
    double expectation;
    double energy;
    struct dropped_sums dropped;
};

#endif
