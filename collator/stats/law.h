/* Laws in P of a few terms, such as "268435456/P + 64 P", fitted to the rungs of a ladder.
 *
 * Each candidate is fitted without the top rung, and judged on all rungs. A law is given only if it
 * meets them exactly, or meets them closely and no law of another growth does about as well. */
#ifndef EVENARM_COLLATOR_STATS_LAW_H
#define EVENARM_COLLATOR_STATS_LAW_H

#include "schemas/util/buffer.h"

#include <stddef.h>

enum {
    LAW_MOST_TERMS = 3,
    LAW_LEAST_RUNGS = 3,
    LAW_MOST_STEP = 100000000, /* that a prediction may be asked for */
};

struct law_rungs {
    const double *steps; /* ascending, from 1 or more */
    const double *values;
    size_t count;
    bool in_bytes; /* then a miss of a few may be rounding, and is no sign of a second term */
};

struct law {
    int term_count;             /* 0 if no law fits */
    int shapes[LAW_MOST_TERMS]; /* the one that grows fastest is last */
    double coefficients[LAW_MOST_TERMS];
    double error; /* the largest miss, as a fraction of the value; 0 for an exact law */
    double top;   /* the step of the top rung */
};

struct law_prediction {
    double value;
    double low;
    double high;
};

/* Negative values, and fewer than LAW_LEAST_RUNGS rungs, give no law. */
struct law law_fit(struct law_rungs rungs);

/* For bytes that follow a/P + b + c P but for rounding, with c P too small for law_fit() to be sure
 * of it: c. Otherwise 0. */
double law_hidden_slope(struct law_rungs rungs);

/* The range is the law's error, once more for each doubling beyond the top rung. So an exact law
 * has none. All three are NaN without a law. */
struct law_prediction law_predict(const struct law *law, double step);

/* The term that grows fastest: "1/P", "1", "log P", "P^2" and so on. NULL without a law. */
const char *law_growth(const struct law *law);

/* -1, 0 or 1 as that term falls, is constant or rises. */
int law_direction(const struct law *law);

/* Appends "64 P - 64", "about 1.2e+06/P" or "no law". */
void law_put(struct buffer *out, const struct law *law);

#endif
