/* What a campaign will take, known before any of it runs: from its predictor, or from the records
 * of an earlier run. */
#ifndef EVENARM_HARNESS_PREDICT_PREDICT_H
#define EVENARM_HARNESS_PREDICT_PREDICT_H

#include "harness/predict/resources.h"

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

#endif
