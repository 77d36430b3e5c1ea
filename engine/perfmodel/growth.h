/* Carries a count from the last rungs of a ladder on to the real limits. Pure.
 *
 * Against the logarithm of a limit, the logarithm of a count is nearly a line, which bends down as
 * the circuit runs out of terms to make. So the fit is a parabola that may only bend down, and that
 * goes on straight from shortly before its top. The high end of the range does not bend at all. */
#ifndef EVENARM_ENGINE_PERFMODEL_GROWTH_H
#define EVENARM_ENGINE_PERFMODEL_GROWTH_H

#include <stddef.h>

enum bound {
    BOUND_LOW,
    BOUND_LIKELY,
    BOUND_HIGH,
    BOUND_COUNT,
};

struct growth_point {
    double position; /* the logarithm of the limit, rising towards the target */
    double count;
};

/* What other counts, and the kind of ladder, say of this one. */
struct growth_trend {
    double fade;        /* the share of the slope that is lost over a unit of position */
    double least_slope; /* of the high end */
    double doubt;       /* the share by which the slope may be off */
};

/* A few points show the bend only roughly, so a part of theirs is added to the usual one. */
struct fade_weights {
    double anyway;
    double an_e_fold; /* of the count */
    double lately;    /* of what the slope lost in the last step */
    double longer;    /* and in the last two */
};

/* These take at least three points. */

double growth_fade(const struct growth_point *points, size_t count, struct fade_weights weights);

/* The highest slope that the points bear out. */
double growth_steepest(const struct growth_point *points, size_t count);

/* Fills `counts`, one for each outlook; none is below the last point's. */
void growth_extend(const struct growth_point *points, size_t count, double target,
                   struct growth_trend trend, double *counts);

#endif
