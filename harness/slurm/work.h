/* What a job does once Slurm has started it. */
#ifndef EVENARM_HARNESS_SLURM_WORK_H
#define EVENARM_HARNESS_SLURM_WORK_H

#include "schemas/site/site.h"

#include <stdio.h>

/* What the report job leaves in the run folder, beside results.db. */
#define REPORT_TEXT_FILE "report.txt"
#define REPORT_HTML_FILE "report.html"
#define REPORT_VERDICT_FILE "verdict.json"

struct job_work_options {
    const char *folder;
    int submission;
    enum stage stage;
    const char *cell; /* for STAGE_CELL */
    FILE *messages;
};

/* Does the stage's work and records how it ended. False whenever the job must count as failed,
 * which for the report includes a verdict that is not a pass. */
bool job_work_run(const struct job_work_options *options, struct error *error);

#endif
