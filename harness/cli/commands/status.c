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

static bool show_run(const char *path, const char *json, struct error *error)
{
    SCOPED(job_table_release) struct job_table jobs = {0};
    if (!job_table_open_run(&jobs, path, error))
        return false;
    struct error poll_error;
    bool answered = poll_jobs(&jobs, NULL, &poll_error);
    SCOPED_FREE struct cell_progress *cells = poll_cells(&jobs, jobs.run, error);
    if (!cells)
        return false;
    const struct run_status status = {&jobs, cells, answered};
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
    return show_run(path, json, &error) ? STATUS_OK : output_error(&error);
}
