/* Carries a count from the last rungs of a ladder on to the real limits. Pure.
 *
 * Against the logarithm of a limit, the logarithm of a count is nearly a line, which bends down as
 * the circuit runs out of terms to make. So the fit is a parabola that may only bend down, and that
 * ends at its top. The high end of the range does not bend at all. */
#ifndef EVENARM_ENGINE_PLAN_GROWTH_H
#define EVENARM_ENGINE_PLAN_GROWTH_H

#include <stddef.h>

enum outlook {
    OUTLOOK_LOW,
    OUTLOOK_LIKELY,
    OUTLOOK_HIGH,
    OUTLOOK_COUNT,
};

struct growth_point {
    double position; /* the logarithm of the limit, rising towards the target */
    double count;
};

/* Both take at least three points. */

/* The share of the slope that is lost over a unit of position. */
double growth_fade(const struct growth_point *points, size_t count);

/* Fills `counts`, one for each outlook; none is below the last point's. */
void growth_extend(const struct growth_point *points, size_t count, double target, double fade,
                   double *counts);

#endif
