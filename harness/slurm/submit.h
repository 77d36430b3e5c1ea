/* Hands whatever is missing of a campaign to Slurm: build, gates, a job for each cell, report. */
#ifndef EVENARM_HARNESS_SLURM_SUBMIT_H
#define EVENARM_HARNESS_SLURM_SUBMIT_H

#include "schemas/campaign/campaign.h"
#include "schemas/site/site.h"

#include <stdio.h>

struct submit_options {
    const struct campaign *campaign;
    const struct site *site;
    const char *folder;
    bool no_precheck; /* do not ask Slurm whether it would run the jobs */
    const struct campaign_prediction *predicted; /* stored before the first job; may be NULL */
    FILE *messages;
};

/* A campaign that is refused leaves no folder and no job behind. Jobs that were queued before a
 * later failure stay, and submitting again adds the rest. */
bool submit_campaign(const struct submit_options *options, struct error *error);

/* Prints the scripts that submit_campaign() would submit, and writes nothing. It needs Slurm only
 * if the folder has jobs that may still be queued. */
bool submit_print_scripts(const struct submit_options *options, FILE *stream, struct error *error);

#endif
