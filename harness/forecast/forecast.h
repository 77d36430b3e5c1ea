/* What a campaign will take, known before any of it runs: from its predictor, or from the records
 * of an earlier run. */
#ifndef EVENARM_HARNESS_FORECAST_FORECAST_H
#define EVENARM_HARNESS_FORECAST_FORECAST_H

#include "harness/forecast/demand.h"

#include <stdio.h>

struct forecast_options {
    const struct site *site; /* may be NULL */
    bool queued;             /* the cells will be jobs at the site, rather than run here */
    /* A run that is being resumed keeps the predictions that it has stored. May be NULL. */
    const char *folder;
    const char *earlier; /* a run folder or a database to go by first; may be NULL */
    bool advisory;       /* a predictor's failure and a cell that cannot fit are only warnings */
    FILE *messages;
};

struct forecast {
    const struct campaign *campaign;
    struct forecast_options options;
    struct predictions predictions; /* those that have any metric */
    struct cell_demand *cells;
    bool stored;
};

/* Runs the predictor, if there is one. `campaign` must outlive the forecast. */
struct forecast *forecast_create(const struct campaign *campaign,
                                 const struct forecast_options *options, struct error *error);
void forecast_destroy(struct forecast *forecast);

/* Fails, as incomplete, for the first cell that cannot fit, and warns of those that may not. */
bool forecast_admit(const struct forecast *forecast, struct error *error);

/* Fills in the time and the memory that the jobs of `campaign`, the forecast's own, ask for. */
void forecast_fill_requests(const struct forecast *forecast, struct campaign *campaign);

/* Writes the predictions and their inputs into a run folder, unless it has records already: what
 * comes after the measurement is no prediction. `forecast` may be NULL. */
bool forecast_store(const struct forecast *forecast, const char *folder, struct error *error);

#endif
