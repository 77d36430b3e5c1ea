/* Predicts a run's workload from a ladder of pilots, each truncated less than the one before.
 *
 * The ladder lowers min_coeff. It raises max_weight instead if the problem has no min_coeff, or if
 * pilots must stay below the problem's weight. The last pilot decides the accuracy, so it gets most
 * of the allowance. If it has the problem's own limits, the counts are exact. */
#ifndef EVENARM_ENGINE_PERFMODEL_PILOT_SERIES_H
#define EVENARM_ENGINE_PERFMODEL_PILOT_SERIES_H

#include "engine/perfmodel/pilot.h"

enum {
    PILOT_SERIES_MAX_PILOTS = 48,
    PILOT_SERIES_CHEAP_WORK = 3000000, /* about a tenth of a second */
};

struct pilot_series;

struct pilot_series_options {
    struct task task;
    const struct geometry *geometry; /* of the run; NULL for that of the pilots */
    double share;                    /* of the run's work that the pilots may do */
    double least_work;               /* that they may do whatever the share; may be INFINITY */
    double most_seconds;
    int64_t most_bytes; /* of one pilot; 0 for no limit */
    int max_weight;     /* of any pilot, or NO_MAX_WEIGHT */
    /* Called after each new prediction; returns true to end the ladder. May be NULL. */
    bool (*enough)(const struct pilot_series *series, void *context);
    void *context;
};

struct pilot_series {
    const struct problem *problem;
    const struct coefficients *coef; /* the shipped ones, unless a refit is trying others */
    struct pilot_series_options options;
    struct pilot pilots[PILOT_SERIES_MAX_PILOTS]; /* harshest first */
    size_t pilot_count;
    size_t usable_count; /* the last pilots that are large enough to show the growth */
    double rotations;    /* among the problem's gates */
    bool by_weight;
    bool exact;                             /* the last pilot had the problem's own limits */
    struct workload workloads[BOUND_COUNT]; /* predicted for the problem's own limits */
    double spent_work;
    double spent_seconds;
};

/* Runs the pilots. `problem` and the geometry must outlive the series. Returns NULL, with
 * STATUS_INCOMPLETE, if the options allow too few pilots. Release it with free(). */
struct pilot_series *pilot_series_create(const struct problem *problem,
                                         const struct pilot_series_options *options,
                                         struct error *error);

/* The work that further pilots may do. */
double pilot_series_work_left(const struct pilot_series *series);

static inline const struct pilot *pilot_series_last(const struct pilot_series *series)
{
    return &series->pilots[series->pilot_count - 1];
}

/* Fills BOUND_COUNT workloads for a run with `limits`. Needs three usable pilots. A ladder in
 * weight needs a max_weight in `limits`. */
void pilot_series_extrapolate(const struct pilot_series *series, struct truncation limits,
                              struct workload *workloads);

/* The largest pilot that has run in blocks. The task must propagate in blocks. In a copy of a
 * series with a lower `pilot_count`, it may be a later one. */
static inline const struct pilot *pilot_series_in_blocks(const struct pilot_series *series)
{
    const struct pilot *pilot = pilot_series_last(series);
    while (!pilot->blocks.finished && pilot > series->pilots)
        pilot--;
    while (!pilot->blocks.finished)
        pilot++;
    return pilot;
}

#endif
