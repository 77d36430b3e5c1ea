/* What `plan` found, for programs and for people. */
#ifndef EVENARM_ENGINE_CLI_PLAN_REPORT_H
#define EVENARM_ENGINE_CLI_PLAN_REPORT_H

#include "engine/perfmodel/estimate.h"
#include "engine/perfmodel/search.h"

struct plan_report {
    const struct speeds *speeds;
    struct network measured; /* the part of the speeds' network that was not assumed */
    struct geometry geometry;
    struct estimate estimate;
    const struct search_result *search_result; /* or NULL */
};

/* Adds the settings, the metrics, their "ranges", the "exact" ones and the "plan" to a result. */
bool plan_report_add(const struct plan_report *report, json_t *result, struct error *error);

/* On standard output. */
void plan_report_print(const struct plan_report *report);

#endif
