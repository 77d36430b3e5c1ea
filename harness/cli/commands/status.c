#include "harness/cli/commands/command.h"
#include "harness/cli/output.h"
#include "harness/slurm/slurm.h"
#include "schemas/util/alloc.h"

static const struct option_row options[] = {
    {"json", "FILE", "Write it as JSON; - for standard output", .store = option_store_text},
    {0},
};

static const char help[] =
    "Shows each cell's state, and the reps that it has of those planned. It exits with 0 "
    "whatever the state is, and with 3 if Slurm gives no answer."
    "\vExamples:\n"
    "  evenarm status results\n"
    "  evenarm status results --json - | jq .complete";

static bool show_run(const struct run_folder *folder, struct job_table *job_table, const char *json,
                     struct error *error)
{
    struct error poll_error;
    bool answered = poll_jobs(job_table, NULL, &poll_error);
    SCOPED_FREE struct cell_progress *cells = poll_cells(job_table, folder, error);
    if (!cells)
        return false;
    const struct run_status status = {job_table, cells, answered};
    SCOPED(table_release) struct table table = {0};
    run_status_to_table(&status, &table);
    json_auto_t *document = run_status_to_json(&status);
    if (!output_table(&table, NULL, document, json, error))
        return false;
    return answered || error_set(error, STATUS_INCOMPLETE, "some jobs may still be queued: %s",
                                 poll_error.message);
}

enum status command_status_main(int argc, char **argv)
{
    const char *json = NULL;
    const struct option_group groups[] = {{.rows = options, .values = &json}, {0}};
    const char *path = options_run_folder(options_parse(argc, argv, "DIR", help, groups));
    struct error error;
    struct run_folder *folder = run_folder_open(path, &error);
    struct job_table *job_table = folder ? job_table_open(path, folder->campaign, &error) : NULL;
    bool ok = job_table && show_run(folder, job_table, json, &error);
    job_table_destroy(job_table);
    run_folder_destroy(folder);
    return ok ? STATUS_OK : output_error(&error);
}
