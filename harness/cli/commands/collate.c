#include "harness/cli/commands/command.h"
#include "harness/cli/output.h"

static const struct option_row options[] = {
    {"db", "FILE", "The database, which may hold many runs (default: DIR/results.db)",
     OPTION_MEMBER(struct collate_options, database)},
    {"campaign", "FILE", "Judge the same records by this edited campaign's assertions and tables",
     OPTION_MEMBER(struct collate_options, campaign)},
    {"reference", "PATH", "The run folder or database that reference.ARM.METRIC reads",
     OPTION_MEMBER(struct collate_options, reference)},
    {"scratch", "DIR",
     "Build the database in this folder on local disk, then move it into place; use it on NFS, "
     "Lustre and the like",
     OPTION_MEMBER(struct collate_options, scratch)},
    {0},
};

static const char help[] =
    "Ingest a run's records, check its assertions and print its report. Nothing is measured, and "
    "none of the campaign's commands is run.\v"
    "Exit status: 0 if the run is complete and every assertion holds, 1 if one fails, 2 for bad "
    "input, 3 if the run is incomplete or its arms cannot be compared.\n\n"
    "Examples:\n"
    "  evenarm collate results/ --format markdown\n"
    "  evenarm collate results/ --campaign edited.yaml\n"
    "  evenarm collate results/ --db history.db --html report.html";

enum status command_collate_main(int argc, char **argv)
{
    struct collate_options collation = {0};
    struct output_options output = {0};
    const struct option_group groups[] = {
        {.rows = options, .values = &collation},
        {.rows = output_option_rows, .values = &output, .heading = "Output:"},
        {0}};
    struct text_list operands = options_parse(argc, argv, "DIR", help, groups);
    if (operands.count == 0)
        options_fail("which run folder?");
    if (operands.count > 1)
        options_fail("give one run folder at a time");
    collation.folder = operands.items[0];
    return output_collate(&collation, &output);
}
