/* The time that a workload takes in a geometry: compute, communication and start-up. */
#ifndef EVENARM_ENGINE_PLAN_TIMING_H
#define EVENARM_ENGINE_PLAN_TIMING_H

#include "engine/plan/footprint.h"
#include "schemas/base/network.h"

/* What turns efforts into seconds on this machine. */
struct speeds {
    const struct survey *survey;
    struct network network; /* complete */
    double load_seconds;    /* to read the problem */
    double effort_seconds[JOB_OPERATION_COUNT];
    double write_seconds; /* for a byte of fresh memory */
    double read_seconds;
    double spent_seconds; /* on planning, besides the survey's */
};

/* Takes the first three members as set, and fills in the rest. */
bool speeds_measure(struct speeds *speeds, struct error *error);

struct timing {
    double compute[JOB_OPERATION_COUNT];
    double communication[JOB_OPERATION_COUNT];
    double startup;
};

struct timing timing_of(const struct speeds *speeds, enum outlook outlook,
                        const struct geometry *geometry);

/* Never more than the likely total, and far cheaper to work out. */
double timing_lower_bound(const struct speeds *speeds, const struct geometry *geometry);

double timing_compute(const struct timing *timing);
double timing_communication(const struct timing *timing);
double timing_total(const struct timing *timing);

#endif
