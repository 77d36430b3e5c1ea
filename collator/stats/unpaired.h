/* Two independent samples: the Mann-Whitney test, and the Hodges-Lehmann ratio that inverts it.
 * Both are exact while the smaller sample times the total is at most UNPAIRED_EXACT_WORK (25
 * against 25), and use the normal approximation with a continuity correction beyond. */
#ifndef EVENARM_COLLATOR_STATS_UNPAIRED_H
#define EVENARM_COLLATOR_STATS_UNPAIRED_H

#include "collator/stats/sign.h"

#include <stdbool.h>

#define UNPAIRED_EXACT_WORK 1250

/* Ascending, finite and not empty. */
struct sample {
    const double *values;
    size_t count;
};

/* Tied values share their mean rank. */
struct rank_test {
    double p;      /* two-sided */
    int direction; /* -1 if the arm tends to lie below the baseline, 1 if above, else 0 */
};

struct rank_test unpaired_test(struct sample baseline, struct sample arm);

/* The least p that samples of these sizes can give. */
double unpaired_least_p(size_t baseline_count, size_t arm_count);

/* The median of arm[j] / baseline[i] over all i and j, with its interval, in time linear in the
 * samples. The baseline must be positive and the arm not negative. False when memory is short. */
struct interval unpaired_ratio(struct sample baseline, struct sample arm, double alpha);

#endif
