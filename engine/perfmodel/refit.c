/* The fit is least squares on log(predicted / measured), by Gauss-Newton steps in the logarithms of
 * the coefficients, so none changes sign. A weak ridge term draws each towards its shipped value,
 * which one that the runs say nothing about therefore keeps. */
#include "engine/perfmodel/refit.h"

#include "engine/perfmodel/block_model.h"
#include "engine/problem/model.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"

#include <math.h>
#include <stdlib.h>

enum {
    TIMES = CORE_OPERATION_COUNT + 1, /* of a sample: each operation, then propagate in blocks */
    RESIDUALS = 2 * TIMES,            /* of a sample; the first half are its predictions' */
    FIT_STEPS = 16,
    SOLVER_SWEEPS = 300,
    MOST_HALF_OCTAVES = 8, /* of min_coeff, between the last pilot and the run */
};

#define RIDGE 0.04           /* a coefficient off by a factor of e counts as one residual of 0.2 */
#define DIFFERENCE 0.05      /* the step for derivatives; large, because counts are rounded */
#define MOST_STEP 0.5        /* in a logarithm */
#define ALLOWANCE_WEIGHT 0.5 /* of the residuals that use no pilot's time */
#define MOST_RUN_BYTES (INT64_C(2) << 30U)

static const struct coefficient_entry {
    const char *name;
    size_t offset;
    enum refit_kind kind;
    const char *description; /* the rest of its line */
} entries[] = {
#define COEFFICIENT(name, value, kind, unit, meaning) \
    {#name, offsetof(struct coefficients, name), REFIT_##kind, #kind ", " #unit ", " #meaning},
#include "engine/perfmodel/coefficients.def"
#undef COEFFICIENT
};

/* None of these is a cell of campaigns/planning, which therefore stay a test of the fit. */
static const struct refit_problem {
    const struct model *model;
    const char *lattice;
    int max_weight;
    double settings[MODEL_MAX_SETTINGS]; /* the first is multiplied by 1 to 2, at random */
} problems[] = {
    {&model_kicked_ising, "heavy-hex", 12, {0.55, M_PI_2}},
    {&model_tilted_ising, "7x7", NO_MAX_WEIGHT, {0.15, 0.1, 0.2}},
    {&model_hubbard, "30", 8, {0.1, 1, -2}},
    {&model_kicked_ising, "8x10", 16, {0.5, M_PI_2}},
    {&model_tilted_ising, "80", 12, {0.25, 0.15, 0.3}},
    {&model_hubbard, "4x5", 10, {0.1, 1, -2}},
};

/* Their number is prime, so that each meets every problem. */
static const struct geometry geometries[] = {
    {1, 1, 1, 16, ROUTING_LINEAR, &layout_sparse},
    {1, 1, 2, 4, ROUTING_LINEAR, &layout_sparse},
    {1, 1, 1, 64, ROUTING_LINEAR, &layout_dense},
    {1, 1, 1, 128, ROUTING_SCATTER, &layout_sparse},
    {1, 1, 1, 2, ROUTING_LINEAR, &layout_sparse},
    {1, 1, 1, 512, ROUTING_LINEAR, &layout_sparse},
    {1, 1, 4, 32, ROUTING_LINEAR, &layout_sparse},
    {1, 1, 1, 64, ROUTING_SCATTER, &layout_retained},
    {1, 1, 1, 8, ROUTING_LINEAR, &layout_sparse},
    {1, 1, 1, 16, ROUTING_SCATTER, &layout_sparse},
    {1, 1, 1, 128, ROUTING_LINEAR, &layout_sparse},
};

static const struct task all_operations = {.operations = {true, true, true, true}};

/* Lowers the last pilot's min_coeff until the run is predicted to do `work`. */
static struct truncation limits_for(const struct pilot_series *series,
                                    const struct geometry *geometry, double work)
{
    struct truncation limits = pilot_series_last(series)->spec.limits;
    struct workload workloads[BOUND_COUNT];
    for (int i = 0; i < MOST_HALF_OCTAVES; i++) {
        limits.min_coeff /= M_SQRT2;
        pilot_series_extrapolate(series, limits, workloads);
        if (work_of_run(series->coef, &workloads[BOUND_LIKELY], geometry, all_operations) >= work)
            break;
    }
    return limits;
}

static bool run_sample(struct refit_sample *sample, struct geometry geometry, double work,
                       struct error *error)
{
    const struct pilot_series_options options = {.task = all_operations,
                                                 .least_work = work / 8,
                                                 .most_seconds = 3600,
                                                 .most_bytes = MOST_RUN_BYTES,
                                                 .max_weight = NO_MAX_WEIGHT};
    sample->speeds.series = sample->series = pilot_series_create(sample->problem, &options, error);
    if (!sample->series || !speeds_measure(&sample->speeds, error))
        return false;
    if (sample->series->exact)
        return error_set(error, STATUS_INCOMPLETE, "the problem stops growing");
    struct pilot_spec spec = {limits_for(sample->series, &geometry, work), geometry, 2 * work,
                              MOST_RUN_BYTES};
    const struct task propagate = {.operations[CORE_PROPAGATE] = true};
    if (!pilot_run(sample->problem, propagate, spec, &sample->run, error))
        return false;
    double propagate_seconds = sample->run.seconds[CORE_PROPAGATE];
    if (!pilot_run(sample->problem, all_operations, spec, &sample->run, error))
        return false;
    sample->run.seconds[CORE_PROPAGATE] = propagate_seconds;
    struct pilot *last = &sample->series->pilots[sample->series->pilot_count - 1];
    return pilot_run_in_blocks(sample->problem, all_operations, last, error) &&
           pilot_run_in_blocks(sample->problem, all_operations, &sample->run, error);
}

bool refit_sample_measure(struct refit_sample *sample, size_t index, double seconds,
                          uint32_t most_threads, struct error *error)
{
    uint64_t seed = index;
    struct refit_problem drawn = problems[index % ARRAY_COUNT(problems)];
    drawn.settings[0] *= 1 + random_unit(&seed);
    uint32_t steps = 10 + (uint32_t)random_below(&seed, 12);
    *sample = (struct refit_sample){
        .problem = model_generate(drawn.model, drawn.lattice, steps, drawn.settings, error)};
    if (!sample->problem)
        return false;
    sample->problem->truncation = (struct truncation){drawn.max_weight, 1e-12};
    struct geometry geometry = geometries[index % ARRAY_COUNT(geometries)];
    geometry.threads = (uint32_t)fmin(geometry.threads, most_threads);
    if (run_sample(sample, geometry, seconds * coefficients_shipped.work_per_second, error))
        return true;
    refit_sample_release(sample);
    return false;
}

void refit_sample_release(struct refit_sample *sample)
{
    free(sample->series);
    problem_destroy(sample->problem);
}

/* A prediction takes its speed from the last pilot, which cancels any factor common to both runs.
 * The pilots' allowance depends on those factors, so the second half uses work_per_second. */
static void time_residuals(const struct refit_sample *sample, double *residuals)
{
    const struct pilot *run = &sample->run;
    struct speeds speeds = sample->speeds;
    speeds_calibrate(&speeds);
    struct time_parts calibrated = time_model_predict(&speeds, &run->work, &run->spec.geometry);
    for (size_t i = 0; i < CORE_OPERATION_COUNT; i++)
        speeds.unit_seconds[i] = 1 / sample->series->coef->work_per_second;
    struct time_parts assumed = time_model_predict(&speeds, &run->work, &run->spec.geometry);
    for (size_t i = 0; i < CORE_OPERATION_COUNT; i++) {
        residuals[i] = log(calibrated.operations[i] / run->seconds[i]);
        residuals[TIMES + i] = ALLOWANCE_WEIGHT * log(assumed.operations[i] / run->seconds[i]);
    }
    const struct coefficients *coef = sample->series->coef;
    const struct pilot *last = pilot_series_last(sample->series);
    double in_blocks = block_model_seconds(sample->series, &run->work, &run->spec.geometry);
    double assumed_share =
        work_in_blocks(coef, &last->work) / coef->work_per_second / last->blocks.seconds;
    residuals[TIMES - 1] = log(in_blocks / run->blocks.seconds);
    residuals[RESIDUALS - 1] =
        ALLOWANCE_WEIGHT * log(assumed_share * in_blocks / run->blocks.seconds);
}

static void growth_residuals(const struct refit_sample *sample, double *residuals)
{
    const enum count kinds[RESIDUALS] = {
        COUNT_MOST_ROWS, COUNT_OFFERS,     COUNT_ROW_STEPS, COUNT_ENDPOINTS, COUNT_NODES,
        COUNT_SITES,     COUNT_PEAK_SITES, COUNT_STEPS,     COUNT_ROTATIONS, COUNT_LAYERS};
    struct workload workloads[BOUND_COUNT];
    pilot_series_extrapolate(sample->series, sample->run.spec.limits, workloads);
    for (size_t i = 0; i < RESIDUALS; i++)
        residuals[i] = log(fmax(workloads[BOUND_LIKELY].counts[kinds[i]], 1) /
                           fmax(sample->run.work.counts[kinds[i]], 1));
}

static void find_residuals(struct refit_sample *samples, size_t count, enum refit_kind kind,
                           const struct coefficients *coef, double *residuals)
{
    for (size_t i = 0; i < count; i++) {
        samples[i].series->coef = coef;
        if (kind == REFIT_TIME)
            time_residuals(&samples[i], residuals + i * RESIDUALS);
        else
            growth_residuals(&samples[i], residuals + i * RESIDUALS);
        samples[i].series->coef = &coefficients_shipped;
    }
}

struct refit_error refit_error_of(struct refit_sample *samples, size_t count, enum refit_kind kind,
                                  const struct coefficients *coef)
{
    double squares = 0;
    double worst = 0;
    for (size_t i = 0; i < count; i++) {
        double residuals[RESIDUALS];
        find_residuals(&samples[i], 1, kind, coef, residuals);
        for (size_t j = 0; j < RESIDUALS / 2; j++) {
            squares += residuals[j] * residuals[j];
            worst = fmax(worst, fabs(residuals[j]));
        }
    }
    return (struct refit_error){exp(sqrt(2 * squares / (double)(count * RESIDUALS))), exp(worst)};
}

static double *value_of(struct coefficients *coef, size_t entry)
{
    return (double *)((char *)coef + entries[entry].offset);
}

/* Moves `logs` to the minimum of the linearised problem, by coordinate descent. The Jacobian has
 * `rows` values for each entry. */
static void solve_linearised(const double *jacobian, double *residuals, size_t rows, double *logs)
{
    double steps[ARRAY_COUNT(entries)] = {0};
    for (size_t turn = 0; turn < SOLVER_SWEEPS * ARRAY_COUNT(entries); turn++) {
        size_t entry = turn % ARRAY_COUNT(entries);
        const double *column = jacobian + entry * rows;
        double gradient = RIDGE * (logs[entry] + steps[entry]);
        double curvature = RIDGE;
        for (size_t row = 0; row < rows; row++) {
            gradient += column[row] * residuals[row];
            curvature += column[row] * column[row];
        }
        double step = fmin(fmax(steps[entry] - gradient / curvature, -MOST_STEP), MOST_STEP);
        for (size_t row = 0; row < rows; row++)
            residuals[row] += (step - steps[entry]) * column[row];
        steps[entry] = step;
    }
    /* Half steps keep the iteration from oscillating. */
    for (size_t entry = 0; entry < ARRAY_COUNT(entries); entry++)
        logs[entry] += steps[entry] / 2;
}

/* `logs` has the logarithm of each value over the shipped one. */
static struct coefficients scaled_by(const double *logs)
{
    struct coefficients coef = coefficients_shipped;
    for (size_t entry = 0; entry < ARRAY_COUNT(entries); entry++)
        *value_of(&coef, entry) *= exp(logs[entry]);
    return coef;
}

struct coefficients refit_solve(struct refit_sample *samples, size_t count, enum refit_kind kind)
{
    size_t rows = count * RESIDUALS;
    SCOPED_FREE double *residuals = xcalloc(rows, sizeof *residuals);
    SCOPED_FREE double *jacobian = xcalloc(rows * ARRAY_COUNT(entries), sizeof *jacobian);
    double logs[ARRAY_COUNT(entries)] = {0};
    for (int step = 0; step < FIT_STEPS; step++) {
        struct coefficients coef = scaled_by(logs);
        find_residuals(samples, count, kind, &coef, residuals);
        for (size_t entry = 0; entry < ARRAY_COUNT(entries); entry++) {
            if (entries[entry].kind != kind)
                continue;
            double *column = jacobian + entry * rows;
            struct coefficients moved = coef;
            *value_of(&moved, entry) *= exp(DIFFERENCE);
            find_residuals(samples, count, kind, &moved, column);
            for (size_t row = 0; row < rows; row++)
                column[row] = (column[row] - residuals[row]) / DIFFERENCE;
        }
        solve_linearised(jacobian, residuals, rows, logs);
    }
    return scaled_by(logs);
}

void refit_put_table(struct buffer *text, const struct coefficients *coef)
{
    struct coefficients values = *coef;
    buffer_puts(text,
                "/* The planner's coefficients: COEFFICIENT(name, value, kind, unit, meaning). "
                "workload.h explains\n * the terms. `evenarm-engine refit` prints a "
                "replacement for this file. */\n");
    for (size_t entry = 0; entry < ARRAY_COUNT(entries); entry++)
        buffer_printf(text, "COEFFICIENT(%s, %.5g, %s)\n", entries[entry].name,
                      *value_of(&values, entry), entries[entry].description);
}
