/* Predictions beside measurements. People see the misses, time, memory and the compared metrics. */
#include "collator/data/report.h"
#include "collator/table/fill.h"
#include "collator/table/wording.h"
#include "schemas/campaign/campaign.h"

#include <math.h>
#include <string.h>

static bool is_shown(const struct report *report, const struct prediction_outcome *outcome)
{
    const char *name = outcome->metric->name;
    return outcome->missed || strcmp(name, "wall_seconds") == 0 ||
           strcmp(name, "peak_rss_bytes") == 0 || text_list_has(report->campaign->compare, name);
}

static void add_figure(struct table *table, double value, enum unit unit)
{
    if (unit != UNIT_SECONDS && value == floor(value) && fabs(value) <= 0x1p53)
        table_add_value(table, value_integer((int64_t)value), unit);
    else
        table_add_real(table, value, unit);
}

static void add_row(struct table *table, const struct dataset *data,
                    const struct prediction_outcome *outcome)
{
    const struct predicted_metric *metric = outcome->metric;
    enum unit unit = unit_of_name(metric->name);
    if (wording_names_cells(data))
        table_add_text(table, data->cells[outcome->cell].name);
    table_add_text(table, data->arms[outcome->arm].name);
    table_add_text(table, metric->name);
    add_figure(table, metric->value, unit);
    add_figure(table, metric->ranged ? metric->low : NAN, unit);
    add_figure(table, metric->ranged ? metric->high : NAN, unit);
    add_figure(table, outcome->measured, unit);
    table_add_ratio(table, outcome->measured != 0 ? metric->value / outcome->measured : NAN);
    table_add_text(table, isnan(outcome->measured) ? "not measured"
                          : outcome->missed        ? "MISS"
                          : metric->exact          ? "exact"
                                                   : "holds");
    table_set_tone(table, outcome->missed ? TONE_WARN : TONE_PLAIN);
}

void table_fill_predictions(struct table *table, const struct report *report)
{
    if (report->outcome_count == 0)
        return;
    if (wording_names_cells(report->data))
        table_add_column(table, "cell", ALIGN_LEFT);
    table_add_column(table, "arm", ALIGN_LEFT);
    table_add_column(table, "metric", ALIGN_LEFT);
    static const char *const figures[] = {"predicted", "low", "high", "measured", "ratio", NULL};
    table_add_columns(table, figures, ALIGN_RIGHT);
    table_add_column(table, "outcome", ALIGN_LEFT);
    for (size_t i = 0; i < report->outcome_count; i++)
        if (table->for_programs || is_shown(report, &report->outcomes[i]))
            add_row(table, report->data, &report->outcomes[i]);
    table_add_note(table, "Ratio is predicted ÷ measured. A time is the median over reps, and any "
                          "other metric its worst rep.");
}
