#include "harness/cli/commands/command.h"
#include "harness/cli/output.h"
#include "harness/slurm/slurm.h"

static const char help[] =
    "Cancels the jobs of a run, its report included, and no others. Finished reps stay, and "
    "submitting again runs the rest."
    "\vExample:\n"
    "  evenarm cancel results";

enum status command_cancel_main(int argc, char **argv)
{
    const char *path =
        options_run_folder(options_parse(argc, argv, "DIR", help, &(struct option_group){0}));
    struct error error;
    struct run_folder *folder = run_folder_open(path, &error);
    struct job_table *job_table = folder ? job_table_open(path, folder->campaign, &error) : NULL;
    size_t count = 0;
    bool ok = job_table && queue_cancel(job_table, &count, &error);
    job_table_destroy(job_table);
    run_folder_destroy(folder);
    if (!ok)
        return output_error(&error);
    if (count)
        fprintf(stderr, "cancelled %zu job%s\n", count, text_plural(count));
    else
        fputs("no job of this run is in the queue\n", stderr);
    return STATUS_OK;
}
