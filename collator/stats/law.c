#include "collator/stats/law.h"

#include "schemas/util/array.h"

#include <math.h>
#include <string.h>

#define EXACT_ERROR 1e-12
#define MOST_ERROR 0.03
/* Some pair of terms comes near almost any four values, so with four rungs a pair must come much
 * nearer than MOST_ERROR. Each further rung triples this. */
#define MOST_PAIR_ERROR 0.003
/* An array that does not divide evenly gives some ranks one more element. */
#define ROUNDING_BYTES 64
#define SECOND_TERM_GAIN 20 /* a second term must divide the error by this */
#define RIVAL_MARGIN 4      /* laws of another growth must miss by this many times as much */

enum {
    SHAPE_INVERSE = 1,
    SHAPE_CONSTANT = 5,
    SHAPE_LOG,
    SHAPE_LINEAR = 8,
    SHAPE_SQUARE = 10,
};

/* P^power, times log2 P if `has_log`. In order of growth. */
static const struct shape_of_term {
    const char *name;
    const char *after_coefficient;
    double power;
    bool has_log;
} shapes[] = {
    {"P^-2", "/P^2", -2, false},
    [SHAPE_INVERSE] = {"1/P", "/P", -1, false},
    {"P^-2/3", " P^-2/3", -2.0 / 3, false},
    {"P^-1/2", " P^-1/2", -0.5, false},
    {"P^-1/3", " P^-1/3", -1.0 / 3, false},
    [SHAPE_CONSTANT] = {"1", "", 0, false},
    [SHAPE_LOG] = {"log P", " log P", 0, true},
    {"P^1/2", " P^1/2", 0.5, false},
    [SHAPE_LINEAR] = {"P", " P", 1, false},
    {"P log P", " P log P", 1, true},
    [SHAPE_SQUARE] = {"P^2", " P^2", 2, false},
    {"P^3", " P^3", 3, false},
};

enum {
    SHAPE_COUNT = ARRAY_COUNT(shapes)
};

static double shape_at(int shape, double step)
{
    return pow(step, shapes[shape].power) * (shapes[shape].has_log ? log2(step) : 1);
}

static int leading_shape(const struct law *law)
{
    return law->shapes[law->term_count - 1];
}

static double value_at(const struct law *law, double step)
{
    double sum = 0;
    for (int i = 0; i < law->term_count; i++)
        sum += law->coefficients[i] * shape_at(law->shapes[i], step);
    return sum;
}

/* What a miss at this rung is a fraction of. For a value of 0 it is the largest value. */
static double scale_of(struct law_rungs rungs, size_t rung)
{
    double scale = rungs.values[rung];
    for (size_t i = 0; rungs.values[rung] == 0 && i < rungs.count; i++)
        scale = fmax(scale, rungs.values[i]);
    return scale;
}

/* Least squares on the relative misses of the first `count` rungs. The sums are long, since a term
 * of a few bytes must be found beside one of gigabytes. */
static void solve(struct law *law, struct law_rungs rungs, size_t count)
{
    int terms = law->term_count;
    long double rows[LAW_MOST_TERMS][LAW_MOST_TERMS + 1] = {{0}}; /* the normal equations */
    for (size_t i = 0; i < count; i++) {
        long double scale = scale_of(rungs, i);
        long double sample[LAW_MOST_TERMS + 1];
        for (int k = 0; k <= terms; k++)
            sample[k] =
                (k < terms ? shape_at(law->shapes[k], rungs.steps[i]) : rungs.values[i]) / scale;
        for (int row = 0; row < terms; row++)
            for (int k = 0; k <= terms; k++)
                rows[row][k] += sample[row] * sample[k];
    }
    for (int pivot = 0; pivot < terms; pivot++) {
        for (int row = 0; row < terms; row++) {
            long double factor = row == pivot ? 0 : rows[row][pivot] / rows[pivot][pivot];
            for (int k = 0; k <= terms; k++)
                rows[row][k] -= factor * rows[pivot][k];
        }
    }
    for (int row = 0; row < terms; row++)
        law->coefficients[row] = (double)(rows[row][terms] / rows[row][row]);
}

/* Sets the error, which is infinite for a law that is not allowed. Only an exact law may subtract,
 * as 64 (P - 1) does. */
