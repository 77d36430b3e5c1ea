/* Predicts a launch's time and memory from the records of an earlier run. */
#ifndef EVENARM_HARNESS_PREDICT_EARLIER_H
#define EVENARM_HARNESS_PREDICT_EARLIER_H

#include "collator/data/dataset.h"
#include "schemas/campaign/campaign.h"
#include "schemas/record/prediction.h"

/* `path` is a run folder, or a database, which gives its latest complete run of this campaign. */
struct dataset *earlier_load(const char *path, const struct campaign *campaign,
                             struct error *error);

/* Leaves the prediction without metrics unless the run has this arm, and a cell of this name with
 * the same shape and variables. False when memory is short. */
bool earlier_predict(const struct dataset *data, const struct dataset *outline, size_t cell,
                     size_t arm, struct prediction *prediction, struct arena *arena);

#endif
