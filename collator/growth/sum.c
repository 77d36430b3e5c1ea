/* The sum of a ladder's parts from its first rung to `at`, and whether that sum rises. */
#include "collator/growth/growth.h"

#include <math.h>

#define POINTS_PER_DOUBLING 16
#define MOST_POWER 3 /* that a part without a law is thought to grow with */
/* A few bytes vary with such things as the length of an argument. So where no law rises, the sum
 * must rise by this fraction to count. */
#define LAWLESS_ALLOWANCE 0.01
#define ROUNDING_ALLOWANCE 1e-11

static double interpolate(const struct growth *growth, const double *values, double step)
{
    size_t next = 1;
    while (growth->steps[next] < step)
        next++;
    double share =
        (step - growth->steps[next - 1]) / (growth->steps[next] - growth->steps[next - 1]);
    return values[next - 1] + share * (values[next] - values[next - 1]);
}

/* A part that rose in its last step may go on in a straight line or, if it rose throughout, as a
 * power of P. One that fell may go on falling, though no faster than 1/P. */
static struct growth_point lawless_at(const struct growth *growth, const struct growth_part *part,
                                      double step)
{
    size_t top = growth->rung_count - 1;
    const double *steps = growth->steps;
    const double *values = part->values;
    double value = step <= steps[top] ? interpolate(growth, values, step) : values[top];
    struct growth_point point = {step, value, value, value};
    if (step <= steps[top] || value <= 0)
        return point;
    double rise = value - values[top - 1];
    double power = log(value / values[top - 1]) / log(steps[top] / steps[top - 1]);
    if (rise < 0)
        point.low = value * pow(step / steps[top], fmax(power, -1));
    if (rise > 0)
        point.high = value + rise * (step - steps[top]) / (steps[top] - steps[top - 1]);
    if (rise > 0 && values[top - 1] > values[top - 2] && values[top - 2] > 0)
        point.high = fmax(point.high, value * pow(step / steps[top], fmin(power, MOST_POWER)));
    point.high = fmax(point.high, value + part->hidden_slope * (step - steps[top]));
    return point;
}

struct growth_point growth_part_at(const struct growth *growth, const struct growth_part *part,
                                   double step)
{
    if (!part->law.term_count)
        return lawless_at(growth, part, step);
    struct law_prediction predicted = law_predict(&part->law, step);
    return (struct growth_point){step, predicted.value, predicted.low, predicted.high};
}

static void place_points(const struct growth *growth, struct growth_sum *sum, struct arena *arena)
{
    double top = growth->steps[growth->rung_count - 1];
    size_t beyond = (size_t)ceil(POINTS_PER_DOUBLING * fmax(log2(growth->at / top), 0));
    sum->points = arena_alloc(arena, growth->rung_count + beyond + 1, sizeof *sum->points);
    for (size_t i = 0; i < growth->rung_count && growth->steps[i] < growth->at; i++)
        sum->points[sum->point_count++].step = growth->steps[i];
    for (size_t i = 1; i < beyond; i++) {
        double step = round(top * exp2((double)i / POINTS_PER_DOUBLING));
        if (step > sum->points[sum->point_count - 1].step && step < growth->at)
            sum->points[sum->point_count++].step = step;
    }
    sum->points[sum->point_count++].step = growth->at;
}

enum sum_curve {
    CURVE_LAWFUL,
    CURVE_VALUE,
    CURVE_LOW,
    CURVE_HIGH,
    CURVE_RISING,  /* the parts that rise */
    CURVE_AT_PEAK, /* the others, by their share that is live at the heap's peak */
    CURVE_LARGEST, /* the largest of the others */
    CURVE_COUNT,
};

/* The lowest point before the first rise by more than `allowance`, or NaN. */
static double find_turn(const struct growth_sum *sum, const double *curve, double allowance)
{
    size_t lowest = 0;
    for (size_t i = 1; i < sum->point_count; i++) {
        if (curve[i] > curve[lowest] * (1 + fmax(allowance, ROUNDING_ALLOWANCE)))
            return sum->points[lowest].step;
        if (curve[i] <= curve[lowest])
            lowest = i;
    }
    return NAN;
}

