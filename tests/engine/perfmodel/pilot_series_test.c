/* What the ladder of pilots spends, and what it learns for that. Work is computed from counts, not
 * times. */
#include "engine/perfmodel/block_model.h"
#include "engine/problem/model.h"
#include "schemas/util/array.h"
#include "tests/engine/helpers.h"

#include <math.h>
#include <stdlib.h>

TestSuite(plan_series);

static const struct geometry usual = {1, 1, 1, 16, ROUTING_LINEAR, &layout_sparse};

static struct problem *generated(const struct model *model, const char *lattice, uint32_t steps,
                                 const double *settings, struct truncation limits)
{
    struct error error;
    struct problem *problem = model_generate(model, lattice, steps, settings, &error);
    cr_assert(problem, "%s", error.message);
    problem->truncation = limits;
    return problem;
}

static struct pilot_series *series_of(const struct problem *problem,
                                      struct pilot_series_options options)
{
    struct error error;
    options.task.operations[CORE_PROPAGATE] = options.task.operations[CORE_BUILD_GRAPH] = true;
    options.most_seconds = 1e6;
    options.max_weight = NO_MAX_WEIGHT;
    struct pilot_series *series = pilot_series_create(problem, &options, &error);
    cr_assert(series, "%s", error.message);
    return series;
}

static void check_rows_in_range(const struct pilot_series *series, const struct pilot_series *exact)
{
    double rows = pilot_series_last(exact)->work.counts[COUNT_MOST_ROWS];
    cr_assert(exact->exact && !series->exact);
    cr_assert_leq(series->workloads[BOUND_LOW].counts[COUNT_MOST_ROWS], rows);
    cr_assert_geq(series->workloads[BOUND_HIGH].counts[COUNT_MOST_ROWS], rows);
}

Test(plan_series, pilots_use_a_third_of_their_allowance_and_under_a_fifth_of_the_run)
{
    /* The last grows slowly at first and then faster, which misleads the early estimates. */
    struct problem *problems[] = {
        generated(&model_kicked_ising, "heavy-hex", 14, (double[]){0.6, M_PI_2, 0},
                  (struct truncation){10, 1e-4}),
        generated(&model_tilted_ising, "6x6", 20, (double[]){0.1, 0.05, 0.1},
                  (struct truncation){NO_MAX_WEIGHT, 1e-4}),
        generated(&model_hubbard, "5x5", 23, (double[]){0.12, 1, 1}, (struct truncation){10, 1e-4}),
    };
    for (size_t i = 0; i < ARRAY_COUNT(problems); i++) {
        struct pilot_series *exact =
            series_of(problems[i], (struct pilot_series_options){.least_work = INFINITY});
        struct pilot_series *series = series_of(
            problems[i], (struct pilot_series_options){.geometry = &usual, .share = 0.15});
        double share =
            series->spent_work / work_of_run(series->coef, &pilot_series_last(exact)->work, &usual,
                                             series->options.task);
        cr_assert_lt(share, 0.2, "problem %zu: %g", i, share);
        cr_assert_lt(pilot_series_work_left(series), 2 * series->spent_work, "problem %zu", i);
        check_rows_in_range(series, exact);
        free(series);
        free(exact);
        problem_destroy(problems[i]);
    }
}

Test(plan_series, a_run_that_its_geometry_makes_costly_is_counted_exactly)
{
    const struct geometry wide = {1, 32, 1, 16, ROUTING_SCATTER, &layout_retained};
    struct problem *problem = generated(&model_kicked_ising, "heavy-hex", 20,
                                        (double[]){0.7, M_PI_2, 0}, (struct truncation){7, 5e-5});
    struct pilot_series *cheap =
        series_of(problem, (struct pilot_series_options){.geometry = &usual, .share = 0.15});
    struct pilot_series *costly =
        series_of(problem, (struct pilot_series_options){.geometry = &wide, .share = 0.15});
    check_rows_in_range(cheap, costly);
    free(cheap);
    free(costly);
    problem_destroy(problem);
}

