#include "collator/store/history.h"
#include "harness/cli/command.h"
#include "harness/cli/query_output.h"

#include <stdio.h>
#include <string.h>

#define KEY_FILTER 0x100 /* plus an enum history_key */

struct arguments {
    struct query_output_options answer;
    const char *filter[HISTORY_KEYS];
};

static const struct argp_option options[] = {
    {"campaign", KEY_FILTER + HISTORY_CAMPAIGN, "NAME", 0, "Only runs of this campaign", 0},
    {"cell", KEY_FILTER + HISTORY_CELL, "NAME", 0, "Only this cell", 0},
    {"arm", KEY_FILTER + HISTORY_ARM, "NAME", 0, "Only this arm", 0},
    {0},
};

static const char help[] = "List the runs in a database, or follow one metric across them.\v"
                           "Examples:\n"
                           "  evenarm collate results/ --db history.db\n"
                           "  evenarm history --db history.db\n"
                           "  evenarm history --db history.db wall_seconds --arm new";

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    const char **filter = arguments->filter;
    if (key >= KEY_FILTER && key < KEY_FILTER + HISTORY_KEYS) {
        filter[key - KEY_FILTER] = argument;
        return 0;
    }
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &arguments->answer;
        break;
    case ARGP_KEY_ARG:
        if (filter[HISTORY_METRIC])
            argp_error(state, "give one metric at a time");
        filter[HISTORY_METRIC] = argument;
        break;
    case ARGP_KEY_NO_ARGS:
        if (filter[HISTORY_CELL] || filter[HISTORY_ARM])
            argp_error(state, "--cell and --arm need a metric to follow");
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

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

static enum status run(int argc, char **argv)
{
    const struct argp_child children[] = {{&query_output_argp, 0, NULL, 0}, {0}};
    const struct argp argp = {.options = options,
                              .parser = parse_option,
                              .args_doc = "[METRIC]",
                              .doc = help,
                              .children = children};
    struct arguments arguments = {0};
    if (argp_parse(&argp, argc, argv, 0, NULL, &arguments) != 0)
        return STATUS_BAD_INPUT;
    const char *metric = arguments.filter[HISTORY_METRIC];
    struct query query = history_query(arguments.filter);
    char absence[512];
    if (metric) {
        snprintf(absence, sizeof absence,
                 "no selected launch has the metric \"%s\"; the query 'SELECT DISTINCT metric FROM "
                 "measurements' lists those that there are",
                 metric);
        query.if_empty = absence;
    }
    return query_output_print(&arguments.answer, query, write_cell, metric);
}

const struct command command_history = {
    .name = "history",
    .summary = "List the runs in a database, or follow a metric across them",
    .group = COMMAND_RESULTS,
    .run = run,
};
