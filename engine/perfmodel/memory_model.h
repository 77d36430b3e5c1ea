/* The memory that a workload takes in a geometry. What a pilot measured is scaled by the counts;
 * what depends on the geometry is taken out of that, and put back from the structures. Pure. */
#ifndef EVENARM_ENGINE_PERFMODEL_MEMORY_MODEL_H
#define EVENARM_ENGINE_PERFMODEL_MEMORY_MODEL_H

#include "engine/perfmodel/geometry.h"
#include "engine/perfmodel/pilot_series.h"

struct memory_use {
    /* Over the job. */
    double layer_cores;
    double slots;
    double occupied_slots;
    double layer_core_bytes;
    double slot_record_bytes;
    double exchange_layout_bytes;
    double graph_bytes;
    double operator_bytes;
    /* On the worst rank. Those of the operations are rises, as in a result. */
    double peak_bytes[CORE_OPERATION_COUNT];
    double most_bytes; /* allocated at any one time */
};

/* The peaks of the low and the high outlook allow for the model's own error too. `occupied_slots`
 * is their number if it is known, and otherwise negative. */
struct memory_use memory_model_predict(const struct pilot_series *series, enum bound which_bound,
                                       const struct geometry *geometry, double occupied_slots);

#endif
