/* Tables of comparisons, as a list or as a matrix. */
#include "collator/data/comparison.h"
#include "collator/data/report.h"
#include "collator/table/fill.h"
#include "collator/table/table.h"
#include "collator/table/wording.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct comparison_rows {
    const struct dataset *data;
    const struct comparison_set *set;
    const struct comparison **items; /* by arms, then cell, so that a trend reads downward */
    size_t count;
    const struct comparison *tested; /* the first that has a p, or NULL */
    bool has_cells;
    bool has_arms; /* more than one pair of them */
    bool has_adjusted;
    bool has_star;
    struct reductions reductions;
};

static bool same_arms(const struct comparison *left, const struct comparison *right)
{
    return left->arm == right->arm && left->baseline == right->baseline;
}

static int compare_items(const void *left_item, const void *right_item)
{
    const struct comparison *left = *(const struct comparison *const *)left_item;
    const struct comparison *right = *(const struct comparison *const *)right_item;
    if (left->arm != right->arm)
        return left->arm < right->arm ? -1 : 1;
    if (left->baseline != right->baseline)
        return left->baseline < right->baseline ? -1 : 1;
    return (left > right) - (left < right);
}

/* Collects the chosen comparisons, in the table's arena. */
static struct comparison_rows choose_rows(struct table *table, const struct report *report,
                                          const bool *chosen)
{
    struct comparison_rows rows = {
        .data = report->data,
        .set = report->comparisons,
        .items = arena_alloc(&table->arena, report->comparisons->count, sizeof *rows.items),
        .has_cells = wording_names_cells(report->data),
        .reductions = reductions_begin(report->data, table),
    };
    for (size_t i = 0; i < rows.set->count; i++) {
        const struct comparison *comparison = &rows.set->items[i];
        if (!chosen[i])
            continue;
        rows.items[rows.count++] = comparison;
        if (!isnan(comparison->p) && !rows.tested)
            rows.tested = comparison;
        rows.has_arms |= !same_arms(comparison, rows.items[0]);
        rows.has_adjusted |= comparison->family > 1 && rows.set->corrected;
        rows.has_star |= *wording_star(comparison) != '\0';
        reductions_add_metric(&rows.reductions, comparison->metric);
    }
    qsort(rows.items, rows.count, sizeof *rows.items, compare_items);
    return rows;
}

/* The leading columns, which name cell and arms, and a row's cells in them. */
static void add_name_columns(struct table *table, const struct comparison_rows *rows)
{
    if (rows->has_cells)
        table_add_column(table, "cell", ALIGN_LEFT);
    if (rows->has_arms) {
        table_add_column(table, "arm", ALIGN_LEFT);
        table_add_column(table, "baseline", ALIGN_LEFT);
    }
}

static void add_names(struct table *table, const struct comparison_rows *rows,
                      const struct comparison *comparison)
{
    if (rows->has_cells)
        table_add_text(table, rows->data->cells[comparison->cell].name);
    if (rows->has_arms) {
        table_add_text(table, rows->data->arms[comparison->arm].name);
        table_add_text(table, rows->data->arms[comparison->baseline].name);
    }
}

static void add_reps(struct table *table, const struct comparison_rows *rows,
                     const struct comparison *comparison)
{
    const struct dataset_cell *cell = &rows->data->cells[comparison->cell];
    if (rows->data->paired)
        quantity_add_reps(table, cell->obtained, cell->planned);
    else
        table_add_format(table, "%zu, %zu", comparison->baseline_samples, comparison->arm_samples);
}

/* Adds notes that explain the ratio and the star. `counts` names the column of agreeing pairs. */
static void note_method(struct table *table, const struct comparison_rows *rows, const char *counts)
{
    static const char *const tests[] = {
        [TEST_SIGN] = "sign test",
        [TEST_BLOCK_SIGN] = "sign test",
        [TEST_ANYTIME_SIGN] = "anytime-valid sign test",
        [TEST_EXACT] = "",
        [TEST_UNPAIRED] = "unpaired Mann-Whitney test",
    };
    const struct dataset_arm *arms = rows->data->arms;
    const char *arm = rows->has_arms ? "arm" : arms[rows->items[0]->arm].name;
    const char *baseline = rows->has_arms ? "baseline" : arms[rows->items[0]->baseline].name;
    enum comparison_test test = (rows->tested ? rows->tested : rows->items[0])->test;
    if (!rows->tested && test != TEST_EXACT && test != TEST_UNPAIRED)
        table_add_note(table, "Ratio: %s ÷ %s.", arm, baseline);
    else if (test == TEST_EXACT || test == TEST_UNPAIRED)
        table_add_note(table, "Ratio: %s ÷ %s, %s.", arm, baseline,
                       test == TEST_EXACT ? "with no test, as the metric is declared exact"
                                          : "from unpaired samples");
    else
        table_add_note(table, "Ratio: median of %s ÷ %s over %s; %s counts those on its side.", arm,
                       baseline, test == TEST_SIGN ? "reps" : "2-rep blocks", counts);
    if (rows->tested)
        table_add_note(table, "%s%s%s.", rows->has_star ? "* p < 0.05, " : "p: ", tests[test],
                       rows->has_adjusted     ? "; verdicts use Holm's correction"
                       : rows->set->corrected ? ""
                                              : ", not corrected for the number of tests");
}

