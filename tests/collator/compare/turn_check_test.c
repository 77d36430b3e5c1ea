/* The self-check of interleaving, on a simulated machine. */
#include "collator/compare/turn_check.h"
#include "schemas/campaign/interleave.h"
#include "schemas/util/array.h"
#include "schemas/util/random.h"
#include "tests/collator/check/judged.h"
#include "tests/collator/compare/bench.h"
#include "tests/support/support.h"

#define INTERLEAVED "interleave: true\ncompare: [wall_seconds]\n"
#define TRIALS 200

struct turn_world {
    double ratio; /* back to back */
    double of_short;
    double of_long;
    double noise;
    uint64_t seed;
};

static void launch_in_turns(struct bench_launch *launch, void *context)
{
    struct turn_world *world = context;
    bool is_long = campaign_has_long_turns(launch->rep);
    double noise = world->noise * (is_long ? 2 : 1) * (random_unit(&world->seed) - 0.5);
    double factor = is_long ? world->of_long : world->of_short;
    launch->value = value_real((launch->arm ? factor : 1) * (1 + noise));
}

static const char *note_on(const struct comparison_set *set, const char *topic, bool is_warning)
{
    for (size_t i = 0; i < set->note_count; i++)
        if (strcmp(set->notes[i].topic, topic) == 0 && set->notes[i].is_warning == is_warning)
            return test_format("%s", set->notes[i].text);
    return "";
}

/* Counts of trials. */
struct turn_counts {
    int verdicts[VERDICT_EQUIVALENT + 1];
    int warned;
    int missed; /* the interval, which gates read, leaves out the true ratio */
    int misled; /* missed, with no warning */
    const char *advice;
};

static struct turn_counts run_trials(const char *keys, struct turn_world world)
{
    struct campaign *campaign = bench_campaign(keys);
    struct turn_counts counts = {0};
    for (int i = 0; i < TRIALS; i++) {
        struct dataset *data = bench_run(campaign, launch_in_turns, &world);
        struct comparison_set *set = comparison_set_create(data, campaign);
        counts.verdicts[set->items[0].verdict]++;
        counts.warned += note_on(set, "turns", true)[0] != '\0';
        bool missed = set->items[0].low > world.ratio || set->items[0].high < world.ratio;
        counts.missed += missed;
        counts.misled += missed && !set->items[0].turns.depends;
        counts.advice = note_on(set, "advice", false);
        comparison_set_destroy(set);
        dataset_destroy(data);
    }
    campaign_destroy(campaign);
    return counts;
}

Test(turn_check, a_bias_is_reported_and_gives_no_claim)
{
    const char *const keys[] = {INTERLEAVED "reps: auto\n", INTERLEAVED "reps: 20\n"};
    for (size_t i = 0; i < 2; i++) {
        struct turn_counts counts =
            run_trials(keys[i], (struct turn_world){1, 1.16, 1.04, 0.03, 1});
        cr_expect_eq(counts.verdicts[VERDICT_UNRESOLVED], TRIALS);
        cr_expect_eq(counts.warned, TRIALS);
        cr_expect_eq(counts.missed, 0);
    }
}

/* The ratios are those of programs that use the cache differently. Each noise is about as large as
 * the gap between the turns, so the gap is often not significant. */
Test(turn_check, a_bias_that_noise_hides_seldom_misleads)
{
    static const struct turn_world worlds[] = {{1, 1.16, 1.04, 0.2, 8},
                                               {0.82, 0.97, 0.857, 0.2, 9},
                                               {0.82, 0.87, 0.832, 0.1, 10},
                                               {1.03, 0.99, 1.02, 0.1, 11}};
    for (size_t i = 0; i < ARRAY_COUNT(worlds); i++) {
        cr_expect_leq(run_trials(INTERLEAVED "reps: 26\n", worlds[i]).misled, TRIALS / 20);
        cr_expect_leq(run_trials(INTERLEAVED "reps: auto\nmax_reps: 60\n", worlds[i]).misled,
                      TRIALS / 20);
    }
}

/* Each gap is near the limit of detection. The bias of the long turns is that of a cache which
 * fills at once (1/9 of the gap), or so slowly that short turns add little to it. */
Test(turn_check, a_bias_that_saturates_or_is_barely_detected_seldom_misleads)
{
    static const struct turn_world worlds[] = {{1, 1.0044, 1.0004, 0.01, 12},
                                               {1, 1.003, 1.001, 0.01, 13},
                                               {1, 1.006, 1.002, 0.01, 14},
                                               {0.94, 0.98, 0.96, 0.1, 15},
                                               {0.83, 1.02, 0.95, 0.25, 16}};
    for (size_t i = 0; i < ARRAY_COUNT(worlds); i++) {
        cr_expect_leq(run_trials(INTERLEAVED "reps: 26\n", worlds[i]).misled, TRIALS / 20);
        cr_expect_leq(
            run_trials(INTERLEAVED "reps: auto\nmax_reps: 40\nmargin: 0.01%\n", worlds[i]).misled,
            TRIALS / 20);
    }
}

Test(turn_check, a_gap_that_is_small_beside_the_change_is_not_reported)
{
    struct turn_counts counts =
        run_trials(INTERLEAVED "reps: 20\n", (struct turn_world){3, 2.95, 2.995, 0.01, 17});
    cr_expect_eq(counts.verdicts[VERDICT_HIGHER], TRIALS);
    cr_expect_eq(counts.warned, 0);
    cr_expect_leq(counts.missed, TRIALS / 20);
}

