/* The table of a campaign's `show`: medians side by side, with no test and no verdict. */
#include "collator/table/fill.h"
#include "collator/table/wording.h"
#include "schemas/campaign/campaign.h"

static void add_row(struct table *table, const struct report *report, size_t cell, size_t metric)
{
    const struct dataset *data = report->data;
    const char *name = data->metrics[metric].name;
    struct metric_style style = metric_style_of(report->campaign, name);
    if (wording_names_cells(data))
        table_add_text(table, data->cells[cell].name);
    table_add_text(table, name);
    for (size_t arm = 0; arm < data->arm_count; arm++) {
        struct value median;
        if (dataset_series_median(&data->cells[cell], arm, metric, &median) > 0)
            wording_add_value(table, median, style);
        else
            table_add_missing(table);
    }
    quantity_add_reps(table, data->cells[cell].obtained, data->cells[cell].planned);
}

void table_fill_shown(struct table *table, const struct report *report)
{
    const struct dataset *data = report->data;
    if (!report->campaign || report->campaign->show.count == 0)
        return;
    struct text_list shown = report->campaign->show;
    if (wording_names_cells(data))
        table_add_column(table, "cell", ALIGN_LEFT);
    table_add_column(table, "metric", ALIGN_LEFT);
    for (size_t arm = 0; arm < data->arm_count; arm++)
        table_add_column(table, data->arms[arm].name, ALIGN_RIGHT);
    table_add_column(table, "reps", ALIGN_RIGHT);
    struct reductions reductions = reductions_begin(data, table);
    for (size_t cell = 0; cell < data->cell_count; cell++) {
        for (size_t i = 0; i < shown.count; i++) {
            size_t metric = dataset_find_metric(data, shown.items[i]);
            reductions_add_metric(&reductions, metric);
            if (metric != DATASET_NONE)
                add_row(table, report, cell, metric);
        }
    }
    /* A column holds several metrics, so it has no one unit. */
    for (size_t i = 0; i < table->column_count; i++)
        table->columns[i].unit = UNIT_NONE;
    table_add_note(table, "Medians over reps; nothing is tested.");
    reductions_note(&reductions, table);
}
