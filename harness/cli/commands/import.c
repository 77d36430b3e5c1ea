#include "collator/import/import.h"
#include "harness/cli/commands/command.h"
#include "harness/cli/output.h"

#include <string.h>

struct import_arguments {
    struct import_options import;
    const char *labels[IMPORT_MAX_FILES];
    struct output_options output;
};

static void store_label(const struct option_row *row, const char *value, void *destination)
{
    (void)row;
    struct import_arguments *arguments = destination;
    if (!*value || arguments->import.label_count == IMPORT_MAX_FILES)
        options_fail("--label needs a name, once for each file at most");
    arguments->labels[arguments->import.label_count++] = value;
}

static void store_arms(const struct option_row *row, const char *value, void *destination)
{
    (void)row;
    struct import_options *import = destination;
    if (strcmp(value, "files") != 0 && strcmp(value, "benchmarks") != 0)
        options_fail("--arms is files or benchmarks, not \"%s\"", value);
    import->arms = strcmp(value, "files") == 0 ? IMPORT_ARMS_FILES : IMPORT_ARMS_BENCHMARKS;
}

static const struct option_row options[] = {
    {"db", "FILE", "Store the samples in this database; it is made if need be",
     OPTION_MEMBER(struct import_arguments, import.database)},
    {"name", "NAME", "The run's name in the database (default: the tool's)",
     OPTION_MEMBER(struct import_arguments, import.name)},
    {"against", "RUN",
     "Take the baseline from the database: the latest import of this name, or the one of this id",
     OPTION_MEMBER(struct import_arguments, import.against)},
    {"label", "NAME", "Name the first file; repeat it to name the next", .store = store_label},
    {"arms", "WHAT", "Compare the `files`, or the `benchmarks` within each file",
     OPTION_CALL(struct import_arguments, import, store_arms)},
    {"keep-failed", NULL, "Take runs that did not exit with 0 as samples",
     OPTION_MEMBER(struct import_arguments, import.keep_failed)},
    {"trust-names", NULL,
     "Compare benchmarks of one name even if their parameters or labels differ",
     OPTION_MEMBER(struct import_arguments, import.trust_names)},
    {0},
};

static const char help[] =
    "Compare the JSON results of hyperfine, Google Benchmark or pytest-benchmark. They hold no "
    "pairs, so the test is an unpaired one.\v"
    "Each file is an arm, and the first is the baseline. In a single hyperfine file the commands "
    "are the arms. A FILE of - is standard input.\n\n"
    "Examples:\n"
    "  evenarm import main.json branch.json --db history.db\n"
    "  evenarm import tonight.json --db history.db --name nightly --against nightly\n"
    "  evenarm import hyperfine.json --format markdown";

enum status command_import_main(int argc, char **argv)
{
    struct import_arguments arguments = {0};
    arguments.import.labels = arguments.labels;
    const struct option_group groups[] = {{.rows = options, .values = &arguments},
                                          {.rows = output_option_rows, .values = &arguments.output},
                                          {0}};
    struct text_list operands = options_parse(argc, argv, "FILE...", help, groups);
    if (operands.count == 0)
        options_fail("name at least one file to import");
    if (arguments.import.against && !arguments.import.database)
        options_fail("--against needs --db");
    if (arguments.import.label_count > operands.count)
        options_fail("there are more labels than files");
    arguments.import.paths = (char **)operands.items;
    arguments.import.path_count = operands.count;

    struct error error;
    struct report *report = import_files(&arguments.import, &error);
    enum status status = report ? output_report(report, &arguments.output) : output_error(&error);
    report_destroy(report);
    return status;
}
