/* Asks a campaign's predictor command about one arm in one cell, and asks it again later. */
#ifndef EVENARM_HARNESS_PREDICT_PREDICTOR_H
#define EVENARM_HARNESS_PREDICT_PREDICTOR_H

#include "collator/data/dataset.h"
#include "harness/launch/launch.h"
#include "harness/measure/digest.h"
#include "schemas/campaign/campaign.h"
#include "schemas/record/prediction.h"

#define PREDICTOR_TIMEOUT_SECONDS 1800
#define PREDICTOR_MAX_KEPT_BYTES ((size_t)64 << 20) /* a larger input is only hashed */

struct predictor {
    struct launch_setting setting;
    struct digests digests;
    char *scratch; /* a folder for its answers */
    struct arena *arena;
};

/* `site` may be NULL. Whatever it makes lives in `arena`. Close it even if this fails. */
bool predictor_open(struct predictor *predictor, const struct campaign *campaign,
                    const struct site *site, struct arena *arena, struct error *error);
void predictor_close(struct predictor *predictor);

bool predictor_ask(struct predictor *predictor, const struct campaign_cell *cell,
                   const struct campaign_arm *arm, struct prediction *prediction,
                   struct error *error);

/* Copies the prediction's inputs into the run folder. */
bool predictor_keep_inputs(const struct prediction *prediction, const char *folder,
                           struct error *error);

/* Puts the stored question again, with the inputs that `folder`, an absolute path, has kept. An
 * estimator whose fingerprint has changed is refused, as incomplete, unless `allow_drift`. */
bool predictor_replay(struct predictor *predictor, const struct prediction *stored,
                      const char *folder, bool allow_drift, struct prediction *again,
                      struct error *error);

/* earlier.c: predicts time and memory from the records of an earlier run. */

/* `path` is a run folder, or a database, which gives its latest complete run of this campaign. */
struct dataset *earlier_load(const char *path, const struct campaign *campaign,
                             struct error *error);

/* Leaves the prediction without metrics unless the run has this arm, and a cell of this name with
 * the same shape and variables. False when memory is short. */
bool earlier_predict(const struct dataset *data, const struct dataset *outline, size_t cell,
                     size_t arm, struct prediction *prediction, struct arena *arena);

#endif
