#include "collator/import/import.h"
#include "harness/cli/command.h"
#include "harness/cli/output.h"

#include <string.h>

enum {
    OPTION_DB = 256,
    OPTION_NAME,
    OPTION_AGAINST,
    OPTION_LABEL,
    OPTION_ARMS,
    OPTION_KEEP_FAILED,
};

static const struct argp_option options[] = {
    {"db", OPTION_DB, "FILE", 0, "Store the samples in this database; it is made if need be", 0},
    {"name", OPTION_NAME, "NAME", 0, "The run's name in the database (default: the tool's)", 0},
    {"against", OPTION_AGAINST, "RUN", 0,
     "Take the baseline from the database: the latest import of this name, or the one of this id",
     0},
    {"label", OPTION_LABEL, "NAME", 0, "Name the first file; repeat it to name the next", 0},
    {"arms", OPTION_ARMS, "WHAT", 0, "Compare the `files`, or the `benchmarks` within each file",
     0},
    {"keep-failed", OPTION_KEEP_FAILED, NULL, 0, "Take runs that did not exit with 0 as samples",
     0},
    {0},
};

static const char help[] =
    "Compare the JSON results of hyperfine, Google Benchmark or pytest-benchmark. They hold no "
    "pairs, so the test is an unpaired one.\v"
    "Each file is an arm, and the first is the baseline. In a single hyperfine file the commands "
    "are the arms.\n\n"
    "Examples:\n"
    "  evenarm import main.json branch.json --db history.db\n"
    "  evenarm import tonight.json --db history.db --name nightly --against nightly\n"
    "  evenarm import hyperfine.json --format markdown";

struct arguments {
    struct import_options import;
    const char *labels[IMPORT_MAX_FILES];
    struct output_options output;
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    struct import_options *import = &arguments->import;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &arguments->output;
        return 0;
    case OPTION_DB:
        import->database = value;
        return 0;
    case OPTION_NAME:
        import->name = value;
        return 0;
    case OPTION_AGAINST:
        import->against = value;
        return 0;
    case OPTION_LABEL:
        if (!*value || import->label_count == IMPORT_MAX_FILES)
            argp_error(state, "--label needs a name, once for each file at most");
        else
            arguments->labels[import->label_count++] = value;
        return 0;
    case OPTION_ARMS:
        if (strcmp(value, "files") != 0 && strcmp(value, "benchmarks") != 0)
            argp_error(state, "--arms is files or benchmarks, not \"%s\"", value);
        import->arms = strcmp(value, "files") == 0 ? IMPORT_ARMS_FILES : IMPORT_ARMS_BENCHMARKS;
        return 0;
    case OPTION_KEEP_FAILED:
        import->keep_failed = true;
        return 0;
    case ARGP_KEY_ARGS:
        import->paths = state->argv + state->next;
        import->path_count = (size_t)(state->argc - state->next);
        return 0;
    case ARGP_KEY_END:
        if (import->path_count == 0)
            argp_error(state, "name at least one file to import");
        if (import->against && !import->database)
            argp_error(state, "--against needs --db");
        if (import->label_count > import->path_count)
            argp_error(state, "there are more labels than files");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static enum status run(int argc, char **argv)
{
    struct arguments arguments = {0};
    arguments.import.labels = arguments.labels;
    const struct argp_child children[] = {{.argp = &output_argp}, {0}};
    const struct argp parser = {.options = options,
                                .parser = parse_option,
                                .args_doc = "FILE...",
                                .doc = help,
                                .children = children};
    if (argp_parse(&parser, argc, argv, 0, NULL, &arguments) != 0)
        return STATUS_BAD_INPUT;

    struct error error;
    struct report *report = import_files(&arguments.import, &error);
    if (!report)
        return command_fail(&error);
    enum status status = output_report(report, &arguments.output);
    report_destroy(report);
    return status;
}

const struct command command_import = {
    .name = "import",
    .summary = "Compare and store results of hyperfine, Google Benchmark or pytest-benchmark",
    .group = COMMAND_RESULTS,
    .run = run,
};
