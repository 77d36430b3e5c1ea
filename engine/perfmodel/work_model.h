/* What each operation costs in a geometry, in units that no clock enters. The same question thus
 * gets the same pilots on every machine and under any load, and one pilot's times turn the units
 * into seconds. Pure.
 *
 * The unit is one offer in a run that fits the caches, as in workload_work(). */
#ifndef EVENARM_ENGINE_PERFMODEL_WORK_MODEL_H
#define EVENARM_ENGINE_PERFMODEL_WORK_MODEL_H

#include "engine/perfmodel/geometry.h"

/* Summed over the ranks. */
struct work_units {
    double shared;       /* among a rank's threads */
    double serial;       /* on one of them */
    double record_bytes; /* that it writes besides, into memory that is new to the process */
};

struct work_units work_model_predict(const struct workload *work, const struct geometry *geometry,
                                     enum core_operation operation);

/* The part of that which no traffic causes, and which is far cheaper to work out. */
struct work_units work_model_lower_bound(const struct workload *work,
                                         const struct geometry *geometry,
                                         enum core_operation operation);

/* All of a run; and all of a pilot, which builds its graph without a propagation beforehand. */
double work_of_run(const struct workload *work, const struct geometry *geometry, struct task task);
double work_of_pilot(const struct workload *work, const struct geometry *geometry,
                     struct task task);

#endif
