/* Comparisons as a list, a row for each, or as a matrix of cells and metrics. */
#include "collator/table/figure.h"
#include "collator/table/fill.h"
#include "collator/table/quantity.h"
#include "collator/table/wording.h"

#include <math.h>
#include <string.h>

/* What the chosen comparisons have in common decides which columns are worth their width. */
struct layout {
    const struct dataset *data;
    const struct comparison_set *set;
    const struct comparison *first;
    const struct comparison *tested; /* the first that is not exact, or NULL */
    bool has_cells;
    bool has_arms;
    bool has_adjusted;
    bool has_star;
    struct reductions reductions;
};

static bool same_arms(const struct comparison *left, const struct comparison *right)
{
    return left->arm == right->arm && left->baseline == right->baseline;
}

static const char *star(const struct comparison *comparison)
{
    return comparison->p < COMPARE_ALPHA ? "*" : "";
}

static struct layout layout_of(struct table *table, const struct report *report, const bool *chosen)
{
    struct layout layout = {
        .data = report->data,
        .set = report->comparisons,
        .has_cells = wording_names_cells(report->data),
        .reductions = reductions_begin(report->data, table),
    };
    for (size_t i = 0; i < layout.set->count; i++) {
        const struct comparison *comparison = &layout.set->items[i];
        if (!chosen[i])
            continue;
        layout.first = layout.first ? layout.first : comparison;
        if (comparison->test != TEST_EXACT && !layout.tested)
            layout.tested = comparison;
        layout.has_arms |= !same_arms(comparison, layout.first);
        layout.has_adjusted |= comparison->family > 1 && layout.set->corrected;
        layout.has_star |= *star(comparison) != '\0';
        reductions_add_metric(&layout.reductions, comparison->metric);
    }
    return layout;
}

static void add_name_columns(struct table *table, const struct layout *layout)
{
    if (layout->has_cells)
        table_add_column(table, "cell", ALIGN_LEFT);
    if (layout->has_arms) {
        table_add_column(table, "arm", ALIGN_LEFT);
        table_add_column(table, "baseline", ALIGN_LEFT);
    }
}

static void add_names(struct table *table, const struct layout *layout,
                      const struct comparison *comparison)
{
    if (layout->has_cells)
        table_add_text(table, layout->data->cells[comparison->cell].name);
    if (layout->has_arms) {
        table_add_text(table, layout->data->arms[comparison->arm].name);
        table_add_text(table, layout->data->arms[comparison->baseline].name);
    }
}

static void add_medians(struct table *table, const struct comparison *comparison, enum unit unit)
{
    if (comparison->baseline_samples > 0)
        table_add_value(table, comparison->baseline_median, unit);
    else
        table_add_missing(table);
    if (comparison->arm_samples > 0)
        table_add_value(table, comparison->arm_median, unit);
    else
        table_add_missing(table);
}

static void add_reps(struct table *table, const struct layout *layout,
                     const struct comparison *comparison)
{
    const struct dataset_cell *cell = &layout->data->cells[comparison->cell];
    if (layout->data->paired)
        quantity_add_reps(table, cell->obtained, cell->planned);
    else
        table_add_format(table, "%zu, %zu", comparison->baseline_samples, comparison->arm_samples);
}

/* The pairs that went the way of the ratio, so that a loss reads like a win. */
static size_t agreeing(const struct comparison *comparison)
{
    bool by_count = isnan(comparison->ratio) || comparison->ratio == 1;
    bool is_lower = by_count ? comparison->lower > comparison->higher : comparison->ratio < 1;
    if (comparison->verdict == VERDICT_LOWER || comparison->verdict == VERDICT_HIGHER)
        is_lower = comparison->verdict == VERDICT_LOWER;
    return is_lower ? comparison->lower : comparison->higher;
}

static void add_test(struct table *table, const struct layout *layout,
                     const struct comparison *comparison)
{
    bool is_tested = comparison->test != TEST_EXACT && !isnan(comparison->p);
    if (isfinite(comparison->low) && isfinite(comparison->high))
        table_add_format(table, "%s to %s", figure_ratio(comparison->low).text,
                         figure_ratio(comparison->high).text);
    else
        table_add_missing(table);
    if (layout->data->paired && is_tested)
        table_add_format(table, "%zu/%zu", agreeing(comparison), comparison->pairs);
    else if (layout->data->paired)
        table_add_missing(table);
    table_add_format(table, "%s%s", figure_p(comparison->p).text, star(comparison));
    if (layout->has_adjusted)
        table_add_text(table, figure_p(comparison->p_adjusted).text);
}