static struct law judge(struct law law, struct law_rungs rungs)
{
    solve(&law, rungs, rungs.count - 1);
    for (size_t i = 0; i < rungs.count; i++) {
        double miss = fabs(value_at(&law, rungs.steps[i]) - rungs.values[i]) / scale_of(rungs, i);
        law.error = isnan(miss) ? INFINITY : fmax(law.error, miss);
    }
    if (law.error <= EXACT_ERROR)
        law.error = 0;
    if (!(law.coefficients[law.term_count - 1] > 0) || (law.error > 0 && law.coefficients[0] < 0))
        law.error = INFINITY;
    return law;
}

static struct law best_single(struct law_rungs rungs)
{
    struct law best = {.error = INFINITY};
    for (int shape = 0; shape < SHAPE_COUNT; shape++) {
        struct law law = judge((struct law){.term_count = 1, .shapes = {shape}}, rungs);
        if (law.error < best.error)
            best = law;
    }
    return best;
}

static bool is_usual(int shape)
{
    return shape == SHAPE_CONSTANT || shape == SHAPE_INVERSE;
}

/* `*rival_error` is that of the best pair with another growth. Three rungs leave only one to judge
 * a pair by, so then one of its terms must be a constant or 1/P. */
static struct law best_pair(struct law_rungs rungs, double *rival_error)
{
    struct law best = {.error = INFINITY};
    *rival_error = INFINITY;
    for (int leading = 1; leading < SHAPE_COUNT; leading++) {
        struct law own = {.error = INFINITY};
        for (int other = 0; other < leading; other++) {
            if (rungs.count == LAW_LEAST_RUNGS && !is_usual(leading) && !is_usual(other))
                continue;
            struct law law =
                judge((struct law){.term_count = 2, .shapes = {other, leading}}, rungs);
            if (law.error < own.error)
                own = law;
        }
        *rival_error = fmin(*rival_error, fmax(own.error, best.error));
        if (own.error < best.error)
            best = own;
    }
    return best;
}

/* One block often holds a share of the data, a header and a table. Two terms can come near such
 * values with the wrong growth, so these sums are tried before an inexact pair, and must be exact.
 */
static struct law exact_triple(struct law_rungs rungs)
{
    static const int triples[][LAW_MOST_TERMS] = {{SHAPE_INVERSE, SHAPE_CONSTANT, SHAPE_LOG},
                                                  {SHAPE_INVERSE, SHAPE_CONSTANT, SHAPE_LINEAR},
                                                  {SHAPE_INVERSE, SHAPE_CONSTANT, SHAPE_SQUARE},
                                                  {SHAPE_INVERSE, SHAPE_LINEAR, SHAPE_SQUARE},
                                                  {SHAPE_CONSTANT, SHAPE_LINEAR, SHAPE_SQUARE}};
    for (size_t i = 0; rungs.count > LAW_MOST_TERMS && i < ARRAY_COUNT(triples); i++) {
        struct law law = {.term_count = LAW_MOST_TERMS};
        memcpy(law.shapes, triples[i], sizeof law.shapes);
        law = judge(law, rungs);
        if (law.error == 0 && law.coefficients[0] > 0)
            return law;
    }
    return (struct law){0};
}

static bool misses_by_rounding(const struct law *law, struct law_rungs rungs)
{
    struct law refitted = *law;
    size_t largest = rungs.values[0] > rungs.values[rungs.count - 1] ? 0 : rungs.count - 1;
    refitted.coefficients[0] =
        rungs.values[largest] / shape_at(law->shapes[0], rungs.steps[largest]);
    for (size_t i = 0; i < rungs.count; i++)
        if (!(fabs(value_at(&refitted, rungs.steps[i]) - rungs.values[i]) <= ROUNDING_BYTES))
            return false;
    return true;
}

/* Whether the values gain on a one-term law that does not rise, at each of the last rungs. A term
 * that rises may then be hidden in them. */
static bool is_outgrown(const struct law *law, struct law_rungs rungs)
{
    size_t first = rungs.count > 4 ? rungs.count - 4 : 0;
    for (size_t i = first + 1; i < rungs.count; i++)
        if (rungs.values[i] / value_at(law, rungs.steps[i]) <=
            rungs.values[i - 1] / value_at(law, rungs.steps[i - 1]))
            return false;
    return law_direction(law) <= 0;
}

