/* Extrapolates the pilots' counts to milder limits.
 *
 * A pilot's position is log(max_weight) or -log(min_coeff). Against position, the logarithm of a
 * count is nearly a line, which bends down as the circuit runs out of new terms. The fade is the
 * share of the slope that is lost over one unit of position. The likely curve is a parabola that
 * turns into a line shortly before its top. The high end of the range does not bend. */
#include "engine/perfmodel/pilot_series.h"

#include <math.h>

/* Keeps the counts finite at any distance. */
#define MOST_LOG_GROWTH 100.0

struct growth_curve {
    double slope; /* at the last pilot */
    double bend;  /* the slope that is lost over one unit of position */
    double least; /* the slope at which the bend ends */
};

/* How a group of counts grows. */
struct count_trend {
    double fade;
    double least_high_slope;
};

static double position_of(const struct pilot_series *series, struct truncation limits)
{
    return series->by_weight ? log(limits.max_weight) : -log(limits.min_coeff);
}

/* Here and below, pilots are numbered by `back`: 0 is the last, 1 the one before, and so on. */
static double position_at(const struct pilot_series *series, size_t back)
{
    return position_of(series, (pilot_series_last(series) - back)->spec.limits);
}

static double count_at(const struct pilot_series *series, enum count kind, size_t back)
{
    return (pilot_series_last(series) - back)->work.counts[kind];
}

static double slope_between(const struct pilot_series *series, enum count kind, size_t from,
                            size_t to)
{
    double ratio = fmax(count_at(series, kind, to), 1) / fmax(count_at(series, kind, from), 1);
    return fmax(log(ratio) / (position_at(series, to) - position_at(series, from)), 0);
}

/* The bend of the offers between the interval that ends at pilot `back` and the last interval. */
static double bend_since(const struct pilot_series *series, size_t back)
{
    double earlier = (position_at(series, back + 1) + position_at(series, back)) / 2;
    double latest = (position_at(series, 1) + position_at(series, 0)) / 2;
    return (slope_between(series, COUNT_OFFERS, back + 1, back) -
            slope_between(series, COUNT_OFFERS, 1, 0)) /
           (latest - earlier);
}

/* Estimates the fade: how fast the slope of growth falls as the limits loosen. It is taken from the
 * number of offers, which is a sum over all gates and so the smoothest count. A few pilots show it
 * only roughly, so a series in min_coeff adds two signs of slowing growth: the share of terms near
 * max_weight, and the rise in the share of new terms that max_weight refuses. */
static double find_fade(const struct pilot_series *series)
{
    const struct coefficients *coef = series->coef;
    double slope = slope_between(series, COUNT_OFFERS, 1, 0);
    if (slope == 0)
        return 0;
    double last_two = fmax(bend_since(series, series->usable_count > 3 ? 2 : 1), 0) / slope;
    if (series->by_weight)
        return coef->weight_fade_slope * slope + coef->weight_fade_last_two * last_two;
    const struct pilot *last = pilot_series_last(series);
    double refusal_slope =
        (last->refusals - last[-1].refusals) / (position_at(series, 0) - position_at(series, 1));
    return fmax(coef->fade_crowding * last->crowding + coef->fade_refusals * refusal_slope +
                    coef->fade_last * bend_since(series, 1) / slope +
                    coef->fade_last_two * last_two,
                0);
}

/* The larger slope of the last one or two intervals, but at least half the slope over all pilots.
 * If a circuit's coefficients take few distinct sizes, an interval between two sizes shows no
 * growth although growth resumes later. */
static double steepest_slope(const struct pilot_series *series, enum count kind)
{
    return fmax(fmax(slope_between(series, kind, 1, 0), slope_between(series, kind, 2, 0)),
                slope_between(series, kind, series->usable_count - 1, 0) / 2);
}

static double growth_along(struct growth_curve curve, double distance)
{
    double bent =
        curve.bend > 0 ? fmin(distance, (curve.slope - curve.least) / curve.bend) : distance;
    double growth = bent * (curve.slope - curve.bend * bent / 2) + (distance - bent) * curve.least;
    return exp(fmin(growth, MOST_LOG_GROWTH));
}

