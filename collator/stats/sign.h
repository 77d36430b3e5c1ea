/* The sign test and the interval of a median that goes with it. Both count how many values fall
 * on each side of a point, so neither assumes anything about the shape of the noise. */
#ifndef EVENARM_COLLATOR_STATS_SIGN_H
#define EVENARM_COLLATOR_STATS_SIGN_H

#include <stddef.h>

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

/* NaN where there is nothing to say. */
struct interval {
    double estimate;
    double low;
    double high;
    double coverage; /* at least 1 - alpha */
};

/* Sorts `values`, which hold no NaN, and gives their median with its interval. */
struct interval sign_interval(enum sign_rule rule, double *values, size_t count, double alpha);

#endif
