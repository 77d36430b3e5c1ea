#include "tests/collator/render/shown.h"

#include "collator/plot/drawing.h"
#include "schemas/util/random.h"

#include <math.h>

TestSuite(plot, .init = scratch_enter, .fini = scratch_leave);

static const char *labels_of(enum number_style style, bool is_log, double least, double most)
{
    struct axis axis = {.to = 100, .style = style, .is_log = is_log};
    axis_include(&axis, least);
    axis_include(&axis, most);
    axis_settle(&axis, 0.05);
    struct ticks ticks = axis_ticks(&axis, 6);
    struct buffer labels = {0};
    for (size_t i = 0; i < ticks.count; i++)
        buffer_printf(&labels, "%s%s", i > 0 ? ", " : "", axis_label(&axis, ticks.values[i]).text);
    return shown_buffer(&labels);
}

Test(plot, ticks_are_round_in_the_unit_that_is_read)
{
    cr_assert_str_eq(labels_of(NUMBER_STYLE_BYTES, true, 500e3, 4.2e6),
                     "512 KiB, 1 MiB, 2 MiB, 4 MiB");
    cr_assert_str_eq(labels_of(NUMBER_STYLE_SECONDS, true, 0.1, 2),
                     "100 ms, 200 ms, 500 ms, 1 s, 2 s");
    cr_assert_str_eq(labels_of(NUMBER_STYLE_RATIO, true, 0.9, 1.1), "0.9×, 0.95×, 1×, 1.05×, 1.1×");
    cr_assert_str_eq(labels_of(NUMBER_STYLE_BYTES, false, 0.85e6, 1.2e6),
                     "0.8 MiB, 0.9 MiB, 1 MiB, 1.1 MiB");
    cr_assert_str_eq(labels_of(NUMBER_STYLE_PERCENT, false, 0, 1), "0%, 20%, 40%, 60%, 80%, 100%");
    cr_assert_str_eq(labels_of(NUMBER_STYLE_NUMBER, true, -2, 2), "-2, -1, 0, 1, 2");
}

Test(plot, any_range_stays_on_its_axis)
{
    uint64_t seed = 7;
    for (int evaluation = 0; evaluation < 5000; evaluation++) {
        struct axis axis = {.from = 10,
                            .to = 90,
                            .style = (enum number_style)(evaluation % 5),
                            .is_log = evaluation % 2};
        double span = evaluation % 3 == 0 ? 640 : 6;
        double first = pow(10, span * (random_unit(&seed) - 0.52)) * (evaluation % 7 == 0 ? -1 : 1);
        double second = evaluation % 11 == 0 ? first : pow(10, span * (random_unit(&seed) - 0.52));
        axis_include(&axis, first);
        axis_include(&axis, second);
        axis_settle(&axis, 0.05);
        double low = axis_pixel(&axis, fmin(first, second));
        double high = axis_pixel(&axis, fmax(first, second));
        struct ticks ticks = axis_ticks(&axis, 6);
        if (!(10 <= low && low <= high && high <= 90) || ticks.count < 1 || ticks.count > 6)
            cr_assert_fail("%g and %g: %g, %g, %zu ticks", first, second, low, high, ticks.count);
    }
}

static void scaling(struct staged *staged)
{
    stage_metric(staged, "wall_seconds",
                 (0.1 + 0.9 / staged->n) / (double)(1 + staged->launch.arm));
    stage_metric(staged, "peak_rss_bytes", (64 << 20) / staged->n);
}

static const char campaign[] = "reps: 8\narms: [{name: A, args: [1]}, {name: B, args: [2]}]\n"
                               "matrix: {n: [1, 2, 4]}\nexact: peak_rss_bytes\n"
                               "tables:\n- {name: Strong, scaling: wall_seconds, over: n}\n"
                               "- {name: Unplotted, ladder: wall_seconds, over: n, plot: false}\n"
                               "plots:\n- {name: ../Memory, ladder: peak_rss_bytes, over: n}\n"
                               "- {name: memory, ladder: peak_rss_bytes, over: n, axes: linear}\n";

Test(plot, each_plot_is_saved_under_a_safe_name_of_its_own)
{
    struct report *report = shown_report(campaign, scaling);
    struct error error;
    cr_assert(render_plots(report, "out/plots", &error), "%s", error.message);
    report_destroy(report);
    cr_assert_str_eq(shell("cd out/plots && LC_ALL=C ls | xargs").out,
                     "forest-peak-rss-bytes.svg forest-wall-seconds.svg memory.svg memory_2.svg "
                     "pairs-wall-seconds.svg strong-efficiency.svg strong-peak-memory.svg "
                     "strong-speed-up.svg strong.svg\n");
    expect_contains(scratch_read("out/plots/memory.svg"), "log axes");
    expect_lacks(scratch_read("out/plots/memory_2.svg"), "log axes");
    cr_assert_eq(shown_count(scratch_read("out/plots/forest-wall-seconds.svg"), ">0.50×<"), 3);
    const char *pairs = scratch_read("out/plots/pairs-wall-seconds.svg");
    cr_assert_eq(shown_count(pairs, "class=\"thin\""), 12);
    cr_assert_eq(shown_count(pairs, "class=\"thin dashed\""), 12);
}

Test(plot, the_page_starts_with_the_verdict_and_needs_nothing_else)
{
    const char *page = shown_as("html", NULL, campaign, scaling);
    static const char *const order[] = {"class=\"verdict", "Ratios</h2>", "Scaling</h2>",
                                        "Pairs</h2>",      "Tables</h2>", "Placement</h2>",
                                        "Identities</h2>", NULL};
    const char *at = page;
    for (const char *const *part = order; *part; part++)
        cr_assert_not_null(at = strstr(at, *part), "%s is missing or misplaced", *part);
    cr_assert_eq(shown_count(page, "<svg "), 9);
    cr_assert_eq(shown_count(page, "http"), 9 + 1, "only namespaces and the policy's http-equiv");
    expect_lacks(page, "url(");
    expect_lacks(page, "<script");
}

Test(plot, an_asserted_trend_is_plotted_unless_the_campaign_has_ladders)
{
    static const char trend[] = "arms: [{name: A}]\nmatrix: {n: [1, 2, 4]}\n"
                                "assert: [{falls: A.peak_rss_bytes, over: n}]\n%s";
    expect_contains(shown_as("html", NULL, test_format(trend, ""), scaling),
                    "<title>A.peak_rss_bytes</title>");
    const char *unplotted = "tables: [{name: L, ladder: n, over: n, plot: false}]";
    expect_lacks(shown_as("html", NULL, test_format(trend, unplotted), scaling), "<svg");
}
