#include "collator/compare/stopping.h"
#include "tests/collator/compare/bench.h"
#include "tests/support/support.h"

#include <math.h>

#define TIME "compare: [wall_seconds]\n"
#define THREE_CELLS "cells: [{name: x}, {name: y}, {name: z}]\n"

static struct campaign *campaign;
static struct dataset *data;
static struct comparison_set *set;

static void release(void)
{
    comparison_set_destroy(set);
    dataset_destroy(data);
    campaign_destroy(campaign);
    set = NULL;
}

TestSuite(compare, .fini = release);

static const struct comparison *judge_again(void)
{
    comparison_set_destroy(set);
    set = comparison_set_create(data, campaign);
    cr_assert_not_null(set);
    return set->items;
}

/* Returns the first comparison. */
static const struct comparison *judge(const char *keys, bench_model *model, const void *context)
{
    release();
    campaign = bench_campaign(keys);
    data = bench_run(campaign, model, (void *)context);
    return judge_again();
}

static const char *notes(void)
{
    const char *text = "";
    for (size_t i = 0; i < set->note_count; i++)
        text = test_format("%s%s\n", text, set->notes[i].text);
    return text;
}

/* Each arm's values by rep. A negative one under `times` is a timeout at that many seconds. */
typedef double by_rep[][12];

static void listed(struct bench_launch *launch, void *context)
{
    launch->value = value_real(((double(*)[12])context)[launch->arm][launch->rep]);
}

static void times(struct bench_launch *launch, void *context)
{
    listed(launch, context);
    launch->timed_out = launch->value.real < 0;
    launch->lacks_metrics = isnan(launch->value.real);
    launch->value.real = fabs(launch->value.real);
}

static void integers(struct bench_launch *launch, void *context)
{
    launch->value = value_integer(((int64_t *)context)[launch->arm]);
}

struct factors {
    double arm[3];
    double position;
};

static void scaled(struct bench_launch *launch, void *context)
{
    const struct factors *factors = context;
    launch->value = value_real((3 + launch->rep / 7.0) * factors->arm[launch->arm] *
                               pow(factors->position, launch->position));
}

Test(compare, ratio_is_the_median_of_ratios_not_a_ratio_of_medians)
{
    by_rep values = {{1, 2, 4, 8, 16, 32}, {0.5, 1.5, 3.5, 2, 12, 8}};
    const struct comparison *c = judge(TIME "reps: 6", listed, values);
    cr_expect(c->ratio == 0.625 && c->low == 0.25 && c->high == 0.875);
    cr_expect(c->pairs == 6 && c->lower == 6 && c->higher == 0);
    cr_expect(c->p == 0.03125 && c->p_adjusted == 0.03125 && c->coverage == 0.96875);
    cr_expect(value_to_double(c->baseline_median) == 6 && value_to_double(c->arm_median) == 2.75);
    cr_expect_eq(c->verdict, VERDICT_LOWER);
    cr_expect_str_empty(notes());
}

Test(compare, ties_are_dropped)
{
    by_rep values = {{1, 1, 1, 1, 1, 1, 1, 1}, {2, 1, 2, 2, 1, 2, 2, 0.5}};
    const struct comparison *c = judge(TIME "reps: 8", listed, values);
    cr_expect(c->pairs == 8 && c->lower == 1 && c->higher == 5 && c->p == 0.21875);
    cr_expect(c->verdict == VERDICT_UNRESOLVED && c->obstacle == OBSTACLE_NONE);
}

