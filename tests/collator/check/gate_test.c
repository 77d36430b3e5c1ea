/* Gates on simulated runs whose truth is known. Run with --verbose for the rates. */
#include "collator/collate.h"
#include "collator/render/render.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/random.h"
#include "tests/collator/compare/bench.h"
#include "tests/support/support.h"

#define TIME "compare: [wall_seconds]\n"
#define GATE(rule) "assert: [{name: g, gate: wall_seconds, " rule "}]\n"
#define STRICT GATE("not_higher_by: 0.02")
#define LENIENT GATE("not_higher_by: 0.02, in_doubt: pass")
#define NOT_HIGHER GATE("verdict: [lower, equivalent, unresolved]")

static const char *cells(int count)
{
    const char *list = "0";
    for (int i = 1; i < count; i++)
        list = test_format("%s, %d", list, i);
    return test_format("matrix: {n: [%s]}\n", list);
}

/* Both arms share the noise and the spikes. The second differs in the first cell only. */
struct world {
    double noise;
    double spikes; /* the share of launches that take 2 to 10 times as long */
    double pareto; /* the scale of a tail that has no mean */
    double change; /* added to a ratio of 1 */
    int period;    /* in one rep of this many, the arm is `factor` times its usual self */
    double factor;
    uint64_t seed;
};

static void launch_in(struct bench_launch *launch, void *context)
{
    struct world *world = context;
    double value = 1 + world->noise * random_unit(&world->seed);
    value *= 1 + world->pareto / (1 - random_unit(&world->seed));
    if (random_unit(&world->seed) < world->spikes)
        value *= 2 + 8 * random_unit(&world->seed);
    if (launch->arm == 1 && launch->cell == 0) {
        value *= 1 + world->change;
        if (world->period > 0 && launch->rep % world->period == world->period - 1)
            value *= world->factor;
    }
    launch->value = value_real(value);
}

static struct report *run_in(const char *keys, struct world *world)
{
    struct campaign *campaign = bench_campaign(keys);
    struct error error;
    struct report *report =
        collate_dataset(bench_run(campaign, launch_in, world), campaign, &error);
    cr_assert_not_null(report, "%s", error.message);
    return report;
}

static struct report *latest;

static void leave(void)
{
    report_destroy(latest);
}

TestSuite(gates, .fini = leave);

/* Expects the first assertion's outcome, and returns the text report. */
static const char *expect_gate(const char *keys, struct world world, enum assertion_outcome outcome,
                               bool in_doubt)
{
    report_destroy(latest);
    latest = run_in(keys, &world);
    struct buffer out = {0};
    struct error error;
    cr_assert(render_report(latest, &(struct render_options){0}, &out, &error));
    const char *text = test_format("%s", buffer_text(&out));
    buffer_release(&out);
    cr_expect_eq(latest->assertions->outcome, outcome, "%s\n%s", keys, text);
    cr_expect_eq(latest->assertions->in_doubt, in_doubt, "%s\n%s", keys, text);
    return text;
}

/* "" if the campaign may run. */
static const char *refusal_of(const char *keys)
{
    struct campaign *campaign = bench_campaign(keys);
    struct error error;
    bool ok = collate_check_campaign(campaign, &error);
    campaign_destroy(campaign);
    cr_expect(ok || error.status == STATUS_BAD_INPUT);
    return ok ? "" : test_format("%s", error.message);
}

