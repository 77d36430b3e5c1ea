/* A forecast as a table and as JSON. */
#ifndef EVENARM_HARNESS_PREDICT_SUMMARY_H
#define EVENARM_HARNESS_PREDICT_SUMMARY_H

#include "collator/table/table.h"
#include "harness/predict/predict.h"

#define PLAN_SCHEMA "evenarm.plan/1"

void predict_fill_table(const struct campaign_prediction *predicted, struct table *table);

/* An evenarm.plan/1, or NULL when memory is short. */
json_t *predict_to_json(const struct campaign_prediction *predicted);

#endif