static struct law choose(struct law_rungs rungs)
{
    struct law single = best_single(rungs);
    if (single.error == 0)
        return single;
    double rival_error;
    struct law pair = best_pair(rungs, &rival_error);
    bool stands_out = rival_error > RIVAL_MARGIN * pair.error;
    if (pair.error == 0)
        return stands_out ? pair : (struct law){0};
    bool single_fits = single.error <= MOST_ERROR;
    if (single_fits && rungs.in_bytes && misses_by_rounding(&single, rungs))
        return single;
    struct law triple = exact_triple(rungs);
    if (triple.term_count)
        return triple;
    double most_error = fmin(MOST_ERROR, MOST_PAIR_ERROR * pow(3, (double)rungs.count - 4));
    if (rungs.count > LAW_LEAST_RUNGS && pair.error <= most_error &&
        pair.error * SECOND_TERM_GAIN <= single.error)
        return stands_out ? pair : (struct law){0};
    return single_fits && !is_outgrown(&single, rungs) ? single : (struct law){0};
}

struct law law_fit(struct law_rungs rungs)
{
    bool has_value = false;
    for (size_t i = 0; i < rungs.count; i++) {
        if (rungs.values[i] < 0)
            return (struct law){0};
        has_value |= rungs.values[i] > 0;
    }
    if (!has_value || rungs.count < LAW_LEAST_RUNGS)
        return (struct law){0};
    struct law law = choose(rungs);
    /* On a narrow ladder, only an exact fit tells neighbouring shapes apart. */
    if (law.error > 0 && rungs.steps[rungs.count - 1] < 3 * rungs.steps[0])
        return (struct law){0};
    if (law.error > 0)
        solve(&law, rungs, rungs.count);
    law.top = rungs.steps[rungs.count - 1];
    return law;
}

/* The last coefficient of the law that meets as many rungs from `first` as it has terms. */
static double slope_through(struct law law, struct law_rungs rungs, size_t first)
{
    size_t count = (size_t)law.term_count;
    solve(&law, (struct law_rungs){rungs.steps + first, rungs.values + first, count, true}, count);
    return law.coefficients[count - 1];
}

/* Two overlapping sets of rungs must agree on the slope. Three rungs leave no room for a constant.
 */
double law_hidden_slope(struct law_rungs rungs)
{
    if (!rungs.in_bytes || rungs.count < LAW_LEAST_RUNGS)
        return 0;
    struct law law = {.term_count = 3, .shapes = {SHAPE_INVERSE, SHAPE_CONSTANT, SHAPE_LINEAR}};
    if (rungs.count == LAW_LEAST_RUNGS)
        law = (struct law){.term_count = 2, .shapes = {SHAPE_INVERSE, SHAPE_LINEAR}};
    size_t first = rungs.count - (size_t)law.term_count - 1;
    double slope = slope_through(law, rungs, first + 1);
    double miss = fabs(slope_through(law, rungs, first) - slope);
    double rounding = 2 * ROUNDING_BYTES / rungs.steps[first];
    bool agree = miss < slope / 2 && miss <= fmax(rounding, MOST_ERROR * slope);
    return agree && slope * rungs.steps[rungs.count - 1] > 4 * ROUNDING_BYTES ? slope : 0;
}

struct law_prediction law_predict(const struct law *law, double step)
{
    if (!law->term_count)
        return (struct law_prediction){NAN, NAN, NAN};
    double value = fmax(value_at(law, step), 0);
    double factor = pow(1 + law->error, 1 + fmax(log2(step / law->top), 0));
    return (struct law_prediction){value, value / factor, value * factor};
}

const char *law_growth(const struct law *law)
{
    return law->term_count ? shapes[leading_shape(law)].name : NULL;
}

int law_direction(const struct law *law)
{
    if (!law->term_count)
        return 0;
    const struct shape_of_term *shape = &shapes[leading_shape(law)];
    return shape->power > 0 || shape->has_log ? 1 : shape->power < 0 ? -1 : 0;
}

void law_put(struct buffer *out, const struct law *law)
{
    buffer_puts(out, !law->term_count ? "no law" : law->error > 0 ? "about " : "");
    for (int i = law->term_count; i-- > 0;) {
        double size = fabs(law->coefficients[i]);
        if (i < law->term_count - 1)
            buffer_puts(out, law->coefficients[i] < 0 ? " - " : " + ");
        if (size >= 1000)
            buffer_printf(out, "%.0f", size);
        else
            buffer_printf(out, "%.4g", size);
        buffer_puts(out, shapes[law->shapes[i]].after_coefficient);
    }
}