/* Comparisons as a list, a row for each. */

static void add_medians(struct table *table, const struct comparison *comparison,
                        struct metric_style style)
{
    if (comparison->baseline_samples > 0)
        wording_add_value(table, comparison->baseline_median, style);
    else
        table_add_missing(table);
    if (comparison->arm_samples > 0)
        wording_add_value(table, comparison->arm_median, style);
    else
        table_add_missing(table);
}

static void add_test(struct table *table, const struct comparison_rows *rows,
                     const struct comparison *comparison)
{
    bool is_tested = comparison->test != TEST_EXACT && !isnan(comparison->p);
    if (isfinite(comparison->low) && isfinite(comparison->high))
        table_add_format(table, "%s to %s", figure_ratio(comparison->low).text,
                         figure_ratio(comparison->high).text);
    else
        table_add_missing(table);
    if (rows->data->paired && is_tested)
        table_add_format(table, "%zu/%zu", wording_agreeing(comparison), comparison->pairs);
    else if (rows->data->paired)
        table_add_missing(table);
    table_add_format(table, "%s%s", figure_p(comparison->p).text, wording_star(comparison));
    if (rows->has_adjusted)
        table_add_text(table, figure_p(comparison->p_adjusted).text);
}

static void add_verdict(struct table *table, const struct comparison *comparison)
{
    const char *aside = comparison->reason;
    if (!aside && comparison->is_null)
        aside = "null control";
    if (!aside && comparison->tail.evidence != TAIL_NONE)
        aside =
            comparison->tail.direction > 0 ? "far higher in some reps" : "far lower in some reps";
    if (!aside && comparison->test == TEST_EXACT)
        aside = "exact";
    const char *outcome = wording_outcome(comparison);
    table_add_format(table, "%s%s%s%s%s%s", verdict_name(comparison->verdict), outcome ? ", " : "",
                     outcome ? outcome : "", aside ? " (" : "", aside ? aside : "",
                     aside ? ")" : "");
    table_set_tone(table, wording_tone(comparison));
}

static void fill_for_programs(struct table *table, const struct report *report, const bool *chosen)
{
    static const char *const titles[] = {
        "cell",       "baseline", "arm",     "metric",  "baseline_median", "arm_median", "ratio",
        "low",        "high",     "test",    "pairs",   "lower",           "higher",     "p",
        "p_adjusted", "reps",     "planned", "verdict", "reason",          NULL};
    table_add_columns(table, titles, ALIGN_LEFT);
    const struct dataset *data = report->data;
    bool has_commits = wording_names_commits(data);
    if (has_commits)
        table_add_columns(table, (const char *[]){"baseline_commit", "arm_commit", NULL},
                          ALIGN_LEFT);
    for (size_t i = 0; i < report->comparisons->count; i++) {
        const struct comparison *comparison = &report->comparisons->items[i];
        if (!chosen[i])
            continue;
        const struct dataset_cell *cell = &data->cells[comparison->cell];
        table_add_text(table, cell->name);
        table_add_text(table, data->arms[comparison->baseline].name);
        table_add_text(table, data->arms[comparison->arm].name);
        table_add_text(table, comparison->metric_name);
        add_medians(table, comparison, (struct metric_style){0});
        table_add_ratio(table, comparison->ratio);
        table_add_ratio(table, comparison->low);
        table_add_ratio(table, comparison->high);
        table_add_text(table, comparison_test_name(comparison->test));
        table_add_format(table, "%zu", comparison->pairs);
        table_add_format(table, "%zu", comparison->lower);
        table_add_format(table, "%zu", comparison->higher);
        table_add_real(table, comparison->p, UNIT_NONE);
        table_add_real(table, comparison->p_adjusted, UNIT_NONE);
        table_add_format(table, "%zu", cell->obtained);
        table_add_format(table, "%zu", cell->planned);
        table_add_text(table, verdict_name(comparison->verdict));
        table_add_text(table, comparison->reason);
        if (has_commits) {
            table_add_text(table, data->arms[comparison->baseline].commit);
            table_add_text(table, data->arms[comparison->arm].commit);
        }
    }
}

