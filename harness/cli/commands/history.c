#include "collator/store/query.h"
#include "harness/cli/commands/command.h"
#include "harness/cli/output.h"

#include <stdio.h>
#include <string.h>

struct history_arguments {
    struct query_output_options output;
    const char *filter[HISTORY_KEYS];
};

static const struct option_row options[] = {
    {"campaign", "NAME", "Only runs of this campaign",
     OPTION_MEMBER(struct history_arguments, filter[HISTORY_CAMPAIGN])},
    {"cell", "NAME", "Only this cell",
     OPTION_MEMBER(struct history_arguments, filter[HISTORY_CELL])},
    {"arm", "NAME", "Only this arm", OPTION_MEMBER(struct history_arguments, filter[HISTORY_ARM])},
    {0},
};

static const char help[] = "List the runs in a database, or follow one metric across them.\v"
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
    arguments.filter[HISTORY_METRIC] = metric;
    struct query query = history_query(arguments.filter);
    char absence[512];
    if (metric) {
        snprintf(absence, sizeof absence,
                 "no selected launch has the metric \"%s\"; the query 'SELECT DISTINCT metric FROM "
                 "measurements' lists those that there are",
                 metric);
        query.if_empty = absence;
    }
    return query_output_print(&arguments.output, query, write_cell, metric);
}
