/* The metrics that `run` would report, predicted under the same names. */
#ifndef EVENARM_ENGINE_PERFMODEL_ESTIMATE_H
#define EVENARM_ENGINE_PERFMODEL_ESTIMATE_H

#include "engine/perfmodel/time_model.h"

enum {
    ESTIMATE_MAX_FIGURES = 40,
    /* Up to this world an exact survey can be repeated in it, which counts the occupied slots. */
    ESTIMATE_MAX_REHEARSED_WORLD = 4096,
};

struct figure {
    char name[32];
    bool exact;
    double values[BOUND_COUNT];
};

struct estimate {
    struct figure figures[ESTIMATE_MAX_FIGURES];
    size_t count;
    struct time_parts timing; /* the likely one */
};

/* `process_bytes` is the size of a rank besides what it allocates. */
void estimate_make(struct speeds *speeds, const struct geometry *geometry, double process_bytes,
                   struct estimate *estimate);

#endif
