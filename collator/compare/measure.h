/* Fills in one comparison from the data, up to its raw p. The verdict is left to the set, since it
 * depends on the rest of the family. */
#ifndef EVENARM_COLLATOR_COMPARE_MEASURE_H
#define EVENARM_COLLATOR_COMPARE_MEASURE_H

#include "collator/compare/compare.h"

/* Room for one cell's reps, reused from comparison to comparison. */
struct workspace {
    struct value *baseline;
    struct value *arm;
    const struct dataset_rep **reps; /* where each of those values came from */
    double *reals;
    double *more_reals;
};

void workspace_allocate(struct workspace *space, const struct dataset *data);
void workspace_release(struct workspace *space);

/* Sets both medians from the first `baseline_samples` and `arm_samples` values, and sorts those. */
void measure_medians(struct comparison *comparison, struct workspace *space);

void measure_paired(struct comparison *comparison, const struct dataset *data,
                    struct workspace *space);

/* False when memory is short. */
void measure_unpaired(struct comparison *comparison, const struct dataset *data,
                      struct workspace *space);

#endif
