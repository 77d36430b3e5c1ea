#include "collator/history/history.h"
#include "collator/render/render.h"
#include "harness/cli/commands/command.h"
#include "harness/cli/output.h"
#include "schemas/util/alloc.h"
#include "schemas/util/file.h"
#include "schemas/util/json.h"

#include <stdio.h>
#include <string.h>

struct history_arguments {
    struct query_output_options output;
    const char *filter[HISTORY_KEYS];
    const char *html;
    const char *plots;
};

static const struct option_row options[] = {
    {"campaign", "NAME", "Only runs of this campaign",
     OPTION_MEMBER(struct history_arguments, filter[HISTORY_CAMPAIGN])},
    {"cell", "NAME", "Only this cell",
     OPTION_MEMBER(struct history_arguments, filter[HISTORY_CELL])},
    {"arm", "NAME", "Only this arm", OPTION_MEMBER(struct history_arguments, filter[HISTORY_ARM])},
    {"html", "FILE", "Write the steps, plots and rows as one HTML file",
     OPTION_MEMBER(struct history_arguments, html)},
    {"plots", "DIR", "Write each plot as an SVG file",
     OPTION_MEMBER(struct history_arguments, plots)},
    {0},
};

static const char help[] =
    "List the runs in a database, or follow one metric across them and flag its steps.\v"
    "Examples:\n"
    "  evenarm collate results/ --db history.db\n"
    "  evenarm history --db history.db\n"
    "  evenarm history --db history.db wall_seconds --arm new";

static void write_cell(struct table *table, const char *column, const json_t *value,
                       const void *metric)
{
    bool measured = strcmp(column, "median") == 0 || strcmp(column, "least") == 0 ||
                    strcmp(column, "most") == 0;
    if (measured && json_is_integer(value))
        table_add_value(table, value_integer(json_integer_value(value)), unit_of_name(metric));
    else if (measured && json_is_real(value))
        table_add_real(table, json_real_value(value), unit_of_name(metric));
    else if (strcmp(column, "ratio") == 0 && json_is_number(value))
        table_add_ratio(table, json_number_value(value));
    else if (strcmp(column, "git_commit") == 0 && json_is_string(value))
        table_add_format(table, "%.12s", json_string_value(value));
    else
        query_output_write_cell(table, column, value, NULL);
}

/* Formats whose table other programs read get nothing more on standard output. */
static void print_steps(const struct history *history, const struct query_output_options *output)
{
    bool is_markdown = text_equal(output->format, format_markdown.name);
    bool is_prose = !output->format || is_markdown || text_equal(output->format, format_text.name);
    FILE *stream = is_prose && !output_is_stdout(output->json) ? stdout : stderr;
    SCOPED(document_release) struct document document = {0};
    SCOPED(buffer_release) struct buffer text = {0};
    history_add_entries(history, &document);
    if (stream == stderr && !document_has_at(&document, 0, BLOCK_ENTRY))
        return;
    /* Without a width, a command stays on one line. */
    (is_markdown ? format_markdown : format_text)
        .put_document(&text, &document, (struct terminal){.color = terminal_of(stream).color});
    fprintf(stream, "\n%s", buffer_text(&text));
}

static bool write_page(const struct history *history, const json_t *answer, const char *path,
                       struct error *error)
{
    SCOPED(document_release) struct document page = {.title = history->metric};
    page.subtitle = "history";
    history_add_entries(history, &page);
    document_head_since(&page, 0, "Steps");
    size_t before = page.count;
    history_add_plots(history, &page);
    document_head_since(&page, before, "Plots");
    struct block rows = {.kind = BLOCK_TABLE};
    query_output_fill(&rows.table, answer, write_cell, history->metric);
    document_add(&page, (struct block){.kind = BLOCK_HEADING, .text = "Runs"});
    document_add(&page, rows);
    SCOPED(buffer_release) struct buffer text = {0};
    format_html.put_document(&text, &page, (struct terminal){0});
    return file_write_output(path, buffer_text(&text), text.length, error);
}

static bool write_plots(const struct history *history, const char *folder, struct error *error)
{
    SCOPED(document_release) struct document plots = {0};
    history_add_plots(history, &plots);
    return render_document_plots(&plots, folder, error);
}

static bool follow_metric(const struct history_arguments *arguments, struct query query,
                          struct error *error)
{
    const struct query_output_options *output = &arguments->output;
    SCOPED(history_release) struct history history = {0};
    struct store *store = query_output_open(output, &query, error);
    json_auto_t *answer = store ? store_query(store, &query, error) : NULL;
    bool read = answer && history_read(&history, store, arguments->filter, query.seconds, error);
    store_close(store);
    if (!read)
        return false;
    history_add_json(&history, answer);
    SCOPED(table_release) struct table table = {0};
    query_output_fill(&table, answer, write_cell, history.metric);
    if (!output_is_stdout(arguments->html)) {
        if (!output_table(&table, output->format, answer, output->json, error))
            return false;
        print_steps(&history, output);
    } else if (output->json && !json_write_output(output->json, answer, error)) {
        return false;
    }
    if (arguments->html && !write_page(&history, answer, arguments->html, error))
        return false;
    return !arguments->plots || write_plots(&history, arguments->plots, error);
}

enum status command_history_main(int argc, char **argv)
{
    struct history_arguments arguments = {0};
    const struct option_group groups[] = {
        {.rows = options, .values = &arguments},
        {.rows = query_output_option_rows, .values = &arguments.output},
        {0}};
    struct text_list operands = options_parse(argc, argv, "[METRIC]", help, groups);
    if (operands.count > 1)
        options_fail("give one metric at a time");
    const char *metric = operands.count ? operands.items[0] : NULL;
    if (!metric && (arguments.filter[HISTORY_CELL] || arguments.filter[HISTORY_ARM]))
        options_fail("--cell and --arm need a metric to follow");
    if (!metric && (arguments.html || arguments.plots))
        options_fail("--html and --plots need a metric to follow");
    arguments.filter[HISTORY_METRIC] = metric;
    struct query query = history_query(arguments.filter);
    if (!metric)
        return query_output_print(&arguments.output, query, write_cell, NULL);
    char absence[512];
    snprintf(absence, sizeof absence,
             "no selected launch has the metric \"%s\"; the query 'SELECT DISTINCT metric FROM "
             "measurements' lists those that there are",
             metric);
    query.if_empty = absence;
    struct error error;
    return follow_metric(&arguments, query, &error) ? STATUS_OK : output_error(&error);
}
