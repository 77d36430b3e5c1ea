/* What each operation costs in a geometry, in units that no clock enters. The same question thus
 * gets the same pilots on every machine and under any load, and one pilot's times turn the units
 * into seconds. Pure.
 *
 * The unit is one offer in a run that fits the caches, as in workload_effort(). */
#ifndef EVENARM_ENGINE_PLAN_EFFORT_H
#define EVENARM_ENGINE_PLAN_EFFORT_H

#include "engine/plan/geometry.h"

/* Summed over the ranks. */
struct effort {
    double shared;       /* among a rank's threads */
    double serial;       /* on one of them */
    double record_bytes; /* that it writes besides, into memory that is new to the process */
};

struct effort effort_of(const struct workload *work, const struct geometry *geometry,
                        enum job_operation operation);

/* The part of that which no traffic causes, and which is far cheaper to work out. */
struct effort effort_least(const struct workload *work, const struct geometry *geometry,
                           enum job_operation operation);

/* All of a run; and all of a pilot, which builds its graph without a propagation beforehand. */
double effort_of_run(const struct workload *work, const struct geometry *geometry,
                     struct task task);
double effort_of_pilot(const struct workload *work, const struct geometry *geometry,
                       struct task task);

#endif
