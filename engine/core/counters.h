/* PAPI's counts for one operation, over all the threads of a rank. */
#ifndef EVENARM_ENGINE_CORE_COUNTERS_H
#define EVENARM_ENGINE_CORE_COUNTERS_H

#include "engine/core/metrics.h"
#include "engine/runtime/world.h"

enum {
    COUNTER_COUNT = 6,
    COUNTER_ABSENT = -1,
};

struct counter_event {
    enum core_metric metric;
    const char *name; /* PAPI's */
    bool hardware;
};

extern const struct counter_event counter_events[COUNTER_COUNT];

/* Starts as {0}. */
struct counters {
    struct mem_block threads;
};

/* A counter that this machine or this build lacks is left out; only memory can fail. */
bool counters_start(struct counters *counters, struct world *world);

/* Gives COUNTER_ABSENT for a counter that any thread lacked. */
void counters_stop(struct counters *counters, struct world *world, int64_t counts[COUNTER_COUNT]);

#endif
