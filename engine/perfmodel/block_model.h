/* The memory and time of a propagation in blocks, from what the largest pilot in blocks measured.
 * Partitions and routing do not affect them. */
#ifndef EVENARM_ENGINE_PERFMODEL_BLOCK_MODEL_H
#define EVENARM_ENGINE_PERFMODEL_BLOCK_MODEL_H

#include "engine/perfmodel/pilot_series.h"

/* The chunks of all ranks, which keep their size when the operator shrinks. */
double block_model_term_bytes(const struct pilot_series *series, const struct workload *work);

/* On the fullest rank. */
double block_model_peak_bytes(const struct pilot_series *series, enum bound bound,
                              const struct geometry *geometry);

/* Without communication. */
double block_model_seconds(const struct pilot_series *series, const struct workload *work,
                           const struct geometry *geometry);

struct block_traffic {
    double windows;
    double bytes; /* that all windows write, on all ranks */
};

struct block_traffic block_model_traffic(const struct pilot_series *series,
                                         const struct workload *work);

#endif