static void add_verdict(struct table *table, const struct comparison *comparison)
{
    const char *aside = comparison->reason;
    if (!aside && comparison->is_null)
        aside = "null control";
    if (!aside && comparison->test == TEST_EXACT)
        aside = "exact";
    table_add_format(table, "%s%s%s%s", verdict_name(comparison->verdict), aside ? " (" : "",
                     aside ? aside : "", aside ? ")" : "");
    table_set_tone(table, wording_tone(comparison));
}

static void note_method(struct table *table, const struct layout *layout, const char *counts)
{
    static const char *const tests[] = {
        [TEST_SIGN] = "sign test",
        [TEST_BLOCK_SIGN] = "sign test",
        [TEST_ANYTIME_SIGN] = "anytime-valid sign test",
        [TEST_EXACT] = "",
        [TEST_UNPAIRED] = "unpaired Mann-Whitney test",
    };
    const struct dataset_arm *arms = layout->data->arms;
    const char *arm = layout->has_arms ? "arm" : arms[layout->first->arm].name;
    const char *baseline = layout->has_arms ? "baseline" : arms[layout->first->baseline].name;
    enum comparison_test test = layout->tested ? layout->tested->test : TEST_EXACT;
    if (test == TEST_EXACT || test == TEST_UNPAIRED)
        table_add_note(table, "Ratio: %s ÷ %s, %s.", arm, baseline,
                       test == TEST_EXACT ? "the same in every rep" : "from unpaired samples");
    else
        table_add_note(table, "Ratio: the median of %s ÷ %s over %s; %s those on its side of 1.",
                       arm, baseline, test == TEST_SIGN ? "reps" : "blocks of two reps", counts);
    if (layout->tested)
        table_add_note(table, "%s%s%s.", layout->has_star ? "* p < 0.05, " : "p: ", tests[test],
                       layout->has_adjusted     ? "; verdicts use Holm's correction"
                       : layout->set->corrected ? ""
                                                : ", not corrected for the number of tests");
}

static void fill_for_programs(struct table *table, const struct report *report, const bool *chosen)
{
    static const char *const titles[] = {
        "cell",       "baseline", "arm",     "metric",  "baseline_median", "arm_median", "ratio",
        "low",        "high",     "test",    "pairs",   "lower",           "higher",     "p",
        "p_adjusted", "reps",     "planned", "verdict", "reason",          NULL};
    for (const char *const *title = titles; *title; title++)
        table_add_column(table, *title, ALIGN_LEFT);
    const struct dataset *data = report->data;
    for (size_t i = 0; i < report->comparisons->count; i++) {
        const struct comparison *comparison = &report->comparisons->items[i];
        if (!chosen[i])
            continue;
        const struct dataset_cell *cell = &data->cells[comparison->cell];
        table_add_text(table, cell->name);
        table_add_text(table, data->arms[comparison->baseline].name);
        table_add_text(table, data->arms[comparison->arm].name);
        table_add_text(table, comparison->metric_name);
        add_medians(table, comparison, UNIT_NONE);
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
    }
}

static void add_list_columns(struct table *table, const struct layout *layout)
{
    const struct dataset_arm *arms = layout->data->arms;
    add_name_columns(table, layout);
    table_add_column(table, "metric", ALIGN_LEFT);
    table_add_column(table, layout->has_arms ? "before" : arms[layout->first->baseline].name,
                     ALIGN_RIGHT);
    table_add_column(table, layout->has_arms ? "after" : arms[layout->first->arm].name,
                     ALIGN_RIGHT);
    table_add_column(table, "ratio", ALIGN_RIGHT);
    if (layout->tested) {
        table_add_column(table, "95% interval", ALIGN_RIGHT);
        if (layout->data->paired)
            table_add_column(table, "agree", ALIGN_RIGHT);
        table_add_column(table, "p", ALIGN_LEFT);
        if (layout->has_adjusted)
            table_add_column(table, "Holm p", ALIGN_LEFT);
    }
    table_add_column(table, layout->data->paired ? "reps" : "samples", ALIGN_RIGHT);
    table_add_column(table, "verdict", ALIGN_LEFT);
}