Test(compare, time_and_memory_are_separate_families)
{
    struct factors faster = {{1, 0.9}, 1};
    const char *keys = THREE_CELLS "compare: [a_seconds, b_seconds, c_bytes, d_bytes]\n"
                                   "exact: [d_bytes]\nreps: ";
    const struct comparison *c = judge(test_format("%s7", keys), scaled, &faster);
    cr_expect(c[0].family == 6 && c[0].p_adjusted == 6 / 64.0);
    cr_expect(c[0].verdict == VERDICT_UNRESOLVED && c[0].reps_needed == 8);
    cr_expect(c[2].family == 3 && c[2].p_adjusted == 3 / 64.0 && c[2].verdict == VERDICT_LOWER);
    expect_contains(notes(), "at least 8");

    c = judge(test_format("%s6\ncorrection: none", keys), scaled, &faster);
    cr_expect(c->p_adjusted == 0.03125 && c->verdict == VERDICT_LOWER);
}

Test(compare, equivalence_outranks_a_direction_and_needs_the_interval)
{
    struct factors slightly = {{1, 1.01}, 1};
    const struct comparison *c = judge(TIME "reps: 10", scaled, &slightly);
    cr_expect(c->p < 0.05 && c->verdict == VERDICT_EQUIVALENT);
    cr_expect_eq(judge(TIME "reps: 10\nmargin: 0.5%", scaled, &slightly)->verdict, VERDICT_HIGHER);

    c = judge(TIME "reps: 5", scaled, &slightly);
    cr_expect(isnan(c->low) && c->verdict == VERDICT_UNRESOLVED);
    by_rep wide = {{1, 1, 1, 1, 1, 1}, {1, 1, 1, 1, 1, 1.03}};
    cr_expect_eq(judge(TIME "reps: 6", listed, wide)->verdict, VERDICT_UNRESOLVED);
}

Test(compare, one_rep_gives_no_claim)
{
    int64_t sizes[] = {1000, 10};
    const struct comparison *c =
        judge("reps: 1\ncompare: [a_seconds, b_bytes]\nexact: [b_bytes]", integers, sizes);
    for (int i = 0; i < 2; i++) {
        double least = 0;
        double most = 0;
        cr_expect(c[i].ratio == 0.01 && c[i].verdict == VERDICT_UNRESOLVED);
        cr_expect_eq(c[i].obstacle, OBSTACLE_TOO_FEW);
        cr_expect_not(comparison_change(&c[i], &least, &most));
    }
}

Test(compare, a_baseline_of_zero_has_a_direction_and_no_ratio)
{
    const struct comparison *c = judge(TIME "reps: 6", integers, (int64_t[]){0, 5});
    cr_expect(isnan(c->ratio) && isnan(c->low) && c->verdict == VERDICT_HIGHER);
    c = judge(TIME "reps: 6", integers, (int64_t[]){0, 0});
    cr_expect(isnan(c->ratio) && c->p == 1 && c->verdict == VERDICT_UNRESOLVED);
    c = judge(TIME "reps: 12\npairing: block", integers, (int64_t[]){5, 0});
    cr_expect(c->ratio == 0 && c->verdict == VERDICT_LOWER);
}

Test(compare, below_zero_the_direction_follows_the_values)
{
    for (int blocks = 0; blocks < 2; blocks++) {
        const struct comparison *c =
            judge(test_format("compare: [energy]\nreps: 12\npairing: %s", blocks ? "block" : "rep"),
                  integers, (int64_t[]){-4, -5});
        double least = 0;
        double most = 0;
        cr_expect(c->ratio == 1.25 && c->verdict == VERDICT_LOWER);
        cr_expect(comparison_change(c, &least, &most) && least == -0.25 && most == -0.25);
    }
}

Test(compare, exact_metrics_are_judged_to_the_last_bit)
{
    const char *keys = "reps: 2\ncompare: [graph_bytes]\nexact: [graph_bytes]";
    const struct comparison *c = judge(keys, integers, (int64_t[]){INT64_MAX - 1, INT64_MAX});
    double least = 0;
    double most = 0;
    cr_expect(c->test == TEST_EXACT && isnan(c->p) && c->verdict == VERDICT_HIGHER);
    cr_expect(comparison_change(c, &least, &most) && least > 0 && most < 1e-18);
    cr_expect_eq(judge(keys, integers, (int64_t[]){0, 0})->verdict, VERDICT_EQUIVALENT);

    by_rep varies = {{100, 100}, {50, 51}};
    c = judge(keys, listed, varies);
    cr_expect(c->obstacle == OBSTACLE_VARIES && c->verdict == VERDICT_UNRESOLVED);
    cr_expect_not(comparison_change(c, &least, &most));
}

