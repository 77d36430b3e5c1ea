/* Statistical tests and intervals, as pure functions. docs/statistics.md gives the method. */
#ifndef EVENARM_COLLATOR_STATS_STATS_H
#define EVENARM_COLLATOR_STATS_STATS_H

#include <stdbool.h>
#include <stddef.h>

/* The sign test and the interval of a median that goes with it. Both count how many values fall
 * on each side of a point, so neither assumes anything about the shape of the noise. */

enum sign_rule {
    SIGN_FIXED,   /* the number of pairs was chosen beforehand */
    SIGN_ANYTIME, /* valid however often the data were looked at before the run stopped */
};

/* The two-sided p of `lower` against `higher`; ties carry no direction and are left out. It is 1
 * when both are 0, and never less than DBL_MIN. The fixed rule is exact up to 53 pairs, and beyond
 * that good to nine figures. */
double sign_p(enum sign_rule rule, size_t lower, size_t higher);

/* The fewest pairs that give a p below `alpha` when they all agree. */
size_t sign_pairs_needed(enum sign_rule rule, double alpha);

/* The greatest k for which the k-th smallest and the k-th largest of `count` values enclose their
 * true median with a probability above 1 - alpha; 0 if there are too few. */
size_t sign_interval_rank(enum sign_rule rule, size_t count, double alpha);

/* An estimate with its confidence interval. Undefined members are NaN. */
struct interval {
    double estimate;
    double low;
    double high;
    double coverage; /* at least 1 - alpha */
};

/* Sorts `values`, which hold no NaN, and gives their median with its interval. */
struct interval sign_interval(enum sign_rule rule, double *values, size_t count, double alpha);

/* Two independent samples: the Mann-Whitney test, and the Hodges-Lehmann ratio that inverts it.
 * Both are exact while the smaller sample times the total is at most UNPAIRED_EXACT_WORK (25
 * against 25), and use the normal approximation with a continuity correction beyond. */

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
 * samples. The baseline must be positive and the arm not negative. */
struct interval unpaired_ratio(struct sample baseline, struct sample arm, double alpha);

/* Holm's step-down correction. Rejecting where the adjusted p is below alpha makes any false claim
 * in the family with a probability of at most alpha, however its tests depend on one another. */

/* Replaces each p with its adjusted value. NaN stands for a test that was planned and could not be
 * made: it stays NaN and counts in the size of the family. */
void holm_adjust(double *p, size_t count);

#endif
