/* What a job holds; shared by the files of this folder, and by tests that plant faults. */
#ifndef EVENARM_ENGINE_JOB_STATE_H
#define EVENARM_ENGINE_JOB_STATE_H

#include "engine/graph/graph.h"
#include "engine/job/counters.h"
#include "engine/job/job.h"
#include "engine/propagate/propagate.h"

/* The last run of one operation, on this rank. */
struct cost {
    bool measured;
    double seconds;
    int64_t peak_bytes;
    int64_t counts[COUNTER_COUNT];
};

struct job {
    const struct problem *problem;
    struct job_options options;
    struct world world;
    struct operator_share share;
    struct graph graph;
    const struct kernels *kernels;
    struct counters counters;

    enum job_operation running;
    struct cost costs[JOB_OPERATION_COUNT];
    double expectation;
    double energy;
    struct dropped dropped;
};

/* Collective. Checks the options' threads and partitions, chooses those left open, and divides the
 * world. */
bool job_divide(struct world *world, const struct job_options *options, struct error *error);

#endif
