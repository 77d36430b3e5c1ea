#include "harness/cli/commands/command.h"
#include "harness/cli/output.h"
#include "harness/slurm/slurm.h"
#include "schemas/util/number.h"

#include <limits.h>

/* Both functions ignore a bad value, so that it is reported as a missing one. */
static void store_submission(const struct option_row *row, const char *value, void *destination)
{
    (void)row;
    int64_t number = 0;
    if (number_parse_integer(value, &number) && number > 0 && number <= INT_MAX)
        *(int *)destination = (int)number;
}

static void store_stage(const struct option_row *row, const char *value, void *destination)
{
    (void)row;
    int stage = text_index(stage_names, value);
    if (stage >= 0)
        *(enum stage *)destination = (enum stage)stage;
}

static const struct option_row options[] = {
    {"submission", "N", "Which submission of the folder it belongs to",
     OPTION_CALL(struct job_work_options, submission, store_submission)},
    {"stage", "STAGE", "build, gates, cell or report",
     OPTION_CALL(struct job_work_options, stage, store_stage)},
    {"cell", "NAME", "The cell to measure", OPTION_MEMBER(struct job_work_options, cell)},
    {0},
};

static const char help[] =
    "Does the work of one Slurm job. The scripts that 'evenarm submit' writes end with it."
    "\vExample:\n"
    "  evenarm job --submission 1 --stage cell --cell 2x8 results";

enum status command_job_main(int argc, char **argv)
{
    struct job_work_options job = {.stage = STAGE_COUNT, .messages = stderr};
    const struct option_group groups[] = {{.rows = options, .values = &job}, {0}};
    job.folder = options_run_folder(options_parse(argc, argv, "DIR", help, groups));
    if (!job.submission || job.stage == STAGE_COUNT ||
        (job.stage == STAGE_CELL) != (job.cell != NULL))
        options_fail("give a submission from 1, a stage, and for that of a cell its name");
    struct error error;
    return job_work_run(&job, &error) ? STATUS_OK : output_error(&error);
}
