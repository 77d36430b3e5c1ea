#include "tests/collator/render/shown.h"

#include "collator/table/escape.h"

#define ARMS "arms: [{name: A, args: [1]}, {name: B, args: [2]}]\n"

/* The cell's n is the true ratio. Reps scatter around it by 1% for each step of this pattern. */
static void scattered(struct staged *staged, double scatter)
{
    double noise = 1 + scatter * (staged->launch.rep % 3 - 1);
    stage_metric(staged, "wall_seconds", staged->launch.arm == 0 ? 1 : staged->n * noise);
    stage_metric(staged, "peak_rss_bytes", 1 << 20);
}

static void quiet(struct staged *staged)
{
    scattered(staged, 0.01);
}

static void noisy(struct staged *staged)
{
    scattered(staged, 0.1);
}

static const char *verdict_at(double ratio, int reps, stage_model *model)
{
    return shown_text(test_format(ARMS "reps: %d\ncells: [{name: c, vars: {n: %g}}]", reps, ratio),
                      model);
}

static void expect_start(const char *text, const char *start)
{
    cr_assert(strncmp(text, start, strlen(start)) == 0, "wanted \"%s\" first in:\n%s", start, text);
}

Test(verdict, it_comes_first_in_plain_words)
{
    expect_start(verdict_at(0.8, 6, quiet), "B is faster than A: 20% less wall time (19% to 21%).\n"
                                            "B has the same peak memory as A, within 2%.\n");
    expect_start(verdict_at(1.5, 6, quiet), "B is slower than A: 50% more wall time (48% to 52%).");
    expect_start(verdict_at(3, 6, quiet),
                 "B is slower than A: 3.00× the wall time (2.97× to 3.03×)");
}

Test(verdict, unresolved_is_not_the_same)
{
    expect_start(verdict_at(1, 6, quiet), "B has the same wall time as A, within 2%.");
    expect_start(verdict_at(1, 6, noisy),
                 "Unresolved: B may have from 10% less to 10% more wall time than A.");
}

Test(verdict, one_rep_claims_nothing)
{
    const char *text = verdict_at(0.5, 1, quiet);
    expect_start(text, "Unresolved: wall time of B against A (needs 6 reps).");
    expect_lacks(text, "faster");
}

static void timing_out(struct staged *staged)
{
    stage_metric(staged, "wall_seconds", staged->launch.arm == 0 ? 5 : 1);
    stage_metric(staged, "peak_rss_bytes", 1);
    if (staged->launch.arm == 0) {
        staged->launch.status = LAUNCH_TIMEOUT;
        staged->launch.cause = "it timed out";
    }
}

Test(verdict, a_timeout_gives_a_bound_and_no_speedup)
{
    const char *text = verdict_at(1, 6, timing_out);
    expect_start(text, "INCOMPLETE 0 of 6 reps finished.\nA timed out, so there is only a bound: "
                       "B has at most 0.20× the wall time of A.");
    expect_contains(text, "≤ 0.20×");
    expect_lacks(text, "faster");
    expect_lacks(text, "PASS");
}

static void from_zero(struct staged *staged)
{
    stage_metric(staged, "wall_seconds", (double)staged->launch.arm);
    stage_metric(staged, "peak_rss_bytes", 0);
}

Test(verdict, a_baseline_of_zero_prints_without_a_ratio)
{
    static const char *const formats[] = {"text", "markdown", "csv", "latex", "html"};
    expect_start(verdict_at(1, 6, from_zero), "B has higher wall time than A.");
    for (size_t i = 0; i < 5; i++) {
        const char *shown = shown_as(formats[i], NULL, ARMS, from_zero);
        expect_contains(shown, "higher");
        expect_lacks(shown, "nan");
        expect_lacks(shown, "inf");
    }
}

Test(verdict, many_cells_are_counted)
{
    expect_start(shown_text(ARMS "reps: 12\nmatrix: {n: [0.5, 0.8, 1, 1.5]}", noisy),
                 "B against A, wall time: lower in 2 cells (0.50× to 0.80×), higher in 1 (1.50×), "
                 "unresolved in 1.\nB against A, peak memory: equivalent in all 4 cells.\n");
    expect_start(shown_text("reps: 8\ncorrection: none\ncells: [{name: c, vars: {n: 0.5}}]\n"
                            "arms: [{name: a}, {name: b}, {name: c}, {name: d}, {name: e},\n"
                            "       {name: f}, {name: g}]",
                            quiet),
                 "Of 12 comparisons, 6 are better and 6 equivalent, without a correction");
}

#define ASSERTIONS                                     \
    ARMS "assert:\n"                                   \
         "- {name: fine, holds: A.wall_seconds > 0}\n" \
         "- {name: a<b, holds: A.wall_seconds > 2}\n"