void table_fill_comparisons(struct table *table, const struct report *report, const bool *chosen)
{
    if (table->for_programs) {
        fill_for_programs(table, report, chosen);
        return;
    }
    struct layout layout = layout_of(table, report, chosen);
    if (!layout.first)
        return;
    add_list_columns(table, &layout);
    for (size_t i = 0; i < layout.set->count; i++) {
        const struct comparison *comparison = &layout.set->items[i];
        if (!chosen[i])
            continue;
        add_names(table, &layout, comparison);
        table_add_text(table, comparison->metric_name);
        add_medians(table, comparison, unit_of_name(comparison->metric_name));
        table_add_text(table, wording_ratio(comparison).text);
        if (layout.tested)
            add_test(table, &layout, comparison);
        add_reps(table, &layout, comparison);
        add_verdict(table, comparison);
    }
    note_method(table, &layout, "\"agree\" counts");
    reductions_note(&layout.reductions, table);
}

/* The star is the raw test's. Wherever the verdict says otherwise, a mark follows it. */
static void add_matrix_cell(struct table *table, const struct comparison *comparison)
{
    struct number_text ratio = wording_ratio(comparison);
    const char *mark = "";
    if (comparison->verdict == VERDICT_EQUIVALENT) {
        mark = " =";
        table_add_note(table, "The mark = means equivalent within the margin.");
    } else if (comparison->verdict == VERDICT_UNRESOLVED && *star(comparison)) {
        mark = " ?";
        table_add_note(table, "The mark ? means unresolved, despite the star.");
    }
    const char *obstacle = comparison_obstacle_name(comparison->obstacle);
    if (obstacle && comparison->obstacle != OBSTACLE_TOO_FEW)
        table_add_format(table, "%s %s", ratio.text, obstacle);
    else if (comparison->test == TEST_EXACT)
        table_add_format(table, "%s exact%s", ratio.text, mark);
    else
        table_add_format(table, "%s %zu/%zu%s%s", ratio.text, agreeing(comparison),
                         comparison->pairs, star(comparison), mark);
    table_set_tone(table, wording_tone(comparison));
}

/* The row of comparison `first`. Those of one cell are neighbours. */
static void add_matrix_row(struct table *table, const struct layout *layout, size_t first,
                           struct text_list metrics)
{
    const struct comparison *row = &layout->set->items[first];
    size_t start = first;
    while (start > 0 && layout->set->items[start - 1].cell == row->cell)
        start--;
    add_names(table, layout, row);
    for (size_t column = 0; column < metrics.count; column++) {
        const struct comparison *found = NULL;
        for (size_t i = start; !found && i < layout->set->count; i++) {
            const struct comparison *other = &layout->set->items[i];
            if (other->cell == row->cell && same_arms(other, row) &&
                strcmp(other->metric_name, metrics.items[column]) == 0)
                found = other;
        }
        if (found)
            add_matrix_cell(table, found);
        else
            table_add_missing(table);
    }
    add_reps(table, layout, row);
}

void table_fill_matrix(struct table *table, const struct report *report, const bool *chosen,
                       struct text_list metrics)
{
    if (table->for_programs) {
        fill_for_programs(table, report, chosen);
        return;
    }
    struct layout layout = layout_of(table, report, chosen);
    if (!layout.first)
        return;
    note_method(table, &layout, "after it come");
    add_name_columns(table, &layout);
    for (size_t i = 0; i < metrics.count; i++)
        table_add_column(table, metrics.items[i], ALIGN_LEFT);
    table_add_column(table, "reps", ALIGN_RIGHT);
    for (size_t i = 0; i < layout.set->count; i++)
        if (chosen[i] && strcmp(layout.set->items[i].metric_name, metrics.items[0]) == 0)
            add_matrix_row(table, &layout, i, metrics);
    reductions_note(&layout.reductions, table);
}
