/* What the ladder of pilots spends, and what it learns for that. Efforts are counts, not times. */
#include "engine/models/model.h"
#include "engine/plan/effort.h"
#include "engine/plan/survey.h"
#include "schemas/base/array.h"
#include "tests/engine/helpers.h"

#include <math.h>

TestSuite(plan_survey);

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

static struct survey *surveyed(const struct problem *problem, struct survey_options options)
{
    struct error error;
    options.task.operations[JOB_PROPAGATE] = options.task.operations[JOB_BUILD_GRAPH] = true;
    options.most_seconds = 1e6;
    options.max_weight = NO_MAX_WEIGHT;
    struct survey *survey = survey_create(problem, &options, &error);
    cr_assert(survey, "%s", error.message);
    return survey;
}

static void check_rows_in_range(const struct survey *survey, const struct survey *exact)
{
    double rows = survey_last(exact)->work.counts[COUNT_MOST_ROWS];
    cr_assert(exact->exact && !survey->exact);
    cr_assert_leq(survey->outlooks[OUTLOOK_LOW].counts[COUNT_MOST_ROWS], rows);
    cr_assert_geq(survey->outlooks[OUTLOOK_HIGH].counts[COUNT_MOST_ROWS], rows);
}

Test(plan_survey, pilots_use_a_third_of_their_allowance_and_under_a_fifth_of_the_run)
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
        struct survey *exact =
            surveyed(problems[i], (struct survey_options){.least_effort = INFINITY});
        struct survey *survey =
            surveyed(problems[i], (struct survey_options){.geometry = &usual, .share = 0.15});
        double share = survey->spent_effort /
                       effort_of_run(&survey_last(exact)->work, &usual, survey->options.task);
        cr_assert_lt(share, 0.2, "problem %zu: %g", i, share);
        cr_assert_lt(survey_effort_left(survey), 2 * survey->spent_effort, "problem %zu", i);
        check_rows_in_range(survey, exact);
        survey_destroy(survey);
        survey_destroy(exact);
        problem_destroy(problems[i]);
    }
}

Test(plan_survey, a_run_that_its_geometry_makes_dear_is_counted_exactly)
{
    const struct geometry wide = {1, 32, 1, 16, ROUTING_SCATTER, &layout_retained};
    struct problem *problem = generated(&model_kicked_ising, "heavy-hex", 20,
                                        (double[]){0.7, M_PI_2, 0}, (struct truncation){7, 5e-5});
    struct survey *cheap =
        surveyed(problem, (struct survey_options){.geometry = &usual, .share = 0.15});
    struct survey *dear =
        surveyed(problem, (struct survey_options){.geometry = &wide, .share = 0.15});
    check_rows_in_range(cheap, dear);
    survey_destroy(cheap);
    survey_destroy(dear);
    problem_destroy(problem);
}

/* The large constant keeps the ladder flat for so long that it overshoots. */
Test(plan_survey, the_ladder_steps_back_from_a_pilot_that_was_given_up)
{
    struct error error;
    struct problem *problem = generated(&model_tilted_ising, "6x6", 20, (double[]){0.1, 0.05, 0.1},
                                        (struct truncation){NO_MAX_WEIGHT, 5e-5});
    cr_assert(model_add_observable(problem, 1e7, &error, "I"));
    struct survey *exact = surveyed(problem, (struct survey_options){.least_effort = INFINITY});
    struct survey *survey =
        surveyed(problem, (struct survey_options){.least_effort = INFINITY, .most_bytes = 4 << 20});
    check_rows_in_range(survey, exact);
    survey_destroy(survey);
    survey_destroy(exact);
    problem_destroy(problem);
}

Test(plan_survey, effort_never_falls_below_its_bound_nor_as_the_world_grows)
{
    struct problem *problem =
        generated(&model_hubbard, "12", 6, (double[]){0.2, 1, 4}, (struct truncation){6, 1e-3});
    struct survey *survey = surveyed(problem, (struct survey_options){.least_effort = INFINITY});
    const struct workload *work = &survey_last(survey)->work;
    const struct layout *const layouts[] = {&layout_sparse, &layout_dense, &layout_retained};
    for (size_t i = 0; i < 2 * ARRAY_COUNT(layouts); i++) {
        for (enum job_operation operation = 0; operation < JOB_OPERATION_COUNT; operation++) {
            struct geometry geometry = {
                1, 1, 1, 4, i % 2 ? ROUTING_LINEAR : ROUTING_SCATTER, layouts[i / 2]};
            for (double before = 0; geometry.ranks <= JOB_MAX_WORLD / 4; geometry.ranks *= 4) {
                struct effort effort = effort_of(work, &geometry, operation);
                struct effort least = effort_least(work, &geometry, operation);
                cr_assert(effort.shared >= least.shared && effort.serial >= least.serial);
                cr_assert_gt(effort.shared + effort.serial, before);
                before = effort.shared + effort.serial;
            }
        }
    }
    survey_destroy(survey);
    problem_destroy(problem);
}
