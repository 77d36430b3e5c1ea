/* Tables of medians that compare nothing: the built-in `arms`, and a declared `values`. */
#include "collator/table/fill.h"
#include "collator/table/wording.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"

#include <string.h>

/* What each arm measured by itself, with no claim about any other. */

enum {
    MOST_SHOWN = 16
};

struct arm_table {
    struct table *table;
    const struct dataset *data;
    const struct campaign *campaign; /* or NULL */
    size_t metrics[MOST_SHOWN];
    size_t count;
};

static void show_metric(struct arm_table *arms, const char *name)
{
    size_t metric = dataset_find_metric(arms->data, name);
    for (size_t i = 0; i < arms->count; i++)
        if (arms->metrics[i] == metric)
            return;
    if (metric != DATASET_NONE && arms->count < MOST_SHOWN)
        arms->metrics[arms->count++] = metric;
}

/* Without a second arm, this table is the only one to show the compared metrics. */
static void choose_metrics(struct arm_table *arms, const struct report *report)
{
    show_metric(arms, "wall_seconds");
    show_metric(arms, "user_seconds");
    show_metric(arms, "system_seconds");
    show_metric(arms, "peak_rss_bytes");
    if (wording_has_ranks(arms->data))
        show_metric(arms, "total_peak_rss_bytes");
    show_metric(arms, "heap_peak_bytes");
    show_metric(arms, "heap_unexplained_bytes");
    if (report->comparisons->count > 0)
        return;
    for (size_t i = 0; report->campaign && i < report->campaign->compare.count; i++)
        show_metric(arms, report->campaign->compare.items[i]);
    for (size_t i = 0; !report->campaign && i < arms->data->metric_count; i++)
        show_metric(arms, arms->data->metrics[i].name);
}

static void add_metric_columns(const struct arm_table *arms)
{
    static const char *const titles[][2] = {{"wall_seconds", "wall"},
                                            {"user_seconds", "user"},
                                            {"system_seconds", "system"},
                                            {"peak_rss_bytes", "memory"},
                                            {"total_peak_rss_bytes", "job memory"},
                                            {"heap_peak_bytes", "heap"},
                                            {"heap_unexplained_bytes", "unexplained"}};
    for (size_t i = 0; i < arms->count; i++) {
        const char *title = arms->data->metrics[arms->metrics[i]].name;
        for (size_t k = 0; k < ARRAY_COUNT(titles) && !arms->table->for_programs; k++)
            title = strcmp(title, titles[k][0]) == 0 ? titles[k][1] : title;
        table_add_column(arms->table, title, ALIGN_RIGHT);
        if (i == 0) {
            table_add_column(arms->table, "min", ALIGN_RIGHT);
            table_add_column(arms->table, "max", ALIGN_RIGHT);
        }
    }
}

static void add_metrics(const struct arm_table *arms, const struct dataset_cell *cell, size_t arm)
{
    struct table *table = arms->table;
    SCOPED_FREE struct value *values = xcalloc(cell->rep_count, sizeof *values);
    for (size_t i = 0; i < arms->count; i++) {
        size_t metric = arms->metrics[i];
        size_t count = dataset_series_values(cell, arm, metric, values);
        size_t shown = i == 0 ? 3 : 1;
        if (count == 0) {
            while (shown-- > 0)
                table_add_missing(table);
            continue;
        }
        struct value median = value_median(values, count);
        struct value figures[] = {median, values[0], values[count - 1]};
        for (size_t k = 0; k < shown; k++)
            wording_add_value(table, figures[k],
                              metric_style_of(arms->campaign, arms->data->metrics[metric].name));
    }
}

/* Appends an arm's command, as the user wrote it if that was a single string. */
static void put_command(struct buffer *out, const struct campaign *campaign, size_t arm)
{
    const struct yaml_node *written = yaml_get(campaign->root, "arms");
    if (written && written->kind == YAML_LIST && arm < written->count)
        written = yaml_get(&written->items[arm], "command");
    if (written && written->kind == YAML_SCALAR) {
        buffer_puts(out, written->text);
        return;
    }
    const struct command_line *command = &campaign->arms[arm].command;
    for (size_t i = 0; i < command->count; i++) {
        buffer_puts(out, i > 0 ? " " : "");
        if (command->shell)
            buffer_puts(out, command->words[i]);
        else
            buffer_put_shell_word(out, command->words[i]);
    }
}

/* Arms that share the campaign's command are told apart by their names alone. */
static bool has_own_commands(const struct report *report)
{
    return report->campaign && report->campaign->arm_count == report->data->arm_count &&
           !yaml_get(report->campaign->root, "command");
}

