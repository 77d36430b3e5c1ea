/* Private to harness/predict: the two sources of a prediction for one arm in one cell. predictor.c
 * runs the campaign's predictor command; earlier.c reads an earlier run. */
#ifndef EVENARM_HARNESS_PREDICT_PREDICTOR_H
#define EVENARM_HARNESS_PREDICT_PREDICTOR_H

#include "collator/data/dataset.h"
#include "harness/launch/launch.h"
#include "harness/measure/digest.h"
#include "schemas/campaign/campaign.h"
#include "schemas/record/prediction.h"

#define PREDICTOR_TIMEOUT_SECONDS 1800

struct predictor {
    struct launch_setting setting;
    struct digests digests;
    char *scratch; /* a folder for its answers */
    struct arena *arena;
};

/* `site` may be NULL. Predictions are allocated in `arena`. Call predictor_close() even if this
 * fails. */
bool predictor_open(struct predictor *predictor, const struct campaign *campaign,
                    const struct site *site, struct arena *arena, struct error *error);
void predictor_close(struct predictor *predictor);

bool predictor_ask(struct predictor *predictor, const struct campaign_cell *cell,
                   const struct campaign_arm *arm, struct prediction *prediction,
                   struct error *error);

/* Runs a stored prediction's command again. An input that has changed is replaced by its copy in
 * the run folder `folder`, an absolute path. A predictor whose fingerprint has changed is refused,
 * as incomplete, unless `allow_drift`. */
bool predictor_replay(struct predictor *predictor, const struct prediction *stored,
                      const char *folder, bool allow_drift, struct prediction *again,
                      struct error *error);

/* earlier.c: predicts time and memory from the records of an earlier run. */

/* `path` is a run folder, or a database, which gives its latest complete run of this campaign. */
struct dataset *earlier_load(const char *path, const struct campaign *campaign,
                             struct error *error);

/* Leaves the prediction without metrics unless the run has this arm, and a cell of this name with
 * the same shape and variables.  */
void earlier_predict(const struct dataset *data, const struct dataset *outline, size_t cell,
                     size_t arm, struct prediction *prediction, struct arena *arena);

#endif
