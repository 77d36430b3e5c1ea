/* What `run` and `submit` do with predictions before anything starts. */
#ifndef EVENARM_HARNESS_CLI_PREDICT_OPTIONS_H
#define EVENARM_HARNESS_CLI_PREDICT_OPTIONS_H

#include "harness/predict/predict.h"

#include <argp.h>

/* An argp child with --predict-from and --ignore-predictions. Its input is a struct
 * predict_options. */
extern const struct argp predict_options_argp;

/* Makes the forecast, refuses a cell that cannot fit, and fills in what jobs ask for. A campaign
 * with nothing to go by leaves `*forecast` NULL. */
bool predict_options_prepare(struct campaign *campaign, const struct predict_options *options,
                             struct campaign_prediction **predicted, struct error *error);

#endif
