/* A forecast as a table and as JSON. */
#ifndef EVENARM_HARNESS_FORECAST_SUMMARY_H
#define EVENARM_HARNESS_FORECAST_SUMMARY_H

#include "collator/table/table.h"
#include "harness/forecast/forecast.h"

#define PLAN_SCHEMA "evenarm.plan/1"

void forecast_fill_table(const struct forecast *forecast, struct table *table);

/* An evenarm.plan/1, or NULL when memory is short. */
json_t *forecast_to_json(const struct forecast *forecast);

#endif
