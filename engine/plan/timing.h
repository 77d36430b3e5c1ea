/* The time that a workload takes in a geometry: compute, communication and start-up. */
#ifndef EVENARM_ENGINE_PLAN_TIMING_H
#define EVENARM_ENGINE_PLAN_TIMING_H

#include "engine/plan/footprint.h"
#include "schemas/base/network.h"

/* What a geometry adds to the ladder's times on this machine. Each part takes one more small pilot,
 * which is run when a geometry first needs it. Start with the first three set and the rest zero. */
struct speeds {
    const struct survey *survey;
    struct network network; /* complete */
    double load_seconds;    /* to read the problem */

    struct speed_probe {
        bool measured;
        double extra[JOB_OPERATION_COUNT];
    } sorting,            /* the share by which many partners lengthen the work */
        visits[2];        /* seconds for a visit to a partition, with many partners and with one */
    double write_seconds; /* for a byte of fresh memory */
    double read_seconds;
    double spent_seconds;
};

struct timing {
    double compute[JOB_OPERATION_COUNT];
    double communication[JOB_OPERATION_COUNT];
    double startup;
};

/* False only if a pilot fails. */
bool timing_of(struct speeds *speeds, enum outlook outlook, const struct geometry *geometry,
               struct timing *timing, struct error *error);

/* Never more than the likely total, and needs no pilot. */
double timing_lower_bound(const struct speeds *speeds, const struct geometry *geometry);

double timing_compute(const struct timing *timing);
double timing_communication(const struct timing *timing);
double timing_total(const struct timing *timing);

#endif
