/* What a campaign sets out to compare, known before anything is measured. */
#ifndef EVENARM_COLLATOR_COMPARE_FAMILY_H
#define EVENARM_COLLATOR_COMPARE_FAMILY_H

#include "collator/compare/compare.h"
#include "collator/stats/sign.h"

/* Comparisons are corrected together with the others of their metric's unit. */
#define FAMILY_COUNT 3
const char *family_name(enum unit unit); /* such as "time comparisons" */

/* The metrics of `compare`, then those that only `exact` names. NULL past the last. */
const char *family_metric(const struct campaign *campaign, size_t index);

enum comparison_test family_test(const struct campaign *campaign, const char *metric);

/* Every tested comparison of that unit, over all cells and arms. */
size_t family_size(const struct campaign *campaign, enum unit unit);

/* The raw p that resolves a comparison whatever the rest of its family show. */
double family_alpha(const struct campaign *campaign, enum unit unit);

enum sign_rule test_rule(enum comparison_test test);
size_t test_reps_per_pair(enum comparison_test test);

/* The fewest reps that can give a p below `alpha`. */
size_t test_reps_needed(enum comparison_test test, double alpha);

#endif
