/* Compares a run's stored predictions with what it measured. */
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
    /* For a time, the median. For other metrics, the value farthest from the prediction, since a
     * single launch above it can run out of memory. NaN if nothing was measured. */
    double measured;
    bool missed;
};

/* Reads the folder's predictions, attaches each to its series in the data set, and lists the
 * outcomes in the report. Misses and a damaged file become warnings. */
void predictions_judge(struct report *report, const char *folder);

#endif
