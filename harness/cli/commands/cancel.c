#include "harness/cli/command.h"
#include "harness/cli/folder_argument.h"
#include "harness/slurm/slurm.h"

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    return folder_argument_parse(key, value, state, state->input);
}

static const struct argp parser = {
    .parser = parse_option,
    .args_doc = "DIR",
    .doc = "Cancels the jobs of a run, its report included, and no others. Finished reps stay, and "
           "submitting again runs the rest."
           "\vExample:\n"
           "  evenarm cancel results",
};

static enum status run(int argc, char **argv)
{
    const char *path = NULL;
    if (argp_parse(&parser, argc, argv, 0, NULL, &path) != 0)
        return STATUS_BAD_INPUT;
    struct error error;
    struct run_folder *folder = run_folder_open(path, &error);
    struct job_table *job_table = folder ? job_table_open(path, folder->campaign, &error) : NULL;
    size_t count = 0;
    bool ok = job_table && queue_cancel(job_table, &count, &error);
    job_table_destroy(job_table);
    run_folder_destroy(folder);
    if (!ok)
        return command_fail(&error);
    if (count)
        fprintf(stderr, "cancelled %zu job%s\n", count, count == 1 ? "" : "s");
    else
        fputs("no job of this run is in the queue\n", stderr);
    return STATUS_OK;
}

const struct command command_cancel = {
    .name = "cancel",
    .summary = "Cancel a run's jobs, and no others",
    .group = COMMAND_CLUSTER,
    .run = run,
};
