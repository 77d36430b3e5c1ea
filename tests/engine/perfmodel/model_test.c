/* The planner's pure parts, and its search against costing everything. */
#include "engine/perfmodel/search.h"
#include "tests/engine/helpers.h"

#include <math.h>
#include <stdlib.h>

TestSuite(plan_model);

/* Extrapolates pilots with these four numbers of offers, an octave apart, by `octaves` more. */
static void extend(const double *offers, int octaves, double *bounds)
{
    const struct problem problem = {.sites = 1000};
    static struct pilot_series series;
    series =
        (struct pilot_series){&problem, &coefficients_shipped, .pilot_count = 4, .usable_count = 4};
    for (int i = 0; i < 4; i++) {
        series.pilots[i].spec.limits.min_coeff = ldexp(1, -i);
        series.pilots[i].work.counts[COUNT_OFFERS] = offers[i];
    }
    struct workload workloads[BOUND_COUNT];
    pilot_series_extrapolate(&series, (struct truncation){NO_MAX_WEIGHT, ldexp(1, -3 - octaves)},
                             workloads);
    for (size_t i = 0; i < BOUND_COUNT; i++)
        bounds[i] = workloads[i].counts[COUNT_OFFERS];
}

Test(plan_model, a_power_law_lies_in_the_range)
{
    double bounds[BOUND_COUNT];
    extend((double[]){100, 200, 400, 800}, 3, bounds);
    cr_assert(bounds[BOUND_LOW] < bounds[BOUND_LIKELY]);
    cr_assert_float_eq(bounds[BOUND_LIKELY], 6400, 1);
    cr_assert(bounds[BOUND_HIGH] > 6400);
}

Test(plan_model, a_bending_count_never_falls_and_a_far_one_stays_finite)
{
    const double counts[] = {100, 1000, 2000, 2100};
    double bounds[BOUND_COUNT];
    extend(counts, 5, bounds);
    cr_assert(bounds[BOUND_LIKELY] < 4000);
    extend(counts, 500, bounds);
    cr_assert(bounds[BOUND_LOW] >= 2100 && bounds[BOUND_LOW] < 4000);
    cr_assert(bounds[BOUND_LIKELY] <= bounds[BOUND_HIGH]);
    cr_assert(isfinite(bounds[BOUND_HIGH]));
}

Test(plan_model, occupancy_agrees_with_throwing_items)
{
    enum {
        CELLS = 64
    };
    struct profile profile = {0};
    uint64_t seed = 7;
    double occupied = 0;
    for (uint32_t items = 1; items < 300; items++) {
        uint64_t cells = 0;
        for (uint32_t i = 0; i < items; i++)
            cells |= UINT64_C(1) << random_next(&seed) % CELLS;
        occupied += __builtin_popcountll(cells);
        profile_add(&profile, items);
    }
    cr_assert_float_eq(profile_occupied(&profile, CELLS) / occupied, 1, 0.02);
    cr_assert_float_eq(profile_occupied(&profile, 1), 299, 1e-9);
}

static struct pilot_series *small_series(struct problem *problem)
{
    struct error error;
    problem->truncation.max_weight = 8;
    const struct pilot_series_options options = {.task.operations[CORE_PROPAGATE] = true,
                                                 .least_work = INFINITY,
                                                 .most_seconds = 600,
                                                 .max_weight = NO_MAX_WEIGHT};
    struct pilot_series *series = pilot_series_create(problem, &options, &error);
    cr_assert(series && series->exact, "%s", error.message);
    return series;
}

Test(plan_model, the_lazy_search_finds_what_costing_everything_finds)
{
    struct error error;
    struct problem *problem =
        problem_load(test_source("campaigns/problems/kicked-ising.json"), &error);
    struct pilot_series *series = small_series(problem);
    /* As if the run were long, so that many nodes are worth their start-up. */
    series->pilots[series->pilot_count - 1].seconds[CORE_PROPAGATE] = 1000;
    struct speeds speeds = {series, {{1e-6, 4e9}, {1e-4, 1e8}, 0.4}, .load_seconds = 0};
    cr_assert(speeds_measure(&speeds, &error));
    struct search_request request = {2, 4, .layout = &layout_sparse, .shown = SEARCH_MAX_SHOWN};
    struct search_result all;
    struct search_result lazy;
    cr_assert(search_run(&speeds, &request, &all, &error));
    cr_assert_eq(all.costed, all.candidates);
    for (size_t i = 0; i < all.count; i++)
        cr_assert(time_model_lower_bound(&speeds, &all.best[i].geometry) <= all.best[i].time.total);
    request.shown = 2;
    cr_assert(search_run(&speeds, &request, &lazy, &error));
    cr_assert(lazy.costed < all.costed);
    cr_assert(lazy.best[0].time.total == all.best[0].time.total);
    cr_assert(lazy.best[1].time.total == all.best[1].time.total);

    request.ranks = request.threads = 1;
    cr_assert(search_run(&speeds, &request, &lazy, &error));
    cr_assert(lazy.optimum.time.total == all.best[0].time.total);
    cr_assert(search_gap(&lazy) > 0.2);

    request.node_bytes = 1000;
    cr_assert_not(search_run(&speeds, &request, &lazy, &error));
    cr_assert_eq(error.status, STATUS_INCOMPLETE);
    free(series);
    problem_destroy(problem);
}

Test(plan_model, a_replay_reads_its_slots_at_one_speed_in_each_pass_and_in_two_teams)
{
    static struct pilot_series series = {.coef = &coefficients_shipped,
                                         .options.task.operations = {false, true, true, true}};
    const struct workload empty_layers = {.counts[COUNT_LAYERS] = 1000};
    const struct speeds speeds = {&series, .unit_seconds = {1e-8, 1e-8, 5e-8, 7e-8}};
    struct geometry geometry = {1, 1, 1, 256, ROUTING_LINEAR, &layout_dense};
    struct time_parts one = time_model_predict(&speeds, &empty_layers, &geometry);
    cr_assert_float_eq(one.operations[CORE_GRADIENT] / one.operations[CORE_ENERGY], 2, 1e-9);
    geometry.threads = 2;
    struct time_parts two = time_model_predict(&speeds, &empty_layers, &geometry);
    cr_assert_float_eq(two.operations[CORE_ENERGY] / one.operations[CORE_ENERGY],
                       (1 + coefficients_shipped.team_loss) / 2, 1e-9);
}

Test(plan_model, few_partitions_are_offered_only_while_they_stay_small)
{
    struct error error;
    struct problem *problem =
        problem_load(test_source("campaigns/problems/kicked-ising.json"), &error);
    struct pilot_series *series = small_series(problem);
    struct speeds speeds = {.series = series};
    const struct search_request request = {1, 1, .layout = &layout_sparse, .shown = 1};
    struct search_result result;
    cr_assert(speeds_measure(&speeds, &error) && search_run(&speeds, &request, &result, &error));
    cr_assert_eq(result.best[0].geometry.partitions, 2);
    series->workloads[BOUND_LIKELY].counts[COUNT_MOST_ROWS] = 1e8;
    cr_assert(search_run(&speeds, &request, &result, &error));
    cr_assert_eq(result.best[0].geometry.partitions, 8);
    free(series);
    problem_destroy(problem);
}
