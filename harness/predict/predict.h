/* Predicts the time and memory of a campaign before it runs, from its predictor command or from the
 * records of an earlier run. Functions that fail fill `error`. */
#ifndef EVENARM_HARNESS_PREDICT_PREDICT_H
#define EVENARM_HARNESS_PREDICT_PREDICT_H

#include "collator/table/table.h"
#include "harness/predict/resources.h"

#include <jansson.h>
#include <stdio.h>

struct predict_options {
    const struct site *site; /* may be NULL */
    bool queued;             /* the cells will be jobs at the site, rather than run here */
    /* A run that is being resumed keeps the predictions that it has stored. May be NULL. */
    const char *folder;
    const char *earlier; /* a run folder or database, preferred to the predictor; may be NULL */
    bool advisory;       /* a predictor's failure and a cell that cannot fit are only warnings */
    FILE *messages;
};

struct campaign_prediction {
    const struct campaign *campaign;
    struct predict_options options;
    struct predictions predictions; /* those that have any metric */
    struct cell_resources *cells;
    bool stored; /* the run folder already has predictions or records */
};

/* Runs the predictor, if there is one. `campaign` must outlive the result. Free it with
 * predict_destroy(). */
struct campaign_prediction *predict_create(const struct campaign *campaign,
                                           const struct predict_options *options,
                                           struct error *error);
void predict_destroy(struct campaign_prediction *predicted);

/* Fails, as incomplete, for the first cell that cannot fit, and warns of those that may not. */
bool predict_admit(const struct campaign_prediction *predicted, struct error *error);

/* Sets the time and memory that each cell asks of Slurm. `campaign` is the one given to
 * predict_create(). */
void predict_fill_requests(const struct campaign_prediction *predicted, struct campaign *campaign);

/* The predictions to write into the run folder. NULL if there are none, or if the folder already
 * has predictions or records: a prediction must precede its measurement. `predicted` may be NULL.
 */
const struct predictions *predict_to_store(const struct campaign_prediction *predicted);

/* summary.c: a campaign_prediction as a table and as JSON. */

#define PLAN_SCHEMA "evenarm.plan/1"

void predict_fill_table(const struct campaign_prediction *predicted, struct table *table);

/* A new evenarm.plan/1 document. */
json_t *predict_to_json(const struct campaign_prediction *predicted);

/* replay.c: runs the predictor again for the predictions that a run showed to be wrong, to study a
 * miss or to check a fix. */

#define REPLAY_SCHEMA "evenarm.replay/1"

struct replay_options {
    const char *folder;
    bool all; /* also replay the predictions that held */
    bool allow_drift;
};

struct replay_result {
    struct table table;
    json_t *document; /* an evenarm.replay/1 */
    size_t misses;    /* predictions that still miss */
};

/* Writes nothing into the run. Call replay_release() whether or not it fails. */
bool replay_run(const struct replay_options *options, struct replay_result *replay,
                struct error *error);
void replay_release(struct replay_result *replay);

#endif
