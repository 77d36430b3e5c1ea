/* Comparisons as a list, a row for each. */
#include "collator/table/comparison_rows.h"
#include "collator/table/figure.h"
#include "collator/table/fill.h"
#include "collator/table/wording.h"

#include <math.h>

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

static void add_test(struct table *table, const struct comparison_rows *compared,
                     const struct comparison *comparison)
{
    bool is_tested = comparison->test != TEST_EXACT && !isnan(comparison->p);
    if (isfinite(comparison->low) && isfinite(comparison->high))
        table_add_format(table, "%s to %s", figure_ratio(comparison->low).text,
                         figure_ratio(comparison->high).text);
    else
        table_add_missing(table);
    if (compared->data->paired && is_tested)
        table_add_format(table, "%zu/%zu", wording_agreeing(comparison), comparison->pairs);
    else if (compared->data->paired)
        table_add_missing(table);
    table_add_format(table, "%s%s", figure_p(comparison->p).text, wording_star(comparison));
    if (compared->has_adjusted)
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

static void add_columns(struct table *table, const struct comparison_rows *compared,
                        bool with_medians)
{
    const char *baseline = compared->data->arms[compared->items[0]->baseline].name;
    const char *arm = compared->data->arms[compared->items[0]->arm].name;
    comparison_rows_add_columns(table, compared);
    table_add_column(table, "metric", ALIGN_LEFT);
    if (with_medians) {
        table_add_column(table, compared->has_arms ? "before" : baseline, ALIGN_RIGHT);
        table_add_column(table, compared->has_arms ? "after" : arm, ALIGN_RIGHT);
    }
    table_add_column(table, "ratio", ALIGN_RIGHT);
    if (compared->tested) {
        table_add_column(table, "95% interval", ALIGN_RIGHT);
        if (compared->data->paired)
            table_add_column(table, "agree", ALIGN_RIGHT);
        table_add_column(table, "p", ALIGN_LEFT);
        if (compared->has_adjusted)
            table_add_column(table, "Holm p", ALIGN_LEFT);
    }
    table_add_column(table, compared->data->paired ? "reps" : "samples", ALIGN_RIGHT);
    table_add_column(table, "verdict", ALIGN_LEFT);
}

void table_fill_comparisons(struct table *table, const struct report *report, const bool *chosen,
                            bool with_medians)
{
    if (table->for_programs) {
        fill_for_programs(table, report, chosen);
        return;
    }
    struct comparison_rows compared = comparison_rows_choose(table, report, chosen);
    if (compared.count == 0)
        return;
    add_columns(table, &compared, with_medians);
    for (size_t i = 0; i < compared.count; i++) {
        const struct comparison *comparison = compared.items[i];
        comparison_rows_add_names(table, &compared, comparison);
        table_add_text(table, comparison->metric_name);
        if (with_medians)
            add_medians(table, comparison, unit_of_name(comparison->metric_name));
        table_add_text(table, wording_ratio(comparison).text);
        if (compared.tested)
            add_test(table, &compared, comparison);
        comparison_rows_add_reps(table, &compared, comparison);
        add_verdict(table, comparison);
    }
    comparison_rows_note_method(table, &compared, "\"agree\"");
    reductions_note(&compared.reductions, table);
}
