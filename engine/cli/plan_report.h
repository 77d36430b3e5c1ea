/* Writes the predictions of `plan` as JSON and as text. A report owns none of its pointers. */
#ifndef EVENARM_ENGINE_CLI_PLAN_REPORT_H
#define EVENARM_ENGINE_CLI_PLAN_REPORT_H

#include "engine/perfmodel/search.h"

struct plan_report {
    const struct speeds *speeds;
    struct network measured; /* the site's figures; 0 where it has none */
    struct geometry geometry;
    struct estimate estimate;
    const struct search_result *search; /* NULL without --choose */
};

/* Adds the settings, the metrics, their "ranges", the "exact" ones and the "plan" to a result. */
void plan_report_add(const struct plan_report *report, json_t *result);

/* Prints on standard output. */
void plan_report_print(const struct plan_report *report);

#endif
