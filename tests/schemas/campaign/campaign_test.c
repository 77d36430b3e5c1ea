#include "tests/schemas/campaign/fixture.h"

Test(campaign, has_defaults)
{
    const struct campaign *campaign = fixture_campaign(ONE_ARM);
    cr_expect_eq(campaign->reps, 10);
    cr_expect_eq(campaign->correction, CORRECTION_HOLM);
    cr_expect_eq(campaign->pairing, PAIRING_REP);
    cr_expect_eq(campaign->margin, 0.02);
    cr_expect_str_eq(campaign->compare.items[0], "wall_seconds");
    cr_expect_str_eq(campaign->compare.items[1], "peak_rss_bytes");
    cr_assert_eq(campaign->cell_count, 1);
    cr_expect_str_eq(campaign->cells[0].name, "default");
    cr_expect_eq(campaign->cells[0].shape.ranks, 0);
    cr_expect_eq(campaign->cells[0].shape.pin, PIN_COMPACT);
}

Test(campaign, auto_reps_come_in_whole_blocks)
{
    const struct campaign *campaign =
        fixture_campaign(ONE_ARM "reps: auto\nmax_reps: 31\nmax_time: 2m");
    cr_expect(campaign->auto_reps && campaign->pairing == PAIRING_BLOCK);
    cr_expect_eq(campaign->reps, 30);
    cr_expect_eq(campaign->max_seconds, 120);
    fixture_expect_refused(ONE_ARM "reps: auto\npairing: rep", "always pairs by block");
    fixture_expect_refused(ONE_ARM "reps: 7\npairing: block", "must be even");
    fixture_expect_refused(ONE_ARM "max_reps: 8", "goes with \"reps: auto\"");
}

Test(campaign, points_at_a_slip)
{
    fixture_expect_refused(
        ONE_ARM "cells:\n  - {name: 2x8, rank: 2}",
        "c.yaml:5:17: unknown key \"rank\" in cell \"2x8\"; did you mean \"ranks\"?");
    fixture_expect_refused(ONE_ARM "asert: []",
                           "4:1: unknown key \"asert\" in the campaign; did you mean \"assert\"?");
    fixture_expect_refused("arms: [{name: a, comand: x}]",
                           "in arm \"a\"; did you mean \"command\"?");
    fixture_expect_refused(ONE_ARM "reps: 0", "4:7: \"reps\" must be a whole number");
    fixture_expect_refused(ONE_ARM "pin: tight", "compact, spread, numa or observe");
    fixture_expect_refused(ONE_ARM "margin: 2", "write 2% or 0.02");
    fixture_expect_refused(ONE_ARM "compare: [a, a]", "named twice");
    fixture_expect_refused(ONE_ARM "compare: [solve time]", "cannot name a metric");
    fixture_expect_refused("arms: [{name: a}]", "has no \"command\"");
    fixture_expect_refused("arms: []", "one or more");
    fixture_expect_refused("command: x\narms: [{name: a}, {name: a}]", "two arms are named");
    fixture_expect_refused("command: x\narms: [{name: \"a\\nb\"}]", "line break");
}

Test(campaign, a_later_version_asks_for_an_upgrade)
{
    static const char text[] = "novelty: 1\nschema: evenarm.campaign/2\n";
    struct error error;
    cr_assert_null(campaign_parse(text, strlen(text), "c", "/", &error));
    expect_contains(error.message, "upgrade");
}

Test(campaign, reads_the_same_however_it_was_saved)
{
    static const char text[] = "schema: evenarm.campaign/1\r\nname: t\r\n" ONE_ARM;
    char wide[2 * sizeof text] = "\xFF\xFE";
    for (size_t i = 0; text[i]; i++)
        wide[2 + 2 * i] = text[i];
    struct error error;
    struct campaign *campaign = campaign_parse(wide, sizeof wide, "c", "/", &error);
    cr_assert(campaign, "%s", error.message);
    cr_expect_str_eq(campaign->text, fixture_campaign(ONE_ARM)->text);
    campaign_destroy(campaign);
}

