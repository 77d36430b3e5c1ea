/* Predicts the time and memory of a campaign before it runs, from its predictor command or from the
 * records of an earlier run. Functions that fail fill `error`. */
#ifndef EVENARM_HARNESS_PREDICT_PREDICT_H
#define EVENARM_HARNESS_PREDICT_PREDICT_H

#include "collator/table/table.h"
#include "schemas/campaign/campaign.h"
#include "schemas/record/prediction.h"
#include "schemas/site/site.h"

#include <jansson.h>
#include <stdio.h>

/* resources.c: computes a cell's nodes, time and memory from the predictions for its arms, and
 * compares them with the limits of the site or machine. Does no I/O. */

/* A predicted range. All three are NaN if any arm lacks the prediction. */
struct predicted_range {
    double low;
    double likely;
    double high;
};

struct cell_resources {
    int nodes;
    int64_t launches;                  /* warm-up included; under `reps: auto`, at most */
    struct predicted_range seconds;    /* of all launches together */
    struct predicted_range rep;        /* seconds of one rep */
    struct predicted_range launch;     /* seconds of the slowest arm */
    struct predicted_range node_bytes; /* on the fullest node */
    double requested_node_bytes;       /* without a prediction; 0 or less if it is no number */
    double most_node_bytes;            /* this and `most_seconds` are limits; 0 for none */
    double most_seconds;
};

/* Where the cells will run: at `site`, or else on a machine with `node_bytes`. */
struct predict_target {
    const struct site *site;
    double node_bytes;
    int nodes;   /* of the current allocation, or 1; ignored if `queued` */
    bool queued; /* each cell becomes a job, with the site's limits */
};

/* `arms` has one prediction for each. A cell whose shape the site cannot hold is bad input. */
bool resources_of_cell(const struct campaign *campaign, const struct campaign_cell *cell,
                       const struct prediction *arms, const struct predict_target *target,
                       struct cell_resources *resources, struct error *error);

enum fit {
    FIT_UNKNOWN,
    FIT_SURE,
    FIT_DOUBTFUL, /* the limit is inside the range */
    FIT_NEVER,
};

/* For FIT_DOUBTFUL and FIT_NEVER, appends the need and the limit to `why`. */
enum fit resources_fit(const struct cell_resources *resources, const struct campaign_cell *cell,
                       struct buffer *why);

/* Sets the cell's requested time and memory from the prediction, unless the campaign sets them. */
void resources_fill_request(const struct cell_resources *resources, const struct site *site,
                            struct campaign_cell *cell);

/* predict.c: the predictions for a whole campaign. */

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

/* Runs the predictor, if there is one. `campaign` must outlive `predicted`. Start from `{0}`, which
 * stands for no predictions, and release it even on failure. */
bool predict_make(struct campaign_prediction *predicted, const struct campaign *campaign,
                  const struct predict_options *options, struct error *error);
void predict_release(struct campaign_prediction *predicted);

/* Fails, as incomplete, for the first cell that cannot fit, and warns of those that may not. */
bool predict_admit(const struct campaign_prediction *predicted, struct error *error);

/* Sets the time and memory that each cell asks of Slurm. `campaign` is the one given to
 * predict_make(). */
void predict_fill_requests(const struct campaign_prediction *predicted, struct campaign *campaign);

/* The predictions to write into the run folder. NULL if there are none, or if the folder already
 * has predictions or records: a prediction must precede its measurement. */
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