Test(gates, one_that_cannot_fail_is_refused_before_the_run)
{
    const char *cases[][2] = {
        {TIME LENIENT "reps: 5", "at least 6 reps"},
        {TIME LENIENT "reps: 10\npairing: block", "at least 12 reps"},
        {TIME LENIENT "reps: auto\nmax_reps: 12", "\"max_reps: 12\""},
        {test_format(TIME LENIENT "%s", cells(26)), "at least 11 reps"},
        {test_format(TIME NOT_HIGHER "%s", cells(26)), "at least 11 reps"},
        {TIME NOT_HIGHER "exact: [wall_seconds]\nreps: 1", "at least 2 reps"},
        {TIME GATE("verdict: [lower, higher, equivalent, unresolved]"), "every verdict"},
        {TIME GATE("verdict: [lower, higher, equivalent]") "exact: [wall_seconds]", "exact metric"},
        {TIME GATE("not_lower_by: 100%"), "cannot fall"},
        {TIME GATE("not_higher_by: 0.02, arms: a") "arms: [{name: a}, {name: b}]",
         "nothing to compare"},
        {TIME STRICT "arms: [{name: a}, {name: b, null_control: true}]", "nothing to compare"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++)
        expect_contains(refusal_of(cases[i][0]), cases[i][1]);
    cr_expect_str_empty(refusal_of(TIME LENIENT "reps: 6"));
    cr_expect_str_empty(refusal_of(TIME LENIENT "exact: [wall_seconds]\nreps: 2"));
    cr_expect_str_empty(refusal_of(test_format(TIME STRICT "%s", cells(26))));
    cr_expect_str_empty(refusal_of(test_format(TIME LENIENT "correction: none\n%s", cells(26))));
}

Test(gates, the_reps_that_it_asks_for_are_just_enough)
{
    struct world slow = {.change = 9};
    const char *gates[] = {LENIENT, NOT_HIGHER};
    for (size_t i = 0; i < ARRAY_COUNT(gates); i++) {
        const char *keys = test_format(TIME "%s%sreps: ", gates[i], cells(26));
        expect_contains(expect_gate(test_format("%s10", keys), slow, ASSERTION_FAILS, true),
                        "needs 11 reps to be able to fail");
        cr_expect_str_empty(refusal_of(test_format("%s11", keys)));
        expect_gate(test_format("%s11", keys), slow, ASSERTION_FAILS, false);
    }
    expect_gate(TIME GATE("verdict: [lower, higher, equivalent, unresolved]"), slow,
                ASSERTION_FAILS, false);
}

Test(gates, doubt_is_marked_in_every_format)
{
    struct world noisy = {.noise = 1};
    expect_contains(expect_gate(TIME STRICT, noisy, ASSERTION_FAILS, true),
                    "The assertion fails, but only in doubt");
    expect_gate(TIME NOT_HIGHER, noisy, ASSERTION_HOLDS, true);
    expect_gate(TIME LENIENT, (struct world){.noise = 0.001}, ASSERTION_HOLDS, false);
    expect_contains(expect_gate(TIME LENIENT, noisy, ASSERTION_HOLDS, true),
                    "The assertion holds, but only in doubt");
    expect_contains(latest->assertions->detail, "1 in doubt");

    SCOPED(buffer_release) struct buffer junit = {0};
    struct error error;
    cr_assert(render_junit(latest, &junit, &error));
    expect_contains(buffer_text(&junit), "<skipped message=\"passes in doubt\"/>");
    json_t *verdict = report_verdict(latest);
    json_t *assertion = json_array_get(json_object_get(verdict, "assertions"), 0);
    cr_expect(json_is_true(json_object_get(assertion, "in_doubt")));
    json_decref(verdict);
}

Test(gates, a_regression_that_the_correction_hides_is_named)
{
    struct world slow_but_once = {.change = 1, .period = 12, .factor = 0.45};
    expect_gate(TIME LENIENT "reps: 12", slow_but_once, ASSERTION_FAILS, false);
    expect_contains(expect_gate(test_format(TIME LENIENT "reps: 12\n%s", cells(60)), slow_but_once,
                                ASSERTION_HOLDS, true),
                    "+100%, which breaks the gate, but could be chance among 60");
}

Test(gates, auto_reps_wait_only_for_the_gates_of_the_cell)
{
    struct world once_beyond = {.change = 0.03, .period = 14, .factor = 1.1};
    const char *keys = TIME "reps: auto\ncells: [{name: x}, {name: y}]\n";
    expect_gate(test_format("%s%s", keys, GATE("not_higher_by: 5%, cells: y")), once_beyond,
                ASSERTION_HOLDS, false);
    cr_expect_eq(latest->data->cells->obtained, 16); /* the fewest for a family of two */
}

Test(gates, auto_reps_go_on_until_the_gate_is_decided)
{
    struct world once_beyond = {.change = 0.03, .period = 14, .factor = 1.1};
    expect_gate(TIME GATE("not_higher_by: 5%") "reps: auto", once_beyond, ASSERTION_HOLDS, false);
    cr_expect_gt(latest->data->cells->obtained, 14);
    struct world once_within = {.change = 0.1, .period = 14, .factor = 0.85};
    expect_gate(TIME GATE("not_higher_by: 5%, in_doubt: pass") "reps: auto", once_within,
                ASSERTION_FAILS, false);
    struct world small = {.change = 0.01, .period = 14, .factor = 1.1};
    expect_gate(TIME GATE("verdict: [lower, equivalent]") "reps: auto", small, ASSERTION_HOLDS,
                false);
    expect_gate(TIME STRICT "reps: auto", (struct world){0}, ASSERTION_HOLDS, false);
    cr_expect_eq(latest->data->cells->obtained, 14);
}

Test(gates, a_slow_minority_of_reps_is_not_the_same)
{
    struct world fifth = {.noise = 0.005, .period = 5, .factor = 10};
    const char *text = expect_gate(TIME STRICT "reps: 100", fifth, ASSERTION_FAILS, false);
    expect_contains(text, "in 20 of 100 reps");
    cr_expect_null(strstr(text, "the same"));
    expect_gate(TIME LENIENT "reps: 100", fifth, ASSERTION_HOLDS, true);
    expect_gate(TIME GATE("not_higher_by: 1000%") "reps: 100", fifth, ASSERTION_HOLDS, false);

    const char *designs[] = {"reps: 15", "reps: 40\npairing: block", "reps: auto"};
    for (size_t i = 0; i < ARRAY_COUNT(designs); i++) {
        struct world world = fifth;
        world.period = i == 0 ? 5 : 10;
        expect_contains(
            expect_gate(test_format(TIME STRICT "%s", designs[i]), world, ASSERTION_HOLDS, true),
            "which the median does not show");
        cr_expect_eq(latest->comparisons->items->verdict, VERDICT_UNRESOLVED);
    }
    expect_gate(TIME STRICT "reps: 30", (struct world){.period = 3, .factor = 10}, ASSERTION_FAILS,
                false);
    fifth.change = -0.3;
    expect_gate(TIME GATE("verdict: lower") "reps: 100", fifth, ASSERTION_FAILS, false);
}

/* Shares of runs. */
struct rates {
    double failed;
    double shown; /* failed, and not in doubt */
    double tailed;
};

static struct rates simulate(const char *name, const char *keys, struct world world, int runs)
{
    struct rates rates = {0};
    world.seed = 2024;
    for (int run = 0; run < runs; run++) {
        struct report *report = run_in(keys, &world);
        bool failed = false;
        bool shown = false;
        bool tailed = false;
        for (size_t i = 0; i < report->assertion_count; i++) {
            const struct assertion_result *result = &report->assertions[i];
            failed |= result->outcome == ASSERTION_FAILS;
            shown |= result->outcome == ASSERTION_FAILS && !result->in_doubt;
        }
        for (size_t i = 0; i < report->comparisons->count; i++)
            tailed |= report->comparisons->items[i].tail.evidence != TAIL_NONE;
        rates.failed += (double)failed / runs;
        rates.shown += (double)shown / runs;
        rates.tailed += (double)tailed / runs;
        report_destroy(report);
    }
    cr_log_info("%s, %d runs: failed %.4f, shown %.4f, tail %.4f", name, runs, rates.failed,
                rates.shown, rates.tailed);
    return rates;
}

Test(gate_simulation, equal_arms_seldom_fail)
{
    struct world noisy = {.noise = 0.5};
    const char *sixty = test_format(TIME "reps: 30\n%s", cells(60));
    const char *lenient = test_format("%s" LENIENT, sixty);
    cr_expect_leq(simulate("60 lenient", lenient, noisy, 300).failed, 0.05);
    cr_expect_leq(simulate("60 strict", test_format("%s" STRICT, sixty), noisy, 300).shown, 0.05);
    cr_expect_gt(
        simulate("60 uncorrected", test_format("%scorrection: none", lenient), noisy, 300).failed,
        0.15);
}

Test(gate_simulation, several_gates_share_one_correction)
{
    const char *keys =
        test_format(TIME "%sassert:\n- {gate: wall_seconds, not_higher_by: 0, in_doubt: pass}\n"
                         "- {gate: wall_seconds, not_lower_by: 0, in_doubt: pass}\n"
                         "- {gate: wall_seconds, verdict: [equivalent, unresolved]}\nreps: ",
                    cells(4));
    struct world noisy = {.noise = 0.5};
    cr_expect_leq(simulate("three gates", test_format("%s30", keys), noisy, 1000).failed, 0.05);
    cr_expect_leq(
        simulate("three gates, auto", test_format("%sauto\nmax_reps: 100", keys), noisy, 300)
            .failed,
        0.05);
}

Test(gate_simulation, one_regression_among_many_still_fails)
{
    struct world slower = {.noise = 0.1, .change = 0.1};
    const char *keys = test_format(TIME LENIENT "reps: 30\n%s", cells(60));
    cr_expect_geq(simulate("10% in 1 of 60", keys, slower, 200).failed, 0.95);
}

Test(gate_simulation, equal_arms_seldom_have_a_tail)
{
    const struct world worlds[] = {{.noise = 0.01, .spikes = 0.02},
                                   {.noise = 0.01, .spikes = 0.07},
                                   {.noise = 0.01, .spikes = 0.2},
                                   {.noise = 0.1, .pareto = 0.03},
                                   {.noise = 1}};
    const char *designs[] = {"reps: 30", "reps: 100", test_format("reps: 30\n%s", cells(10))};
    for (size_t i = 0; i < ARRAY_COUNT(worlds); i++) {
        for (size_t j = 0; j < ARRAY_COUNT(designs); j++) {
            struct rates rates =
                simulate(test_format("world %zu, design %zu", i, j),
                         test_format(TIME STRICT "%s", designs[j]), worlds[i], j < 2 ? 2000 : 400);
            cr_expect_leq(rates.tailed, 0.07);
            cr_expect_leq(rates.shown, 0.05);
        }
    }
}