Test(campaign, arms_inherit_and_override)
{
    const struct campaign *campaign = fixture_campaign(
        "command: [solve, '{n}']\nvars: {n: 1}\nref: main\nbuild: make\nidentity: '*.so'\narms:\n"
        "- {name: main, vars: {n: 2}, args: --fast}\n"
        "- {name: again, null_control: yes}\n"
        "- {name: wip, working_tree: true, patches: [a.patch], threads: 4, pin: observe}\n"
        "- {name: no, binary: bin/old, baseline: [wip, main]}\n");
    const struct campaign_arm *arms = campaign->arms;
    cr_expect_str_eq(fixture_command(campaign, 0, 0), "solve|2|--fast");
    cr_expect_str_eq(fixture_command(campaign, 1, 0), "solve|2|--fast");
    cr_expect_str_eq(fixture_command(campaign, 2, 0), "solve|1");
    cr_expect_str_eq(fixture_command(campaign, 3, 0), "/here/bin/old|1");
    cr_expect(arms[1].null_control && arms[1].source == SOURCE_REF && arms[1].build.count == 1);
    cr_expect_eq(arms[2].source, SOURCE_WORKING_TREE);
    cr_expect(arms[3].source == SOURCE_NONE && arms[3].build.count == 0);
    cr_expect(arms[0].baseline_count == 0 && arms[2].baseline_count == 1 && !arms[2].baselines[0]);
    cr_expect(arms[3].baseline_count == 2 && arms[3].baselines[0] == 2 && !arms[3].baselines[1]);
    cr_expect_str_eq(arms[3].identity.items[0], "*.so");
    struct shape shape = campaign_shape(&arms[2], &campaign->cells[0]);
    cr_expect(shape.threads == 4 && shape.pin == PIN_OBSERVE);
}

