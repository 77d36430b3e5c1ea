/* Turns the workload that a pilot series predicts into memory, time, and the metrics of `run`.
 * Nothing here owns a pointer. */
#ifndef EVENARM_ENGINE_PERFMODEL_MODEL_H
#define EVENARM_ENGINE_PERFMODEL_MODEL_H

#include "engine/perfmodel/pilot_series.h"
#include "schemas/util/network.h"

struct memory_use {
    /* Summed over the ranks. */
    double layer_cores;
    double slots;
    double occupied_slots;
    double layer_core_bytes;
    double slot_record_bytes;
    double exchange_layout_bytes;
    double graph_bytes;
    double operator_bytes;
    double checkpoints; /* if there are any, the graph above is never held whole */
    double checkpoint_bytes;
    /* On the fullest rank. An operation's peak counts from what was allocated at its start. */
    double peak_bytes[CORE_OPERATION_COUNT];
    double most_bytes; /* allocated at any one time */
};

/* The low and high peaks include the model's own error. `occupied_slots` is negative if their
 * number is not known. */
struct memory_use memory_model_predict(const struct pilot_series *series, enum bound bound,
                                       const struct geometry *geometry, double occupied_slots);

/* What turns work into seconds on this machine. The caller sets the first three members. */
struct speeds {
    const struct pilot_series *series;
    struct network network;                    /* with every member set */
    double load_seconds;                       /* to read the problem */
    double unit_seconds[CORE_OPERATION_COUNT]; /* for one unit of work */
    double write_seconds;                      /* for one byte of new pages */
    double read_seconds;                       /* for one byte */
    double spent_seconds;                      /* on planning, besides the series' own time */
};

/* Sets `unit_seconds` from the last pilot's times. */
void speeds_calibrate(struct speeds *speeds);

/* Calls speeds_calibrate(), and times a write and a read of memory. Fails if memory is short. */
bool speeds_measure(struct speeds *speeds, struct error *error);

struct time_parts {
    double operations[CORE_OPERATION_COUNT]; /* compute and communication */
    double compute;
    double communication;
    double startup;
    double total;
};

struct time_parts time_model_predict(const struct speeds *speeds, const struct workload *work,
                                     const struct geometry *geometry);

/* A lower bound on the likely total time that is quick to compute. */
double time_model_lower_bound(const struct speeds *speeds, const struct geometry *geometry);

enum {
    ESTIMATE_MAX_METRICS = 40
};

struct estimated_metric {
    char name[32]; /* as in the result of `run` */
    bool exact;
    double values[BOUND_COUNT];
};

struct estimate {
    struct estimated_metric metrics[ESTIMATE_MAX_METRICS];
    size_t count;
    struct time_parts time; /* the likely one */
};

/* `process_bytes` is the size of a rank besides what it allocates. This may run one more pilot,
 * whose time is added to `speeds`. */
void estimate_make(struct speeds *speeds, const struct geometry *geometry, double process_bytes,
                   struct estimate *estimate);

#endif
