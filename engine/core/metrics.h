/* The metrics that the engine reports in an evenarm.result/1: their names, their types, and how
 * each is reduced over the ranks. A run and its prediction both take their names from here. */
#ifndef EVENARM_ENGINE_CORE_METRICS_H
#define EVENARM_ENGINE_CORE_METRICS_H

#include "engine/core/core.h"

enum core_metric {
    CORE_METRIC_EXPECTATION,
    CORE_METRIC_ENERGY,
    CORE_METRIC_DROPPED_NORM,
    CORE_METRIC_DROPPED_BOUND,
    CORE_METRIC_FINAL_MIN_COEFF,
    CORE_METRIC_WORLD,
    CORE_METRIC_TERMS,
    CORE_METRIC_PEAK_TERMS,
    CORE_METRIC_ROW_VISITS,
    CORE_METRIC_EXCHANGES,
    CORE_METRIC_OPERATOR_BYTES,
    CORE_METRIC_GRAPH_BYTES,
    CORE_METRIC_PAYLOAD_BYTES,
    CORE_METRIC_SLOT_RECORD_BYTES,
    CORE_METRIC_LAYER_CORE_BYTES,
    CORE_METRIC_EXCHANGE_LAYOUT_BYTES,
    CORE_METRIC_SLOT_RECORD_WIDTH_BYTES,
    CORE_METRIC_SLOT_LAYOUT_WIDTH_BYTES,
    CORE_METRIC_LAYER_CORE_WIDTH_BYTES,
    CORE_METRIC_SLOTS,
    CORE_METRIC_OCCUPIED_SLOTS,
    CORE_METRIC_LAYER_CORES,
    CORE_METRIC_ENDPOINTS,
    CORE_METRIC_SCALINGS,
    CORE_METRIC_NODES,
    CORE_METRIC_CHECKPOINTS,
    CORE_METRIC_CHECKPOINT_BYTES,
    CORE_METRIC_LOAD_SECONDS,
    /* The harness measures these two; the engine only predicts them. */
    CORE_METRIC_WALL_SECONDS,
    CORE_METRIC_PEAK_RSS_BYTES,
    /* From here on, each operation has its own, such as energy_seconds. */
    CORE_METRIC_SECONDS,
    CORE_METRIC_PEAK_BYTES,
    CORE_METRIC_CYCLES,
    CORE_METRIC_INSTRUCTIONS,
    CORE_METRIC_BRANCH_MISSES,
    CORE_METRIC_CACHE_MISSES,
    CORE_METRIC_TASK_CLOCK_SECONDS,
    CORE_METRIC_PAGE_FAULTS,
    CORE_METRIC_COUNT,
};

enum core_metric_type {
    CORE_TYPE_VALUE,   /* a real that answers the problem; the other types are costs */
    CORE_TYPE_COUNT,   /* an integer */
    CORE_TYPE_BYTES,   /* an integer */
    CORE_TYPE_SECONDS, /* a real */
};

struct core_metric_info {
    const char *name;
    enum core_metric_type type;
    const char *reduction; /* "sum", "max", or "one" if every rank has the same value */
};

extern const struct core_metric_info core_metrics[CORE_METRIC_COUNT];

struct core_metric_name {
    char text[48];
};

/* The metric's name in a result. `operation` matters only from CORE_METRIC_SECONDS on. */
struct core_metric_name core_metric_name(enum core_metric metric, enum core_operation operation);

/* The metric that has this name in a result, or NULL. */
const struct core_metric_info *core_metric_find(const char *name);

#endif