Test(turn_check, both_lengths_of_turn_have_both_orders_and_two_blocks_in_the_least_reps)
{
    int shorts = 0;
    for (int rep = 0; rep < 62; rep += 2) {
        cr_expect_eq(campaign_has_long_turns(rep), campaign_has_long_turns(rep + 1));
        shorts += campaign_has_long_turns(rep) ? 0 : 2;
        cr_expect(rep + 2 != TURN_CHECK_REPS || shorts == TURN_CHECK_REPS / 2);
    }
    cr_expect_eq(shorts, 22);
}

Test(turn_check, a_regression_that_turns_hide_is_within_the_interval)
{
    struct turn_counts counts =
        run_trials(INTERLEAVED "reps: auto\n", (struct turn_world){1.03, 0.95, 1.01, 0.01, 2});
    cr_expect_eq(counts.verdicts[VERDICT_UNRESOLVED], TRIALS);
    cr_expect_eq(counts.missed, 0);
}

Test(turn_check, a_claim_that_long_turns_support_stands)
{
    struct turn_counts counts =
        run_trials(INTERLEAVED "reps: auto\n", (struct turn_world){0.82, 0.87, 0.83, 0.02, 3});
    cr_expect_eq(counts.verdicts[VERDICT_LOWER], TRIALS);
    cr_expect_leq(counts.missed, TRIALS / 20);
}

Test(turn_check, without_a_bias_changes_are_found_and_equal_arms_are_not_called_different)
{
    const char *keys = INTERLEAVED "reps: auto\nmargin: 0.2%\n";
    struct turn_counts counts = run_trials(keys, (struct turn_world){1.01, 1.01, 1.01, 0.014, 4});
    cr_expect_geq(counts.verdicts[VERDICT_HIGHER], TRIALS * 95 / 100);
    counts = run_trials(keys, (struct turn_world){1, 1, 1, 0.02, 5});
    cr_expect_leq(counts.verdicts[VERDICT_HIGHER] + counts.verdicts[VERDICT_LOWER], TRIALS / 20);
}

Test(turn_check, too_few_reps_for_the_check_give_no_verdict)
{
    struct turn_counts counts =
        run_trials(INTERLEAVED "reps: 7\n", (struct turn_world){2, 2, 2, 0.01, 6});
    cr_expect_eq(counts.verdicts[VERDICT_UNRESOLVED], TRIALS);
}

Test(turn_check, a_noisy_plain_run_gets_advice_with_a_count_of_reps)
{
    struct turn_world world = {1, 1, 1, 0.3, 7};
    const char *advice = run_trials("compare: [wall_seconds]\nreps: 20\n", world).advice;
    expect_contains(advice, "would take about ");
    expect_contains(advice, "--interleave");
    expect_lacks(run_trials(INTERLEAVED "reps: 20\n", world).advice, "--interleave");
}

#define LIMIT "not_higher_by: 2%, in_doubt: pass"

/* Each rep's ratio is that of its turn, plus one of five steps of `noise`. */
static enum status gate_status(const char *path, const char *rule, int reps,
                               struct turn_world world)
{
    struct made_run *run =
        judged_start(path, test_format(INTERLEAVED "reps: %d\narms: [{name: a}, {name: b}]\n"
                                                   "assert: [{name: g, gate: wall_seconds, %s}]\n",
                                       reps, rule));
    for (int rep = 0; rep < reps; rep++) {
        double ratio = (campaign_has_long_turns(rep) ? world.of_long : world.of_short) +
                       world.noise * (rep * 2 % 5 - 2) + 1e-5 * rep;
        made_run_add(run, "default", "a", rep, "wall_seconds=1.0");
        made_run_add(run, "default", "b", rep, test_format("wall_seconds=%f", ratio));
    }
    return judged()->status;
}

Test(turn_check, a_gate_does_not_pass_doubt_that_a_bias_causes, .init = scratch_enter,
     .fini = judged_leave)
{
    struct turn_world biased = {.of_short = 0.95, .of_long = 1.01};
    cr_expect_eq(
        gate_status("even", LIMIT, 20, (struct turn_world){.of_short = 1.01, .of_long = 1.01}),
        STATUS_OK);
    cr_expect_eq(gate_status("biased", LIMIT, 20, biased), STATUS_FAILED);
    cr_expect_eq(gate_status("few", LIMIT, 8, biased), STATUS_FAILED);
}

Test(turn_check, a_gate_does_not_pass_doubt_if_every_rep_breaks_it, .init = scratch_enter,
     .fini = judged_leave)
{
    static const char *const rules[] = {LIMIT, "verdict: [lower, equivalent, unresolved]"};
    for (size_t i = 0; i < ARRAY_COUNT(rules); i++) {
        struct turn_world world = {.of_short = 1.2, .of_long = 1.2, .noise = 0.05};
        cr_expect_eq(gate_status(test_format("slower%zu", i), rules[i], 10, world), STATUS_FAILED);
        const struct report *report = judged();
        cr_expect_lt(report->comparisons->items[0].low, 1);
        cr_expect(report->assertions->in_doubt);
        world.of_short = world.of_long = 1;
        cr_expect_eq(gate_status(test_format("equal%zu", i), rules[i], 10, world), STATUS_OK);
        world.of_short = world.of_long = 0.8;
        cr_expect_eq(gate_status(test_format("faster%zu", i), rules[i], 10, world), STATUS_OK);
    }
}