/* Sites that are live one after another make the sum fall further than the heap does, which can
 * hide a rise. So the sites that rise are also added to only those that are live together. */
static double find_turn_when_apart(const struct growth_sum *sum, double *const curves[CURVE_COUNT],
                                   double allowance)
{
    double *together = curves[CURVE_AT_PEAK];
    for (size_t i = 0; i < sum->point_count; i++)
        together[i] = fmax(together[i], curves[CURVE_LARGEST][i]) + curves[CURVE_RISING][i];
    return find_turn(sum, together, allowance);
}

/* The sum rises if it does so even where the parts without a law go on falling. It may rise if it
 * does so where they stay level or go on rising. */
static void judge_outlook(struct growth_sum *sum, double *const curves[CURVE_COUNT], double within)
{
    bool law_rises = !isnan(find_turn(sum, curves[CURVE_LAWFUL], 0));
    double wide = fmax(within, LAWLESS_ALLOWANCE);
    double allowance = law_rises ? within : wide;
    double latest = find_turn(sum, curves[CURVE_LOW], allowance);
    sum->earliest_turn = fmin(latest, fmin(find_turn(sum, curves[CURVE_VALUE], allowance),
                                           find_turn(sum, curves[CURVE_HIGH], wide)));
    double apart = find_turn_when_apart(sum, curves, allowance);
    sum->rises_when_apart = isnan(sum->earliest_turn) && !isnan(apart);
    sum->earliest_turn = fmin(sum->earliest_turn, apart);
    sum->turn = isnan(latest) ? sum->earliest_turn : latest;
    sum->outlook = isnan(sum->turn) ? OUTLOOK_NO_RISE
                   : isnan(latest)  ? OUTLOOK_MAY_RISE
                                    : OUTLOOK_RISES;
}

static void add_part(const struct growth *growth, const struct growth_part *part,
                     struct growth_sum *sum, double *const curves[CURVE_COUNT])
{
    for (size_t rung = 0; rung < growth->rung_count; rung++)
        sum->measured[rung] += part->values[rung];
    bool has_law = part->law.term_count > 0;
    double last = part->values[growth->rung_count - 1];
    sum->lawless_count += !has_law && last != 0;
    sum->lawless_value += has_law ? 0 : last;
    for (size_t i = 0; i < sum->point_count; i++) {
        struct growth_point *total = &sum->points[i];
        struct growth_point point = growth_part_at(growth, part, total->step);
        total->value += point.value;
        total->low += point.low;
        total->high += point.high;
        /* A law's range widens with the step, which must not pass for a rise or a fall. */
        curves[CURVE_LAWFUL][i] += has_law ? point.value : 0;
        curves[CURVE_VALUE][i] += point.value;
        curves[CURVE_LOW][i] += has_law ? point.value : point.low;
        curves[CURVE_HIGH][i] += has_law ? point.value : point.high;
        if (part->trend == TREND_RISES) {
            curves[CURVE_RISING][i] += point.value;
            continue;
        }
        curves[CURVE_AT_PEAK][i] += last > 0 ? point.value * part->at_peak / last : 0;
        curves[CURVE_LARGEST][i] = fmax(curves[CURVE_LARGEST][i], point.value);
    }
}

struct growth_sum growth_add_parts(const struct growth *growth, bool in_mpi, double within,
                                   struct arena *arena)
{
    struct growth_sum sum = {.measured = arena_alloc(arena, growth->rung_count, sizeof(double))};
    place_points(growth, &sum, arena);
    double *curves[CURVE_COUNT];
    for (size_t i = 0; i < CURVE_COUNT; i++)
        curves[i] = arena_alloc(arena, sum.point_count, sizeof(double));
    for (size_t i = 0; i < growth->part_count; i++)
        if (growth_part_in_mpi(&growth->parts[i]) == in_mpi)
            add_part(growth, &growth->parts[i], &sum, curves);
    judge_outlook(&sum, curves, within);
    return sum;
}
