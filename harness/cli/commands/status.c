#include "collator/render/format.h"
#include "harness/cli/command.h"
#include "harness/cli/folder_argument.h"
#include "harness/slurm/slurm.h"
#include "schemas/util/json.h"

#include <stdlib.h>
#include <string.h>

struct arguments {
    const char *folder;
    const char *json;
};

enum {
    KEY_JSON = 256
};

static const struct argp_option options[] = {
    {"json", KEY_JSON, "FILE", 0, "Write it as JSON; - for standard output", 0},
    {0},
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    if (key != KEY_JSON)
        return folder_argument_parse(key, value, state, &arguments->folder);
    arguments->json = value;
    return 0;
}

static const struct argp parser = {
    .options = options,
    .parser = parse_option,
    .args_doc = "DIR",
    .doc = "Shows each cell's state, and the reps that it has of those planned. It exits with 0 "
           "whatever the state is, and with 3 if Slurm gives no answer."
           "\vExamples:\n"
           "  evenarm status results\n"
           "  evenarm status results --json - | jq .complete",
};

static bool print_status(const struct run_status *status, const char *json, struct error *error)
{
    bool ok = true;
    if (!json || strcmp(json, "-") != 0) {
        struct table table = {0};
        run_status_to_table(status, &table);
        ok = table_print(&table, NULL, stdout, error);
        table_release(&table);
    }
    if (ok && json) {
        json_t *document = run_status_to_json(status);
        ok = document ? json_write_output(json, document, error) : error_no_memory(error);
        json_decref(document);
    }
    return ok;
}

static bool show_run(const struct run_folder *folder, struct job_table *job_table, const char *json,
                     struct error *error)
{
    struct error silence;
    bool answered = poll_jobs(job_table, NULL, &silence);
    struct cell_progress *cells = poll_cells(job_table, folder, error);
    bool ok = cells && print_status(&(struct run_status){job_table, cells, answered}, json, error);
    free(cells);
    if (ok && !answered)
        return error_set(error, STATUS_INCOMPLETE, "some jobs may still be queued: %s",
                         silence.message);
    return ok;
}

static enum status run(int argc, char **argv)
{
    struct arguments arguments = {0};
    if (argp_parse(&parser, argc, argv, 0, NULL, &arguments) != 0)
        return STATUS_BAD_INPUT;
    struct error error;
    struct run_folder *folder = run_folder_open(arguments.folder, &error);
    struct job_table *job_table =
        folder ? job_table_open(arguments.folder, folder->campaign, &error) : NULL;
    bool ok = job_table && show_run(folder, job_table, arguments.json, &error);
    job_table_destroy(job_table);
    run_folder_destroy(folder);
    return ok ? STATUS_OK : command_fail(&error);
}

const struct command command_status = {
    .name = "status",
    .summary = "Show each cell's state and reps",
    .group = COMMAND_CLUSTER,
    .run = run,
};
