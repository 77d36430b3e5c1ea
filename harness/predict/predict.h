/* What a campaign will take, known before any of it runs: from its predictor, or from the records
 * of an earlier run. */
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
    const char *earlier; /* a run folder or a database to go by first; may be NULL */
    bool advisory;       /* a predictor's failure and a cell that cannot fit are only warnings */
    FILE *messages;
};

struct campaign_prediction {
    const struct campaign *campaign;
    struct predict_options options;
    struct predictions predictions; /* those that have any metric */
    struct cell_resources *cells;
    bool stored;
};

/* Runs the predictor, if there is one. `campaign` must outlive the forecast. */
struct campaign_prediction *predict_create(const struct campaign *campaign,
                                           const struct predict_options *options,
                                           struct error *error);
void predict_destroy(struct campaign_prediction *predicted);

/* Fails, as incomplete, for the first cell that cannot fit, and warns of those that may not. */
bool predict_admit(const struct campaign_prediction *predicted, struct error *error);

/* Fills in the time and the memory that the jobs of `campaign`, the forecast's own, ask for. */
void predict_fill_requests(const struct campaign_prediction *predicted, struct campaign *campaign);

/* Writes the predictions and their inputs into a run folder, unless it has records already: what
 * comes after the measurement is no prediction. `forecast` may be NULL. */
bool predict_store(const struct campaign_prediction *predicted, const char *folder,
                   struct error *error);

/* summary.c: a campaign_prediction as a table and as JSON. */

#define PLAN_SCHEMA "evenarm.plan/1"

void predict_fill_table(const struct campaign_prediction *predicted, struct table *table);

/* An evenarm.plan/1, or NULL when memory is short. */
json_t *predict_to_json(const struct campaign_prediction *predicted);

/* replay.c: runs the predictor again for the predictions that a run showed to be wrong, to study a
 * miss or to check a fix. */

#define REPLAY_SCHEMA "evenarm.replay/1"

struct replay_options {
    const char *folder;
    bool all; /* those that held too */
    bool allow_drift;
};

struct replay {
    struct table table;
    json_t *document; /* an evenarm.replay/1 */
    size_t misses;    /* that remain */
};

/* Writes nothing into the run. Call replay_release() whether or not it fails. */
bool replay_run(const struct replay_options *options, struct replay *replay, struct error *error);
void replay_release(struct replay *replay);

#endif