static void add_columns(struct table *table, const struct comparison_rows *rows, bool with_medians)
{
    const char *baseline = rows->data->arms[rows->items[0]->baseline].name;
    const char *arm = rows->data->arms[rows->items[0]->arm].name;
    add_name_columns(table, rows);
    table_add_column(table, "metric", ALIGN_LEFT);
    if (with_medians) {
        table_add_column(table, rows->has_arms ? "before" : baseline, ALIGN_RIGHT);
        table_add_column(table, rows->has_arms ? "after" : arm, ALIGN_RIGHT);
    }
    table_add_column(table, "ratio", ALIGN_RIGHT);
    if (rows->tested) {
        table_add_column(table, "95% interval", ALIGN_RIGHT);
        if (rows->data->paired)
            table_add_column(table, "agree", ALIGN_RIGHT);
        table_add_column(table, "p", ALIGN_LEFT);
        if (rows->has_adjusted)
            table_add_column(table, "Holm p", ALIGN_LEFT);
    }
    table_add_column(table, rows->data->paired ? "reps" : "samples", ALIGN_RIGHT);
    table_add_column(table, "verdict", ALIGN_LEFT);
}

static void fill_list(struct table *table, const struct report *report, const bool *chosen,
                      bool with_medians, bool worst_first)
{
    if (table->for_programs) {
        fill_for_programs(table, report, chosen);
        return;
    }
    struct comparison_rows rows = choose_rows(table, report, chosen);
    if (rows.count == 0)
        return;
    if (worst_first)
        comparisons_sort_worst_first(rows.items, rows.count);
    add_columns(table, &rows, with_medians);
    for (size_t i = 0; i < rows.count; i++) {
        const struct comparison *comparison = rows.items[i];
        add_names(table, &rows, comparison);
        table_add_text(table, comparison->metric_name);
        if (with_medians)
            add_medians(table, comparison, comparison->style);
        table_add_text(table, wording_ratio(comparison).text);
        if (rows.tested)
            add_test(table, &rows, comparison);
        add_reps(table, &rows, comparison);
        add_verdict(table, comparison);
    }
    note_method(table, &rows, "\"agree\"");
    reductions_note(&rows.reductions, table);
}

void table_fill_comparisons(struct table *table, const struct report *report, const bool *chosen,
                            bool with_medians)
{
    fill_list(table, report, chosen, with_medians, false);
}

void table_fill_ranked(struct table *table, const struct report *report, const bool *chosen)
{
    fill_list(table, report, chosen, true, true);
}

/* `matrix`: a row for each cell and pair of arms, and a column for each metric. */

/* The star marks a significant raw p. Where the verdict disagrees with it, "=" or "?" follows. */
static void add_matrix_cell(struct table *table, const struct comparison *comparison)
{
    struct number_text ratio = wording_ratio(comparison);
    const char *mark = "";
    if (comparison->verdict == VERDICT_EQUIVALENT) {
        mark = " =";
        table_add_note(table, "The mark = means equivalent within the margin.");
    } else if (comparison->verdict == VERDICT_UNRESOLVED && *wording_star(comparison)) {
        mark = " ?";
        table_add_note(table, "The mark ? means unresolved, despite the star.");
    }
    if (comparison->bound != BOUND_NONE)
        table_add_format(table, "%s %s", ratio.text, comparison->reason);
    else if (comparison->reason && comparison->obstacle != OBSTACLE_TOO_FEW)
        table_add_text(table, comparison->reason);
    else if (comparison->test == TEST_EXACT)
        table_add_format(table, "%s exact%s", ratio.text, mark);
    else
        table_add_format(table, "%s %zu/%zu%s%s", ratio.text, wording_agreeing(comparison),
                         comparison->pairs, wording_star(comparison), mark);
    table_set_tone(table, wording_tone(comparison));
}

static void add_matrix_row(struct table *table, const struct comparison_rows *rows, size_t first,
                           size_t end, struct text_list metrics)
{
    add_names(table, rows, rows->items[first]);
    for (size_t column = 0; column < metrics.count; column++) {
        size_t at = first;
        while (at < end && strcmp(rows->items[at]->metric_name, metrics.items[column]) != 0)
            at++;
        if (at < end)
            add_matrix_cell(table, rows->items[at]);
        else
            table_add_missing(table);
    }
    add_reps(table, rows, rows->items[first]);
}

void table_fill_matrix(struct table *table, const struct report *report, const bool *chosen,
                       struct text_list metrics)
{
    if (table->for_programs) {
        table_fill_comparisons(table, report, chosen, true);
        return;
    }
    struct comparison_rows rows = choose_rows(table, report, chosen);
    if (rows.count == 0)
        return;
    note_method(table, &rows, "the fraction");
    add_name_columns(table, &rows);
    for (size_t i = 0; i < metrics.count; i++)
        table_add_column(table, metrics.items[i], ALIGN_LEFT);
    table_add_column(table, "reps", ALIGN_RIGHT);
    for (size_t first = 0, end = 0; first < rows.count; first = end) {
        const struct comparison *row = rows.items[first];
        while (end < rows.count && rows.items[end]->cell == row->cell &&
               same_arms(rows.items[end], row))
            end++;
        add_matrix_row(table, &rows, first, end, metrics);
    }
    reductions_note(&rows.reductions, table);
}