Test(plan_series, a_propagation_in_blocks_does_not_shorten_a_ladder_of_graphs)
{
    struct problem *problem = generated(&model_kicked_ising, "heavy-hex", 20,
                                        (double[]){0.7, M_PI_2, 0}, (struct truncation){8, 5e-5});
    struct pilot_series *exact = series_of(
        problem, (struct pilot_series_options){.task.method = "blocks", .least_work = INFINITY});
    cr_assert_eq(pilot_series_in_blocks(exact), pilot_series_last(exact));
    size_t smaller = 0;
    for (int i = 0; i < 5; i++) {
        double work = exact->spent_work / 2 / pow(1.25, i);
        struct pilot_series *gates =
            series_of(problem, (struct pilot_series_options){.least_work = 0.93 * work});
        struct pilot_series *blocks = series_of(
            problem, (struct pilot_series_options){.task.method = "blocks", .least_work = work});
        const struct pilot *last = pilot_series_last(blocks);
        const struct pilot *in_blocks = pilot_series_in_blocks(blocks);
        cr_expect_leq(last->spec.limits.min_coeff, pilot_series_last(gates)->spec.limits.min_coeff);
        cr_expect_lt(blocks->spent_work, 1.15 * work);
        cr_expect_gt(in_blocks->work.counts[COUNT_OFFERS], last->work.counts[COUNT_OFFERS] / 25);
        smaller += in_blocks < last;
        /* The sizes are scaled from the pilot that measured them. */
        const struct workload *run = &exact->workloads[BOUND_LIKELY];
        cr_expect_float_eq(block_model_term_bytes(blocks, run) / block_model_term_bytes(exact, run),
                           1, 0.1);
        blocks->workloads[BOUND_LIKELY] = *run;
        double ratio = block_model_peak_bytes(blocks, BOUND_LIKELY, &usual) /
                       block_model_peak_bytes(exact, BOUND_LIKELY, &usual);
        cr_expect(ratio > 0.75 && ratio < 1.6, "%g", ratio);
        free(gates);
        free(blocks);
    }
    cr_expect_gt(smaller, 0);
    free(exact);
    problem_destroy(problem);
}

/* The large constant keeps the ladder flat for so long that it overshoots. */
Test(plan_series, the_ladder_steps_back_from_a_pilot_that_was_stopped)
{
    struct error error;
    struct problem *problem = generated(&model_tilted_ising, "6x6", 20, (double[]){0.1, 0.05, 0.1},
                                        (struct truncation){NO_MAX_WEIGHT, 5e-5});
    cr_assert(model_add_observable(problem, 1e7, &error, "I"));
    struct pilot_series *exact =
        series_of(problem, (struct pilot_series_options){.least_work = INFINITY});
    struct pilot_series *series = series_of(
        problem, (struct pilot_series_options){.least_work = INFINITY, .most_bytes = 4 << 20});
    check_rows_in_range(series, exact);
    free(series);
    free(exact);
    problem_destroy(problem);
}

Test(plan_series, work_never_falls_below_its_bound_nor_as_the_world_grows)
{
    struct problem *problem =
        generated(&model_hubbard, "12", 6, (double[]){0.2, 1, 4}, (struct truncation){6, 1e-3});
    struct pilot_series *series =
        series_of(problem, (struct pilot_series_options){.least_work = INFINITY});
    const struct workload *work = &pilot_series_last(series)->work;
    const struct layout *const layouts[] = {&layout_sparse, &layout_dense, &layout_retained};
    for (size_t i = 0; i < 2 * ARRAY_COUNT(layouts); i++) {
        for (enum core_operation operation = 0; operation < CORE_OPERATION_COUNT; operation++) {
            struct geometry geometry = {
                1, 1, 1, 4, i % 2 ? ROUTING_LINEAR : ROUTING_SCATTER, layouts[i / 2]};
            for (double before = 0; geometry.ranks <= CORE_MAX_WORLD / 4; geometry.ranks *= 4) {
                struct work_units units =
                    work_of_operation(series->coef, work, &geometry, operation);
                struct work_units least =
                    work_lower_bound(series->coef, work, &geometry, operation);
                cr_assert(units.shared >= least.shared && units.serial >= least.serial);
                cr_assert_gt(units.shared + units.serial, before);
                before = units.shared + units.serial;
            }
        }
    }
    free(series);
    problem_destroy(problem);
}
