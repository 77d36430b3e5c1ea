#include "harness/cli/command.h"
#include "harness/cli/folder_argument.h"
#include "harness/slurm/slurm.h"
#include "schemas/util/number.h"

#include <limits.h>
#include <string.h>

enum {
    KEY_SUBMISSION = 256,
    KEY_STAGE,
    KEY_CELL,
};

static const struct argp_option options[] = {
    {"submission", KEY_SUBMISSION, "N", 0, "Which submission of the folder it belongs to", 0},
    {"stage", KEY_STAGE, "STAGE", 0, "build, gates, cell or report", 0},
    {"cell", KEY_CELL, "NAME", 0, "The cell to measure", 0},
    {0},
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    struct job_work_options *job = state->input;
    int64_t number = 0;
    switch (key) {
    case KEY_SUBMISSION:
        if (number_parse_integer(value, &number) && number > 0 && number <= INT_MAX)
            job->submission = (int)number;
        return 0;
    case KEY_STAGE:
        for (enum stage stage = STAGE_BUILD; stage < STAGE_COUNT; stage++)
            if (!strcmp(value, stage_names[stage]))
                job->stage = stage;
        return 0;
    case KEY_CELL:
        job->cell = value;
        return 0;
    case ARGP_KEY_END:
        if (!job->submission || job->stage == STAGE_COUNT ||
            (job->stage == STAGE_CELL) != (job->cell != NULL))
            argp_error(state, "give a submission from 1, a stage, and for that of a cell its name");
        return 0;
    default:
        return folder_argument_parse(key, value, state, &job->folder);
    }
}

static const struct argp parser = {
    .options = options,
    .parser = parse_option,
    .args_doc = "DIR",
    .doc = "Does the work of one Slurm job. The scripts that 'evenarm submit' writes end with it."
           "\vExample:\n"
           "  evenarm job --submission 1 --stage cell --cell 2x8 results",
};

static enum status run(int argc, char **argv)
{
    struct job_work_options job = {.stage = STAGE_COUNT, .messages = stderr};
    if (argp_parse(&parser, argc, argv, 0, NULL, &job) != 0)
        return STATUS_BAD_INPUT;
    struct error error;
    return job_work_run(&job, &error) ? STATUS_OK : command_fail(&error);
}

const struct command command_job = {
    .name = "job",
    .summary = "Do the work of one Slurm job",
    .group = COMMAND_INTERNAL,
    .run = run,
};
