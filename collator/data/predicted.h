/* A run's stored predictions, set beside what it measured. */
#ifndef EVENARM_COLLATOR_DATA_PREDICTED_H
#define EVENARM_COLLATOR_DATA_PREDICTED_H

#include "collator/data/report.h"
#include "schemas/record/prediction.h"

/* One metric of one arm in one cell. */
struct prediction_outcome {
    size_t cell;
    size_t arm;
    const struct prediction *prediction;
    const struct predicted_metric *metric;
    /* The median of a time. Of anything else the value farthest from the prediction, since one
     * launch that runs out of memory is one too many. NaN if there is none. */
    double measured;
    bool missed;
};

/* Reads the folder's predictions, gives each to its series in the data set, and lists the outcomes
 * in the report. Misses and a damaged file are warnings. False when memory is short. */
bool predictions_judge(struct report *report, const char *folder);

#endif