Test(verdict, a_failed_assertion_leads)
{
    const char *text = shown_text(ASSERTIONS, quiet);
    expect_start(text, "FAIL 1 of 2 assertions fails.\n");
    cr_assert_lt(strstr(text, "FAIL a<b A.wall_seconds > 2\n"), strstr(text, "PASS fine\n"));
    expect_contains(shown_as("csv", NULL, ASSERTIONS, quiet), "\nchecks\noutcome,");
}

static void crashing_last(struct staged *staged)
{
    quiet(staged);
    if (staged->launch.rep == 9) {
        staged->launch.status = LAUNCH_FAILED;
        staged->launch.cause = "it crashed";
    }
}

Test(verdict, nothing_in_an_incomplete_run_is_a_pass)
{
    const char *text = shown_text(ASSERTIONS, crashing_last);
    expect_start(text, "INCOMPLETE 9 of 10 reps finished. 1 of 2 assertions fails.\n");
    expect_contains(text, "it crashed");
    expect_contains(text, "HOLDS fine\n");
    expect_lacks(text, "PASS");
}

Test(verdict, colour_needs_a_terminal_that_wants_it)
{
    struct report *report = shown_report(ASSERTIONS, quiet);
    struct render_options options = {.terminal = {.color = true, .width = 40}};
    struct buffer out = {0};
    struct error error;
    cr_assert(render_report(report, &options, &out, &error));
    const char *text = shown_buffer(&out);
    expect_contains(text, "\033[31mFAIL\033[0m");
    expect_contains(text, "B has the same wall time as A, within\n2%.");
    expect_lacks(shown_text(ASSERTIONS, quiet), "\033");
    report_destroy(report);
}

Test(verdict, an_unknown_table_lists_the_known)
{
    struct report *report = shown_report(ARMS "tables: [{name: Mine, values: n}]", quiet);
    struct buffer out = {0};
    struct error error;
    cr_assert_not(render_report(report, &(struct render_options){.table = "x"}, &out, &error));
    cr_assert_eq(error.status, STATUS_BAD_INPUT);
    expect_contains(error.message, "\"Mine\", comparisons, arms");
    report_destroy(report);
}

static const char *junit_of(const char *yaml, stage_model *model)
{
    struct report *report = shown_report(yaml, model);
    struct buffer out = {0};
    struct error error;
    cr_assert(render_junit(report, &out, &error));
    report_destroy(report);
    return shown_buffer(&out);
}

Test(junit, each_assertion_is_a_case)
{
    const char *xml = junit_of(ASSERTIONS, quiet);
    expect_contains(xml, "tests=\"3\" failures=\"1\" errors=\"0\" time=\"0\" skipped=\"0\"");
    expect_contains(xml, "name=\"a&lt;b\" time=\"0\">\n      <failure type=\"holds\"");
    cr_assert_eq(shown_count(xml, "<testcase"), 3);
}

Test(junit, an_incomplete_run_is_an_error_even_without_assertions)
{
    const char *xml = junit_of(ARMS, timing_out);
    expect_contains(xml, "tests=\"1\" failures=\"0\" errors=\"1\"");
    cr_assert_eq(shown_count(xml, "<error "), 1);
}

Test(summary, a_huge_report_is_cut_to_what_github_takes)
{
    struct report *report = shown_report(ASSERTIONS, quiet);
    for (int i = 0; i < 100; i++)
        report_add_finding(report, FINDING_WARNING, "test", "w%20000d", i);
    struct buffer out = {0};
    struct error error;
    cr_assert(render_summary(report, &out, &error));
    cr_assert_lt(out.length, 1 << 20);
    const char *text = shown_buffer(&out);
    expect_start(text, "## FAIL: 1 of 2 assertions fails.");
    cr_assert_not_null(strstr(text, "The report is cut here"));
    report_destroy(report);
}

Test(verdict, several_arms_are_told_metric_by_metric)
{
    expect_start(shown_text("reps: 8\ncells: [{name: default, vars: {n: 0.8}}]\n"
                            "arms: [{name: A}, {name: B, args: [2]}, {name: C, args: [3]}]",
                            quiet),
                 "B is faster than A: 20% less wall time (19% to 21%).\n"
                 "C is faster than A: 20% less wall time (19% to 21%).\n"
                 "B has the same peak memory as A, within 2%.\n");
}

Test(verdict, a_plain_ab_fits_80_columns)
{
    const char *lines = shown_as("text", NULL, ARMS "reps: auto", noisy);
    struct buffer line = {0};
    while (escape_next_line(&lines, &line))
        cr_assert_leq(escape_width(buffer_text(&line)), 80, "%s", buffer_text(&line));
    buffer_release(&line);
}
