/* What `ab`, `run` and `submit` do once they have a campaign: predict, measure and report. */
#ifndef EVENARM_HARNESS_CLI_MEASURE_H
#define EVENARM_HARNESS_CLI_MEASURE_H

#include "harness/cli/output.h"
#include "harness/predict/predict.h"
#include "harness/run/run.h"

struct measure_request {
    struct run_options run;
    bool dry_run;
    bool resumable; /* the folder will be kept */
    const char *database;
    const char *warning; /* for the report; may be NULL */
    struct output_options output;
};

/* --out, --db and --dry-run, which fill a struct measure_request. */
extern const struct option_row measure_option_rows[];

/* Measures, collates and prints, errors included. Returns the exit status. */
enum status measure_and_report(const struct measure_request *request, struct run_outcome *outcome);

/* measure_and_report() in the folder of --out, or else in a temporary one. */
enum status measure_anywhere(struct measure_request *request);

/* --predict-from and --ignore-predictions, which fill a struct predict_options. */
extern const struct option_row measure_predict_rows[];

/* Predicts, refuses a cell that cannot fit, and sets what jobs ask of Slurm. Without a predictor or
 * an earlier run, `predicted` stays `{0}`. Call predict_release() even on failure. */
bool measure_predict(struct campaign *campaign, const struct predict_options *options,
                     struct campaign_prediction *predicted, struct error *error);

#endif
