#include "engine/perfmodel/growth.h"

#include <math.h>

/* The share of the slope that is likely to remain, since a circuit runs out of terms slowly. */
#define LASTING_SHARE 0.17

/* Counts stay finite, whatever is asked. */
#define MOST_FOLDS 100.0

struct curve {
    double slope; /* at the last point */
    double bend;  /* what the slope loses over a unit of position */
    double least; /* what it keeps */
};

static double slope_between(struct growth_point from, struct growth_point to)
{
    return fmax(log(fmax(to.count, 1) / fmax(from.count, 1)) / (to.position - from.position), 0);
}

/* Between the step that ends at `earlier` and the last, over a unit of position. */
static double slope_lost(const struct growth_point *earlier, const struct growth_point *last)
{
    double apart =
        (last->position + last[-1].position - earlier->position - earlier[-1].position) / 2;
    return (slope_between(earlier[-1], *earlier) - slope_between(last[-1], *last)) / apart;
}

double growth_fade(const struct growth_point *points, size_t count, struct fade_weights weights)
{
    const struct growth_point *last = &points[count - 1];
    double slope = slope_between(last[-1], *last);
    if (slope == 0)
        return 0;
    double lost = weights.lately * slope_lost(last - 1, last) +
                  weights.longer * fmax(slope_lost(count > 3 ? last - 2 : last - 1, last), 0);
    return fmax(weights.anyway + weights.an_e_fold * slope + lost / slope, 0);
}

/* The step before the last counts too: single steps go up and down, since a circuit of few angles
 * has coefficients of few sizes. */
static struct curve fit(const struct growth_point *last, double fade)
{
    double slope = (slope_between(last[-1], *last) + slope_between(last[-2], *last)) / 2;
    double behind = (2 * last->position - last[-1].position - last[-2].position) / 4;
    double now = slope * exp(-fade * behind);
    return (struct curve){now, slope * fade, now * LASTING_SHARE};
}

static double follow(struct curve curve, double distance)
{
    double bent =
        curve.bend > 0 ? fmin(distance, (curve.slope - curve.least) / curve.bend) : distance;
    double folds = bent * (curve.slope - curve.bend * bent / 2) + (distance - bent) * curve.least;
    return exp(fmin(folds, MOST_FOLDS));
}

/* A ladder that has gone flat may only be between two sizes of coefficient. */
double growth_steepest(const struct growth_point *points, size_t count)
{
    const struct growth_point *last = &points[count - 1];
    return fmax(fmax(slope_between(last[-1], *last), slope_between(last[-2], *last)),
                slope_between(points[0], *last) / 2);
}

void growth_extend(const struct growth_point *points, size_t count, double target,
                   struct growth_trend trend, double *counts)
{
    struct growth_point last = points[count - 1];
    double distance = target - last.position;
    struct curve likely = fit(&points[count - 1], trend.fade);
    struct curve low = {likely.slope * (1 - trend.doubt), 3 * likely.bend, 0};
    struct curve high = {
        fmax(growth_steepest(points, count), trend.least_slope) * (1 + trend.doubt), 0, 0};
    counts[BOUND_LOW] = last.count * follow(low, distance);
    counts[BOUND_LIKELY] = last.count * follow(likely, distance);
    counts[BOUND_HIGH] = last.count * follow(high, distance);
}