Test(compare, a_timeout_gives_a_bound_and_no_speed_up)
{
    by_rep slow_baseline = {{-10, -10, -10}, {1, 2, 3}};
    const struct comparison *c = judge("reps: 3", times, slow_baseline);
    cr_expect(c[0].bound == BOUND_BELOW && c[0].bound_ratio == 0.2);
    cr_expect(isnan(c[0].ratio) && isnan(c[0].p) && c[0].verdict == VERDICT_UNRESOLVED);
    cr_expect(c[1].obstacle == OBSTACLE_TIMEOUT && c[1].bound == BOUND_NONE, "memory has no bound");

    by_rep sometimes = {{2, 2, 2, 2, 2, 2, 2, 2}, {1, 1, -10, 1, 1, 1, -10, 1}};
    c = judge(TIME "reps: 8", times, sometimes);
    cr_expect(c->verdict == VERDICT_UNRESOLVED, "the six that finished are not a fair sample");
    cr_expect(c->bound == BOUND_ABOVE && c->bound_ratio == 0.5);

    by_rep both = {{-10, 1}, {1, -10}};
    cr_expect_eq(judge(TIME "reps: 2", times, both)->bound, BOUND_NONE);
}

Test(compare, a_refused_arm_gets_no_ratio_and_keeps_its_place_in_the_family)
{
    judge(TIME THREE_CELLS "reps: 6", scaled, &(struct factors){{1, 0.5}, 1});
    data->cells[0].series[1].refusal = "its work differs";
    const struct comparison *c = judge_again();
    cr_expect(c[0].obstacle == OBSTACLE_REFUSED && isnan(c[0].ratio) && isnan(c[0].p_adjusted));
    cr_expect(c[1].p_adjusted == 0.09375);
}

Test(compare, a_block_needs_both_of_its_reps)
{
    by_rep gap = {{2, 2, 2, 2, 2, 2}, {1, NAN, 1, 1, 1, 1}};
    const struct comparison *c = judge(TIME "reps: 6\npairing: block", times, gap);
    cr_expect(c->pairs == 2 && c->lacking == 1);
}

Test(compare, blocks_see_through_an_effect_of_position)
{
    struct factors hidden = {{1, 0.95}, 1.2};
    const struct comparison *c = judge(TIME "reps: 12", scaled, &hidden);
    cr_expect(c->lower == 6 && c->higher == 6 && c->verdict == VERDICT_UNRESOLVED);
    cr_expect_float_eq(c->position_effect, 1.2, 1e-12);
    expect_contains(notes(), "by 1.200");
    expect_contains(notes(), "`pairing: block` cancels this, and needs at least 12 reps");

    c = judge(TIME "reps: 12\npairing: block", scaled, &hidden);
    cr_expect(c->pairs == 6 && c->lower == 6 && c->p == 0.03125 && c->verdict == VERDICT_LOWER);
    cr_expect_float_eq(c->ratio, 0.95, 1e-12);
    cr_expect_str_empty(notes());
}

Test(compare, position_alone_leaves_a_block_tied)
{
    by_rep flipped = {{0.3, 0.7, 0.1, 0.9}, {0.7, 0.3, 0.9, 0.1}};
    const struct comparison *c = judge(TIME "reps: 4\npairing: block", listed, flipped);
    cr_expect(c->pairs == 2 && c->lower == 0 && c->higher == 0 && c->ratio == 1);
}