Test(campaign, refuses_arms_that_make_no_sense)
{
    static const char *const cases[][2] = {
        {"baseline: mian", "did you mean \"main\"?"},
        {"baseline: b", "its own baseline"},
        {"ref: x, working_tree: true", "only one of"},
        {"ref: --upload-pack=x", "cannot begin with"},
        {"patches: p", "\"patches\" needs a source"},
        {"build: make", "\"build\" needs a source"},
        {"sha256: abc", "64 hexadecimal digits"},
        {"binary: p, command: a | b", "write {binary}"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        fixture_expect_refused(
            test_format("command: x\narms: [{name: main}, {name: b, %s}]", cases[i][0]),
            cases[i][1]);
    fixture_expect_refused(ONE_ARM "build: make", "\"build\" needs a source");
}

Test(campaign, reads_every_source_of_metrics)
{
    const struct campaign *campaign = fixture_campaign(
        ONE_ARM "metrics:\n"
                "  a: {file: '{arm}.json', pointer: /x/0, scale: 1e-3}\n"
                "  b: {pytest_benchmark: t.json, benchmark: 'm.py::t[p]', field: min}\n"
                "  c: {google_benchmark: g.json, benchmark: BM/8}\n"
                "  d: {stdout: 'took ([0-9]{1,3})', take: last, optional: true}\n"
                "  e: {file: log, pattern: x}\n"
                "  f: {over_ranks: sum}\n"
                "expect: {metrics: [f], config: {layout: '{arm}'}, values: [{file: f, pointer: /l, "
                "equals: 1}]}\n"
                "same_work: [terms, {metric: energy, relative: 1e-9}]\n");
    static const enum metric_source sources[] = {
        METRIC_FROM_POINTER, METRIC_FROM_PYTEST_BENCHMARK, METRIC_FROM_GOOGLE_BENCHMARK,
        METRIC_FROM_STDOUT,  METRIC_FROM_TEXT_FILE,        METRIC_FROM_RESULT};
    cr_assert_eq(campaign->metric_count, 6);
    for (size_t i = 0; i < 6; i++)
        cr_expect_eq(campaign->metrics[i].source, sources[i]);
    cr_expect_eq(campaign->metrics[0].scale, 1e-3);
    cr_expect_str_eq(campaign->metrics[1].file, "t.json");
    cr_expect(campaign->metrics[3].take == TAKE_LAST && campaign->metrics[3].optional);
    cr_expect_str_eq(campaign->metrics[5].name, "f");
    cr_expect_eq(campaign->metrics[5].over_ranks, REDUCTION_SUM);
    cr_assert_eq(campaign->expectation_count, 2);
    cr_expect_str_eq(campaign->expectations[0].pointer, "/config/layout");
    cr_expect(campaign->same_work[0].relative == 0 && campaign->same_work[1].relative == 1e-9);
}

Test(campaign, refuses_metrics_that_could_not_be_read)
{
    static const char *const cases[][2] = {
        {"file: f", "needs a \"pointer\" or a \"pattern\""},
        {"file: f, pointer: a.b", "begins with \"/\""},
        {"pytest_benchmark: f", "has no \"benchmark\""},
        {"stdout: a, stderr: b", "unknown key \"stderr\""},
        {"stdout: '(\\d+)'", "write [0-9]"},
        {"stdout: 'a.*?b'", "no lazy"},
        {"stdout: '((a{200}){200}){200}'", "longer than the limit"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        fixture_expect_refused(test_format(ONE_ARM "metrics: {m: {%s}}", cases[i][0]), cases[i][1]);
}

Test(campaign, loading_finds_its_folder_and_compiles_its_patterns, .init = scratch_enter,
     .fini = scratch_leave)
{
    struct error error;
    const char *text = fixture_campaign(ONE_ARM)->text;
    scratch_write("é 1/c.yaml", text);
    struct campaign *campaign = campaign_load("é 1/c.yaml", &error);
    cr_expect_str_eq(campaign->folder, shell("cd é* && printf %%s \"$(pwd -P)\"").out);
    campaign_destroy(campaign);
    scratch_write("c.yaml", test_format("%smetrics: {m: {stdout: '(a'}}", text));
    cr_expect_null(campaign_load("c.yaml", &error));
    expect_contains(error.message, "c.yaml:4:11: not a POSIX extended");
}

Test(campaign, an_edit_may_change_conclusions_and_limits_but_not_launches)
{
    const struct campaign *frozen = fixture_campaign(ONE_ARM "reps: 6\nmatrix: {n: [1, 2]}");
    static const char *const cases[][2] = {
        {"reps: \"6\"\nmatrix: {n: [1, 2]}\ntimeout: 1h\nmargin: 5%\nassert: [{name: x}]", NULL},
        {"reps: 8\nmatrix: {n: [1, 2]}", NULL},
        {"reps: 4\nmatrix: {n: [1, 2]}", "c.yaml:4:7: a lower \"reps\" differs"},
        {"reps: auto\nmatrix: {n: [1, 2]}", "c.yaml:4:7: \"reps\" differs"},
        {"reps: 6\nmatrix: {n: [1, 2]}\nenv: {A: b}", "\"env\" differs"},
        {"reps: 6\nmatrix: {n: [1, 2]}\nthreads: 2", "cell \"n=1\" differs"},
        {"reps: 6\nmatrix: {n: [1, 2, 3]}", "cell \"n=3\" differs"},
        {"reps: 6\nmatrix: {n: [1]}", "leaving out cell \"n=2\""},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct error error;
        const struct campaign *edited = fixture_campaign(test_format(ONE_ARM "%s", cases[i][0]));
        cr_assert_eq(campaign_check_same_launches(frozen, edited, &error), !cases[i][1], "case %zu",
                     i);
        if (cases[i][1])
            expect_contains(error.message, cases[i][1]);
    }
}
