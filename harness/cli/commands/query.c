#include "harness/cli/commands/command.h"
#include "harness/cli/output.h"

static const char help[] =
    "Run one read-only SQL statement on a database of runs. Each VALUE fills a ? in it, as text.\v"
    "Views: runs, arms, cells, allocations, launches, measurements, medians, ranks, files, "
    "comparisons, assertions, findings. 'PRAGMA table_info(VIEW)' lists a view's columns.\n\n"
    "Examples:\n"
    "  evenarm query --db results.db 'SELECT cell, arm, ratio FROM comparisons'\n"
    "  evenarm query --db results.db --format csv \\\n"
    "      'SELECT * FROM measurements WHERE metric = ?' wall_seconds";

enum status command_query_main(int argc, char **argv)
{
    struct query_output_options output = {0};
    const struct option_group groups[] = {{.rows = query_output_option_rows, .values = &output},
                                          {0}};
    struct text_list operands = options_parse(argc, argv, "SQL [VALUE...]", help, groups);
    if (operands.count == 0)
        options_fail("which query? Try 'SELECT run, campaign FROM runs'");
    struct query query = {.sql = operands.items[0],
                          .parameters = operands.items + 1,
                          .parameter_count = operands.count - 1};
    return query_output_print(&output, query, query_output_write_cell, NULL);
}
