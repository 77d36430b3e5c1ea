/* What `run` and `submit` do with predictions before anything starts. */
#ifndef EVENARM_HARNESS_CLI_FORESIGHT_H
#define EVENARM_HARNESS_CLI_FORESIGHT_H

#include "harness/forecast/forecast.h"

#include <argp.h>

/* An argp child with --predict-from and --ignore-predictions. Its input is a struct
 * forecast_options. */
extern const struct argp foresight_argp;

/* Makes the forecast, refuses a cell that cannot fit, and fills in what jobs ask for. A campaign
 * with nothing to go by leaves `*forecast` NULL. */
bool foresight_prepare(struct campaign *campaign, const struct forecast_options *options,
                       struct forecast **forecast, struct error *error);

#endif
