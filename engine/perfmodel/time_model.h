/* The time that a workload takes in a geometry: compute, communication and start-up. */
#ifndef EVENARM_ENGINE_PERFMODEL_TIME_MODEL_H
#define EVENARM_ENGINE_PERFMODEL_TIME_MODEL_H

#include "engine/perfmodel/memory_model.h"
#include "schemas/util/network.h"

/* What turns efforts into seconds on this machine. */
struct speeds {
    const struct pilot_series *series;
    struct network network; /* complete */
    double load_seconds;    /* to read the problem */
    double work_model_seconds[CORE_OPERATION_COUNT];
    double write_seconds; /* for a byte of fresh memory */
    double read_seconds;
    double spent_seconds; /* on planning, besides the survey's */
};

/* Takes the first three members as set, and fills in the rest. */
bool speeds_measure(struct speeds *speeds, struct error *error);

struct time_parts {
    double compute[CORE_OPERATION_COUNT];
    double communication[CORE_OPERATION_COUNT];
    double startup;
};

struct time_parts time_model_predict(const struct speeds *speeds, enum bound which_bound,
                                     const struct geometry *geometry);

/* Never more than the likely total, and far cheaper to work out. */
double time_model_lower_bound(const struct speeds *speeds, const struct geometry *geometry);

double time_model_compute(const struct time_parts *timing);
double time_model_communication(const struct time_parts *timing);
double time_model_total(const struct time_parts *timing);

#endif
