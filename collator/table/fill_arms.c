/* What each arm measured by itself, with no claim about any other. */
#include "collator/table/fill.h"
#include "collator/table/quantity.h"
#include "collator/table/wording.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_SHOWN = 16
};

struct listing {
    struct table *table;
    const struct dataset *data;
    size_t metrics[MOST_SHOWN];
    size_t count;
};

static void show_metric(struct listing *listing, const char *name)
{
    size_t metric = dataset_find_metric(listing->data, name);
    for (size_t i = 0; i < listing->count; i++)
        if (listing->metrics[i] == metric)
            return;
    if (metric != DATASET_NONE && listing->count < MOST_SHOWN)
        listing->metrics[listing->count++] = metric;
}

/* Without a second arm, this table is the only one to show the compared metrics. */
static void choose_metrics(struct listing *listing, const struct report *report)
{
    show_metric(listing, "wall_seconds");
    show_metric(listing, "user_seconds");
    show_metric(listing, "system_seconds");
    show_metric(listing, "peak_rss_bytes");
    if (report->comparisons->count > 0)
        return;
    for (size_t i = 0; report->campaign && i < report->campaign->compare.count; i++)
        show_metric(listing, report->campaign->compare.items[i]);
    for (size_t i = 0; !report->campaign && i < listing->data->metric_count; i++)
        show_metric(listing, listing->data->metrics[i].name);
}

static void add_metric_columns(const struct listing *listing)
{
    static const char *const titles[][2] = {{"wall_seconds", "wall"},
                                            {"user_seconds", "user"},
                                            {"system_seconds", "system"},
                                            {"peak_rss_bytes", "memory"}};
    for (size_t i = 0; i < listing->count; i++) {
        const char *title = listing->data->metrics[listing->metrics[i]].name;
        for (size_t k = 0; k < ARRAY_COUNT(titles) && !listing->table->for_programs; k++)
            title = strcmp(title, titles[k][0]) == 0 ? titles[k][1] : title;
        table_add_column(listing->table, title, ALIGN_RIGHT);
        if (i == 0) {
            table_add_column(listing->table, "min", ALIGN_RIGHT);
            table_add_column(listing->table, "max", ALIGN_RIGHT);
        }
    }
}

static void add_metrics(const struct listing *listing, const struct dataset_cell *cell, size_t arm)
{
    struct table *table = listing->table;
    struct value *values = xcalloc(cell->rep_count, sizeof *values);
    for (size_t i = 0; i < listing->count; i++) {
        size_t metric = listing->metrics[i];
        size_t count = 0;
        for (size_t rep = 0; rep < cell->rep_count; rep++)
            count += cell->reps[rep].counted &&
                     dataset_launch_value(cell->reps[rep].launches[arm], metric, &values[count]);
        size_t shown = i == 0 ? 3 : 1;
        if (count == 0) {
            while (shown-- > 0)
                table_add_missing(table);
            continue;
        }
        struct value median = value_median(values, count);
        struct value figures[] = {median, values[0], values[count - 1]};
        for (size_t k = 0; k < shown; k++)
            table_add_value(table, figures[k], listing->data->metrics[metric].unit);
    }
    free(values);
}

/* As the user wrote it, if that was one line. */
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

static void add_row(const struct listing *listing, const struct report *report, size_t cell,
                    size_t arm)
{
    struct table *table = listing->table;
    const struct dataset_cell *own = &listing->data->cells[cell];
    if (wording_names_cells(listing->data))
        table_add_text(table, own->name);
    table_add_text(table, listing->data->arms[arm].name);
    add_metrics(listing, own, arm);
    if (!listing->data->paired)
        table_add_format(table, "%zu", own->series[arm].obtained);
    else if (report->comparisons->count == 0)
        quantity_add_reps(table, own->obtained, own->planned);
    if (has_own_commands(report)) {
        struct buffer command = {0};
        put_command(&command, report->campaign, arm);
        table_add_text(table, buffer_text(&command));
        buffer_release(&command);
    }
}

void table_fill_arms(struct table *table, const struct report *report)
{
    const struct dataset *data = report->data;
    struct listing listing = {.table = table, .data = data};
    choose_metrics(&listing, report);
    if (wording_names_cells(data))
        table_add_column(table, "cell", ALIGN_LEFT);
    table_add_column(table, "arm", ALIGN_LEFT);
    add_metric_columns(&listing);
    if (report->comparisons->count == 0 || !data->paired)
        table_add_column(table, data->paired ? "reps" : "samples", ALIGN_RIGHT);
    if (has_own_commands(report))
        table_add_column(table, "command", ALIGN_LEFT);
    for (size_t cell = 0; cell < data->cell_count; cell++)
        for (size_t arm = 0; arm < data->arm_count; arm++)
            if (data->paired || data->cells[cell].series[arm].obtained > 0)
                add_row(&listing, report, cell, arm);
    struct reductions reductions = reductions_begin(data, table);
    for (size_t i = 0; i < listing.count; i++)
        reductions_add_metric(&reductions, listing.metrics[i]);
    reductions_note(&reductions, table);
}