static void add_row(const struct arm_table *arms, const struct report *report, size_t cell,
                    size_t arm)
{
    struct table *table = arms->table;
    const struct dataset_cell *own = &arms->data->cells[cell];
    if (wording_names_cells(arms->data))
        table_add_text(table, own->name);
    table_add_text(table, arms->data->arms[arm].name);
    add_metrics(arms, own, arm);
    if (!arms->data->paired)
        table_add_format(table, "%zu", own->series[arm].obtained);
    else if (report->comparisons->count == 0)
        quantity_add_reps(table, own->obtained, own->planned);
    if (has_own_commands(report)) {
        SCOPED(buffer_release) struct buffer command = {0};
        put_command(&command, report->campaign, arm);
        table_add_text(table, buffer_text(&command));
    }
    if (table->for_programs && wording_names_commits(arms->data))
        table_add_text(table, arms->data->arms[arm].commit);
}

void table_fill_arms(struct table *table, const struct report *report)
{
    const struct dataset *data = report->data;
    struct arm_table arms = {.table = table, .data = data, .campaign = report->campaign};
    choose_metrics(&arms, report);
    if (wording_names_cells(data))
        table_add_column(table, "cell", ALIGN_LEFT);
    table_add_column(table, "arm", ALIGN_LEFT);
    add_metric_columns(&arms);
    if (report->comparisons->count == 0 || !data->paired)
        table_add_column(table, data->paired ? "reps" : "samples", ALIGN_RIGHT);
    if (has_own_commands(report))
        table_add_column(table, "command", ALIGN_LEFT);
    if (table->for_programs && wording_names_commits(data))
        table_add_column(table, "commit", ALIGN_LEFT);
    for (size_t cell = 0; cell < data->cell_count; cell++)
        for (size_t arm = 0; arm < data->arm_count; arm++)
            if (data->paired || data->cells[cell].series[arm].obtained > 0)
                add_row(&arms, report, cell, arm);
    struct reductions reductions = reductions_begin(data, table);
    for (size_t i = 0; i < arms.count; i++)
        reductions_add_metric(&reductions, arms.metrics[i]);
    reductions_note(&reductions, table);
}

/* `values`: a row for each cell, or for each arm in each cell, and a column for each quantity. */

static void add_values_row(struct table *table, const struct dataset *data,
                           const struct declared *declared, size_t cell, size_t arm)
{
    if (wording_names_cells(data))
        table_add_text(table, data->cells[cell].name);
    if (arm != DATASET_NONE)
        table_add_text(table, data->arms[arm].name);
    for (size_t i = 0; i < declared->quantities.count; i++) {
        const struct quantity *quantity = &declared->quantities.items[i];
        struct expr_summary summary;
        struct error cause;
        if (quantity->needs_baseline && data->arms[arm].baseline == DATASET_NONE) {
            table_add_missing(table);
        } else if (quantity_measure(quantity, declared, data, cell, arm, &summary, &cause)) {
            quantity_add_cell(table, quantity, summary.median);
        } else {
            table_add_missing(table);
            quantity_note_gap(table, data->cells[cell].name, cause.message);
        }
    }
    quantity_add_reps(table, data->cells[cell].obtained, data->cells[cell].planned);
}

void table_fill_values(struct table *table, const struct dataset *data,
                       const struct declared *declared)
{
    struct reductions reductions = reductions_begin(data, table);
    bool by_arm = false;
    for (size_t i = 0; i < declared->quantities.count; i++) {
        by_arm |= declared->quantities.items[i].needs_arm;
        reductions_add_quantity(&reductions, &declared->quantities.items[i]);
    }
    if (wording_names_cells(data))
        table_add_column(table, "cell", ALIGN_LEFT);
    if (by_arm)
        table_add_column(table, "arm", ALIGN_LEFT);
    for (size_t i = 0; i < declared->quantities.count; i++)
        table_add_column(table, declared->quantities.items[i].name, ALIGN_RIGHT);
    table_add_column(table, "reps", ALIGN_RIGHT);

    for (size_t cell = 0; cell < data->cell_count; cell++) {
        if (declared->cells[cell] && !by_arm)
            add_values_row(table, data, declared, cell, DATASET_NONE);
        for (size_t arm = 0; declared->cells[cell] && by_arm && arm < data->arm_count; arm++)
            if (declared->arms[arm])
                add_values_row(table, data, declared, cell, arm);
    }
    table_add_note(table, "Medians over reps.");
    reductions_note(&reductions, table);
}
