/* What the real run will do, learned from a ladder of pilots that stops well short of it.
 *
 * The last pilot decides the accuracy, so the others are few, and it gets most of the allowance. If
 * that reaches the problem's own limits, the counts are exact. */
#ifndef EVENARM_ENGINE_PERFMODEL_PILOT_SERIES_H
#define EVENARM_ENGINE_PERFMODEL_PILOT_SERIES_H

#include "engine/perfmodel/extrapolate.h"
#include "engine/perfmodel/geometry.h"

enum {
    PILOT_SERIES_PARTITIONS = 4 /* of the ladder's pilots, which all use linear routing */
};

/* About a tenth of a second. */
#define PILOT_SERIES_CHEAP_WORK 3e6

struct pilot_series;

struct pilot_series_options {
    struct task task;
    const struct geometry *geometry; /* of the run; NULL for that of the pilots */
    double share;                    /* of the run's effort that the pilots may take */
    double least_work;               /* that they may take anyway; INFINITY for any */
    double most_seconds;
    int64_t most_bytes;
    int max_weight; /* of any pilot, or NO_MAX_WEIGHT */
    /* Asked whenever there is a new estimate; true ends the ladder. May be NULL. */
    bool (*enough)(const struct pilot_series *series, void *context);
    void *context;
};

struct pilot_series {
    const struct problem *problem;
    struct pilot_series_options options;
    struct pilot pilots[EXTRAPOLATE_MAX_PILOTS]; /* the rungs, harshest first */
    size_t pilot_count;
    bool by_weight;
    bool exact; /* the last pilot had the problem's own limits */
    struct workload outlooks[BOUND_COUNT];
    double spent_work;
    double spent_seconds;
};

/* `problem` and the geometry must outlive it. Fails, as incomplete, if the options allow too few
 * pilots to say anything. Free with pilot_series_destroy(). */
struct pilot_series *pilot_series_create(const struct problem *problem,
                                         const struct pilot_series_options *options,
                                         struct error *error);
void pilot_series_destroy(struct pilot_series *series);

/* The effort that further pilots may take. */
double pilot_series_work_left(const struct pilot_series *series);

/* The pilot nearest to the real run. */
const struct pilot *pilot_series_last(const struct pilot_series *series);

#endif
