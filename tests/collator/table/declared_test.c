#include "tests/collator/render/shown.h"

#include "collator/table/table.h"
#include "schemas/util/array.h"

#include <math.h>

#define TWO_ARMS "reps: 6\narms: [{name: old, args: [1]}, {name: new, args: [2]}]\n"
#define SIZES(list) "matrix: {n: [" list "]}\ncell_name: \"c{n}\"\n"

/* Per unit of n, the old arm's memory doubles with n and the new arm's halves. */
static void growing(struct staged *staged)
{
    bool is_old = staged->launch.arm == 0;
    stage_metric(staged, "held_bytes", is_old ? 1024 * staged->n * staged->n : 8192);
    stage_metric(staged, "used", staged->n / 16);
    stage_metric(staged, "wall_seconds", is_old ? 1 : 0.95);
    stage_metric(staged, "late_seconds", is_old ? 1 : (staged->launch.rep == 0 ? 0.9 : 1.07));
    stage_metric(staged, "peak_rss_bytes", 1 << 20);
}

Test(declared, a_ladder_has_a_row_for_each_arm_and_factors_per_doubling)
{
    const char *text = shown_text(
        TWO_ARMS SIZES("8, 1, 2") "ranks: 2\n"
                                  "tables:\n- name: Ladder\n  over: {name: P, value: n}\n"
                                  "  ladder:\n  - held_bytes / n\n"
                                  "  - {name: share, value: new.used, as: percent}\n",
        growing);
    expect_contains(text, "Ladder\nP 1 2 8 per doubling\n"
                          "old 1.00 KiB 2.00 KiB 8.00 KiB 2.00×, 2.00×\n"
                          "new 8.00 KiB 4.00 KiB 1.00 KiB 0.50×, 0.50×\n"
                          "share 6.2% 12.5% 50.0%\nreps 6/6 6/6 6/6\n");
    expect_contains(text, "Over ranks: held_bytes (sum); used (largest).");
}

Test(declared, cells_at_one_step_are_pooled_and_groups_are_not)
{
    static const char cells[] = TWO_ARMS "cells:\n- {name: a, vars: {n: 1, kind: x}}\n"
                                         "- {name: b, vars: {n: 3, kind: y}}\n"
                                         "tables: [{name: L, ladder: old.held_bytes, over: '7'%s}]";
    const char *pooled = shown_text(test_format(cells, ""), growing);
    expect_contains(pooled, "old.held_bytes 5.00 KiB\nreps 12/12\n");
    expect_contains(pooled, "Cells that share a step differ");
    const char *grouped = shown_text(test_format(cells, ", by: cell.kind"), growing);
    expect_contains(grouped, "kind x old.held_bytes 1.00 KiB\n reps 6/6\n"
                             "kind y old.held_bytes 9.00 KiB\n");
    expect_lacks(grouped, "differ");
}

Test(declared, csv_has_a_row_for_each_point_with_every_digit)
{
    cr_assert_str_eq(
        shown_as("csv", "L",
                 TWO_ARMS SIZES(
                     "1, 2") "tables: [{name: L, ladder: held_bytes / 3, over: n, arms: old}]",
                 growing),
        "series,n,value (bytes),per doubling,reps\n"
        "old,1,341.3333333333333,,6 of 6\nold,2,1365.3333333333333,4,6 of 6\n");
}

Test(declared, a_matrix_shows_losses_as_plainly_as_wins)
{
    const char *text =
        shown_text(TWO_ARMS SIZES("1") "correction: none\n"
                                       "compare: [wall_seconds, late_seconds]\n"
                                       "tables: [{name: M, matrix: [late_seconds, wall_seconds]}]",
                   growing);
    expect_contains(text, "cell late_seconds wall_seconds reps\nc1 1.07× 5/6 0.95× 6/6* 6/6\n");
    expect_lacks(text, "Comparisons");
}

Test(declared, a_star_that_the_correction_undoes_is_marked)
{
    const char *text =
        shown_text(TWO_ARMS SIZES("1, 2") "tables: [{name: M, matrix: wall_seconds}]", growing);
    expect_contains(text, "c1 0.95× 6/6* ? 6/6");
    expect_contains(text, "? means unresolved");
}

Test(declared, comparisons_that_no_table_shows_get_their_own)
{
    const char *text =
        shown_text(TWO_ARMS SIZES("1, 2") "compare: held_bytes\nexact: held_bytes\n"
                                          "tables: [{name: Some, compare: held_bytes, cells: c1}]",
                   growing);
    expect_contains(text, "Some\ncell metric old new ratio reps verdict\n"
                          "c1 held_bytes 1.00 KiB 8.00 KiB 8.00× 6/6 higher (exact)\n Ratio");
    expect_contains(text, "Comparisons\ncell metric old new ratio reps verdict\nc2 held_bytes");
}

/* The median of the ratios is 2; the ratio of the medians would be 1. */
static void skewed(struct staged *staged)
{
    static const double times[2][3] = {{1, 2, 9}, {2, 4, 1}};
    stage_metric(staged, "wall_seconds", times[staged->launch.arm][staged->launch.rep]);
    stage_metric(staged, "peak_rss_bytes", 1);
}

Test(declared, a_ratio_is_taken_rep_by_rep)
{
    const char *text =
        shown_text("reps: 3\narms: [{name: old, args: [1]}, {name: new, args: [2]}]\n"
                   "tables:\n- name: V\n  values:\n  - wall_seconds\n"
                   "  - {name: ratio, value: wall_seconds / baseline.wall_seconds, as: ratio}",
                   skewed);
    expect_contains(text, "arm wall_seconds ratio reps\nold 2.00 s - 3/3\nnew 2.00 s 2.00× 3/3\n");
}

