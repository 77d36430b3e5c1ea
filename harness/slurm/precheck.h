/* Refuses what cannot run before anything is submitted, since Slurm accepts many a request that
 * then pends for ever. Every refusal is bad input. */
#ifndef EVENARM_HARNESS_SLURM_PRECHECK_H
#define EVENARM_HARNESS_SLURM_PRECHECK_H

#include "schemas/site/slurm_request.h"

/* Checks every job of the campaign against the site file. Needs no Slurm. */
bool precheck_site(const struct site *site, const struct campaign *campaign, struct error *error);

/* Asks Slurm about each distinct request, and compares its time with the partition's limit. */
bool precheck_cluster(const struct site *site, const struct campaign *campaign,
                      struct error *error);

#endif