static void extend_count(const struct pilot_series *series, enum count kind, double distance,
                         struct count_trend trend, struct workload *workloads)
{
    const struct coefficients *coef = series->coef;
    /* Single intervals are uneven, so the slope is a mean over two, faded up to the last pilot. */
    double mean = (slope_between(series, kind, 1, 0) + slope_between(series, kind, 2, 0)) / 2;
    double lag = (2 * position_at(series, 0) - position_at(series, 1) - position_at(series, 2)) / 4;
    double slope = mean * exp(-trend.fade * lag);
    double steepest = fmax(steepest_slope(series, kind), trend.least_high_slope);
    double range = series->by_weight ? coef->weight_slope_range : coef->slope_range;
    const struct growth_curve curves[BOUND_COUNT] = {
        [BOUND_LOW] = {slope * (1 - range), 3 * mean * trend.fade, 0},
        [BOUND_LIKELY] = {slope, mean * trend.fade, slope * coef->lasting_slope},
        [BOUND_HIGH] = {steepest * (1 + range), 0, 0},
    };
    for (size_t i = 0; i < BOUND_COUNT; i++)
        workloads[i].counts[kind] = count_at(series, kind, 0) * growth_along(curves[i], distance);
}

/* Sites, steps and layers rise in jumps, as the operator reaches another ring of sites. Each ring
 * shrinks a term by a similar factor, so in a ladder of min_coeff the sites grow linearly. */
static void adjust_bounded_count(const struct pilot_series *series, enum count kind,
                                 double distance, struct workload *workloads)
{
    double reached = count_at(series, kind, 0);
    double *likely = &workloads[BOUND_LIKELY].counts[kind];
    double *high = &workloads[BOUND_HIGH].counts[kind];
    if (!series->by_weight && (kind == COUNT_SITES || kind == COUNT_PEAK_SITES)) {
        size_t first = series->usable_count - 1;
        double rate = (reached - count_at(series, kind, first)) /
                      (position_at(series, 0) - position_at(series, first));
        *likely = round(reached + series->coef->site_rate * fmax(rate, 0) * distance);
    }
    *high = fmax(*high, *likely) * series->coef->bounded_range;
    workloads[BOUND_LOW].counts[kind] = reached;
}

/* Rounds the counts, and caps them at what the circuit allows. */
static void cap_counts(const struct pilot_series *series, double *counts)
{
    for (enum count kind = 0; kind < COUNT_KINDS; kind++)
        counts[kind] = round(counts[kind]);
    counts[COUNT_SITES] = fmin(counts[COUNT_SITES], series->problem->sites);
    counts[COUNT_PEAK_SITES] = fmin(counts[COUNT_PEAK_SITES], series->problem->sites);
    counts[COUNT_STEPS] = fmin(counts[COUNT_STEPS], (double)series->problem->gate_count);
    counts[COUNT_ROTATIONS] = fmin(counts[COUNT_ROTATIONS], series->rotations);
    counts[COUNT_LAYERS] = fmin(counts[COUNT_LAYERS], counts[COUNT_ROTATIONS]);
    /* There are only 4^sites terms, and the other counts stop growing with the rows. */
    double room = pow(4, counts[COUNT_SITES]) / fmax(counts[COUNT_MOST_ROWS], 1);
    for (enum count kind = 0; room < 1 && kind < COUNT_SITES; kind++)
        counts[kind] = fmax(round(counts[kind] * room), count_at(series, kind, 0));
    counts[COUNT_TERMS] = fmin(counts[COUNT_TERMS], counts[COUNT_MOST_ROWS]);
}

void pilot_series_extrapolate(const struct pilot_series *series, struct truncation limits,
                              struct workload *workloads)
{
    const struct coefficients *coef = series->coef;
    double distance = position_of(series, limits) - position_at(series, 0);
    double interval = series->by_weight ? position_at(series, 0) - position_at(series, 1) : M_LN2;
    struct count_trend open = {find_fade(series),
                               coef->catch_up * steepest_slope(series, COUNT_OFFERS)};
    struct count_trend bounded = {open.fade + coef->fade_bounded / interval, 0};
    for (enum count kind = 0; kind < COUNT_KINDS; kind++) {
        extend_count(series, kind, distance, kind < COUNT_SITES ? open : bounded, workloads);
        if (kind >= COUNT_SITES)
            adjust_bounded_count(series, kind, distance, workloads);
    }
    const struct workload *last = &pilot_series_last(series)->work;
    for (struct workload *work = workloads; work < workloads + BOUND_COUNT; work++) {
        double *counts = work->counts;
        cap_counts(series, counts);
        double steps = counts[COUNT_STEPS] / last->counts[COUNT_STEPS];
        double layers = counts[COUNT_LAYERS] / fmax(last->counts[COUNT_LAYERS], 1);
        work->rows = profile_stretch(&last->rows, steps, counts[COUNT_ROW_STEPS]);
        work->offers = profile_stretch(&last->offers, steps, counts[COUNT_OFFERS]);
        work->endpoints = profile_stretch(&last->endpoints, layers, counts[COUNT_ENDPOINTS]);
    }
}
