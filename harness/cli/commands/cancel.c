#include "harness/cli/commands/command.h"
#include "harness/cli/output.h"
#include "harness/slurm/slurm.h"
#include "schemas/util/alloc.h"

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
    SCOPED(job_table_release) struct job_table table = {0};
    size_t count = 0;
    if (!job_table_open_run(&table, path, &error) || !queue_cancel(&table, &count, &error))
        return output_error(&error);
    if (count)
        fprintf(stderr, "cancelled %zu job%s\n", count, text_plural(count));
    else
        fputs("no job of this run is in the queue\n", stderr);
    return STATUS_OK;
}
