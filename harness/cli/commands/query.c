#include "harness/cli/command.h"
#include "harness/cli/query_output.h"

struct arguments {
    struct query_output_options answer;
    struct query query;
};

static const char help[] =
    "Run one read-only SQL statement on a database of runs. Each VALUE fills a ? in it, as text.\v"
    "Views: runs, arms, cells, allocations, launches, measurements, medians, ranks, files, "
    "comparisons, assertions, findings. 'PRAGMA table_info(VIEW)' lists a view's columns.\n\n"
    "Examples:\n"
    "  evenarm query --db results.db 'SELECT cell, arm, ratio FROM comparisons'\n"
    "  evenarm query --db results.db --format csv \\\n"
    "      'SELECT * FROM measurements WHERE metric = ?' wall_seconds";

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    (void)argument;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &arguments->answer;
        break;
    case ARGP_KEY_ARGS:
        arguments->query.sql = state->argv[state->next];
        arguments->query.parameters = (const char *const *)&state->argv[state->next + 1];
        arguments->query.parameter_count = (size_t)(state->argc - state->next - 1);
        break;
    case ARGP_KEY_NO_ARGS:
        argp_error(state, "which query? Try 'SELECT run, campaign FROM runs'");
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static enum status run(int argc, char **argv)
{
    const struct argp_child children[] = {{&query_output_argp, 0, NULL, 0}, {0}};
    const struct argp argp = {
        .parser = parse_option, .args_doc = "SQL [VALUE...]", .doc = help, .children = children};
    struct arguments arguments = {0};
    if (argp_parse(&argp, argc, argv, 0, NULL, &arguments) != 0)
        return STATUS_BAD_INPUT;
    return query_output_print(&arguments.answer, arguments.query, query_output_write_cell, NULL);
}

const struct command command_query = {
    .name = "query",
    .summary = "Run read-only SQL on a database of runs",
    .group = COMMAND_RESULTS,
    .run = run,
};