static void failing(struct staged *staged)
{
    growing(staged);
    if (staged->launch.arm == 1 && (staged->n == 2 || staged->launch.rep == 5)) {
        staged->launch.status = LAUNCH_FAILED;
        staged->launch.cause = "it crashed";
    }
}

Test(declared, what_is_missing_is_shown_with_its_cause)
{
    const char *text = shown_text(
        TWO_ARMS SIZES("1, 2") "tables: [{name: V, values: [old.used, old.usde]}]", failing);
    expect_contains(text, "c1 0.0625 - 5/6\nc2 - - 0/6\n");
    expect_contains(text, "has no metric \"usde\"; did you mean \"used\"?");
    expect_contains(text, "Missing in cell \"c2\": no rep is complete.");
}

Test(declared, a_matrix_says_why_it_has_no_ratio)
{
    expect_contains(
        shown_text(TWO_ARMS SIZES("1, 2") "tables: [{name: M, matrix: wall_seconds}]", failing),
        "c1 0.95× 5/5 5/6\nc2 no data 0/6\n");
}

Test(declared, a_step_that_differs_between_arms_must_name_one)
{
    expect_contains(
        shown_text(TWO_ARMS "tables: [{name: L, ladder: new.used, over: held_bytes}]", growing),
        "held_bytes differs between arms");
}

/* A tenth of the work is serial. */
static void amdahl(struct staged *staged)
{
    stage_metric(staged, "wall_seconds", 10 * (0.1 + 0.9 / staged->n));
    stage_metric(staged, "weak_seconds", staged->n / (staged->n - 0.2 * (staged->n - 1)));
    stage_metric(staged, "super_seconds", 1 / (staged->n * staged->n));
    stage_metric(staged, "peak_rss_bytes", (8 << 20) / staged->n);
}

#define SCALING(keys) \
    "arms: [{name: a}]\n" SIZES("1, 2, 8") "tables: [{name: S, over: n, " keys "}]"

Test(declared, strong_scaling_finds_the_serial_fraction)
{
    const char *text = shown_text(SCALING("scaling: wall_seconds"), amdahl);
    expect_contains(text, "a 1 10.0 s 1.00× 100% - 10.0% 8.00 MiB - 10/10\n"
                          " 2 5.50 s 1.82× 90.9% 10.0% 4.00 MiB 0.50× 10/10\n"
                          " 8 2.12 s 4.71× 58.8% 10.0% 1.00 MiB 0.50× 10/10\n");
    expect_contains(text, "the speed-up stays below 10.0×");
}

Test(declared, weak_scaling_scales_the_speedup)
{
    const char *text = shown_text(SCALING("scaling: weak_seconds, mode: weak"), amdahl);
    expect_contains(text, "Gustafson");
    expect_contains(text, "a 1 1.00 s 1.00× 100% - 20.0%");
    expect_contains(text, " 8 1.21 s 6.60× 82.5% 3.0%");
}

Test(declared, superlinear_scaling_gets_no_limit)
{
    const char *text = shown_text(SCALING("scaling: super_seconds"), amdahl);
    expect_contains(text, "faster than linear");
    expect_lacks(text, "stays below");
}

Test(declared, faults_are_found_before_anything_is_measured)
{
    static const char *const cases[][2] = {
        {"tables: [{name: T, ladder: a}]", "t.yaml:6:"},
        {"tables: [{name: T, ladder: a}]", "\"over\""},
        {"tables: [{name: T, valeus: a}]", "did you mean \"values\"?"},
        {"tables: [{name: T, values: a, over: n}]", "unknown key \"over\" in table \"T\""},
        {"tables: [{name: T}]", "needs exactly one of"},
        {"tables: [{name: T, values: a, matrix: b}]", "needs exactly one of"},
        {"tables: [{values: a}]", "\"name\""},
        {"tables: [{name: T, values: []}]", "takes from 1 to 64"},
        {"tables: [{name: T, values: 'a +'}]", "t.yaml:6:"},
        {"tables: [{name: T, values: nwe.a}]", "unknown arm \"nwe\""},
        {"tables: [{name: T, values: a, cells: [far]}]", "no cell \"far\""},
        {"tables: [{name: T, values: a, arms: [far]}]", "no arm \"far\""},
        {"tables: [{name: T, values: {value: a, as: feet}}]", "feet"},
        {"tables: [{name: T, matrix: [a_seconds]}]", "add it to the campaign's \"compare\""},
        {"tables: [{name: T, values: a}, {name: T, values: b}]", "two tables are named"},
        {"plots: [{name: T, values: a}]", "ladder and scaling"},
        {"tables: [words]", "t.yaml:6:"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        struct campaign *campaign = shown_campaign(test_format(TWO_ARMS "%s", cases[i][0]));
        struct error error;
        cr_assert_not(collate_check_campaign(campaign, &error), "%s", cases[i][0]);
        cr_assert_eq(error.status, STATUS_BAD_INPUT);
        expect_contains(error.message, cases[i][1]);
        campaign_destroy(campaign);
    }
}

Test(figure, rounding_never_changes_the_reading)
{
    cr_assert_str_eq(figure_p(0.04999).text, "0.049");
    cr_assert_str_eq(figure_p(0.05).text, "0.050");
    cr_assert_str_eq(figure_p(1e-9).text, "<0.001");
    cr_assert_str_eq(figure_ratio(1.004).text, "1.004");
    cr_assert_str_eq(figure_ratio(0.00042).text, "0.00042");
    cr_assert_str_eq(figure_percent(0.0004).text, "0.04%");
    cr_assert_str_eq(figure_times(NAN).text, "-");
    cr_assert_str_eq(figure_times(1e300).text, "1.0e+300×");
}