Test(compare, the_null_control_gives_the_noise_floor)
{
    const char *keys = TIME "reps: 8\narms: [{name: a}, {name: b}, {name: c, null_control: true}]";
    by_rep values = {{1, 1, 1, 1, 1, 1, 1, 1},
                     {1.03, 1.03, 1.03, 1.03, 1.03, 1.03, 1.03, 1.03},
                     {1, 0.95, 1.01, 1.04, 0.99, 1, 1.02, 0.98}};
    const struct comparison *c = judge(keys, listed, values);
    cr_expect_float_eq(c->noise_floor, 0.05, 1e-12);
    expect_contains(notes(), "noise floor is 5.0%");
    expect_contains(notes(), "The change of 3% in wall_seconds of b lies within");
    expect_lacks(notes(), "differs");

    judge(keys, scaled, &(struct factors){{1, 2, 1.1}, 1});
    expect_contains(notes(), "The null control differs from its baseline");
}

Test(compare, each_baseline_of_a_stack_is_measured_directly)
{
    judge(TIME "reps: 8\narms: [{name: a}, {name: b}, {name: c, baseline: [b, a]}]", integers,
          (int64_t[]){8, 4, 1});
    cr_expect(set->count == 3 && set->items[0].family == 3);
    const struct comparison *items = set->items;
    cr_expect(items[1].arm == 2 && items[1].baseline == 1 && items[1].ratio == 0.25);
    cr_expect(items[2].arm == 2 && items[2].baseline == 0 && items[2].ratio == 0.125);
}

Test(compare, fifty_thousand_pairs)
{
    const struct comparison *c = judge(TIME "reps: 50000", scaled, &(struct factors){{1, 1.5}, 1});
    cr_expect(c->higher == 50000 && c->p > 0 && c->p < 1e-300 && c->verdict == VERDICT_HIGHER);
}

Test(compare, auto_stops_at_the_first_block_that_settles_it)
{
    const struct comparison *c = judge("reps: auto", scaled, &(struct factors){{1, 0.9}, 1.2});
    cr_expect(c->test == TEST_ANYTIME_SIGN && c->pairs == 7 && c->verdict == VERDICT_LOWER);
    c = judge("reps: auto", scaled, &(struct factors){{1, 1}, 1});
    cr_expect(c->pairs == 7 && c->verdict == VERDICT_EQUIVALENT);

    c = judge(THREE_CELLS "reps: auto", scaled, &(struct factors){{1, 0.9}, 1});
    cr_expect(c->pairs == 9 && c->p < 0.05 / 3 && c->verdict == VERDICT_LOWER);
    c = judge("reps: auto\nmax_reps: 30", integers, (int64_t[]){0, 0});
    cr_expect(c->pairs == 15 && c->verdict == VERDICT_UNRESOLVED);
}

static const char *warning_for(const char *keys)
{
    struct campaign *planned = bench_campaign(keys);
    struct buffer warning = {0};
    stopping_warn_too_few(planned, &warning);
    const char *text = test_format("%s", buffer_text(&warning));
    buffer_release(&warning);
    campaign_destroy(planned);
    return text;
}

Test(compare, too_few_reps_are_known_beforehand)
{
    cr_expect_str_empty(warning_for("reps: 6"));
    cr_expect_str_empty(warning_for(THREE_CELLS "reps: 7"));
    cr_expect_str_empty(warning_for(THREE_CELLS "reps: 6\ncorrection: none"));
    cr_expect_str_empty(warning_for("reps: 2\ncompare: [a_bytes]\nexact: [a_bytes]"));
    cr_expect_str_empty(warning_for("reps: 1\narms: [{name: alone}]"));
    expect_contains(warning_for("reps: 5"), "at least 6 reps");
    expect_contains(warning_for(THREE_CELLS "reps: 6"),
                    "3 time comparisons; that takes at least 7");
    expect_contains(warning_for("reps: 10\npairing: block"), "at least 12 reps");
    expect_contains(warning_for("reps: auto\nmax_reps: 12"), "at least 14 reps");
}
