#include "harness/cli/command.h"
#include "harness/cli/output.h"

enum {
    KEY_DB = 0x100,
    KEY_CAMPAIGN,
    KEY_REFERENCE,
    KEY_SCRATCH
};

struct arguments {
    struct collate_options collation;
    struct output_options output;
};

static const struct argp_option options[] = {
    {"db", KEY_DB, "FILE", 0, "The database, which may hold many runs (default: DIR/results.db)",
     0},
    {"campaign", KEY_CAMPAIGN, "FILE", 0,
     "Judge the same records by this edited campaign's assertions and tables", 0},
    {"reference", KEY_REFERENCE, "PATH", 0,
     "The run folder or database that reference.ARM.METRIC reads", 0},
    {"scratch", KEY_SCRATCH, "DIR", 0,
     "Build the database in this folder on local disk, then move it into place; use it on NFS, "
     "Lustre and the like",
     0},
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

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    struct collate_options *collation = &arguments->collation;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &arguments->output;
        break;
    case KEY_DB:
        collation->database = argument;
        break;
    case KEY_CAMPAIGN:
        collation->campaign = argument;
        break;
    case KEY_REFERENCE:
        collation->reference = argument;
        break;
    case KEY_SCRATCH:
        collation->scratch = argument;
        break;
    case ARGP_KEY_ARG:
        if (collation->folder)
            argp_error(state, "give one run folder at a time");
        collation->folder = argument;
        break;
    case ARGP_KEY_NO_ARGS:
        argp_error(state, "which run folder?");
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static enum status run(int argc, char **argv)
{
    const struct argp_child children[] = {{&output_argp, 0, "Output:", 1}, {0}};
    const struct argp argp = {.options = options,
                              .parser = parse_option,
                              .args_doc = "DIR",
                              .doc = help,
                              .children = children};
    struct arguments arguments = {0};
    if (argp_parse(&argp, argc, argv, 0, NULL, &arguments) != 0)
        return STATUS_BAD_INPUT;
    return output_collate(&arguments.collation, &arguments.output);
}

const struct command command_collate = {
    .name = "collate",
    .summary = "Check a run's records and print its report",
    .group = COMMAND_RESULTS,
    .run = run,
};
