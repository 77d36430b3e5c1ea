/* salloc may leave its shell on the login node. A launcher takes ranks from there to the job's
 * nodes, but a launch without ranks would be measured on the login node. */
#ifndef EVENARM_HARNESS_LAUNCH_FIRST_NODE_H
#define EVENARM_HARNESS_LAUNCH_FIRST_NODE_H

#include "schemas/campaign/campaign.h"

/* Whether this process is in a job but on none of its nodes, and some launch has no ranks. */
bool first_node_is_needed(const struct campaign *campaign);

/* Replaces this process with an srun that runs `evenarm COMMAND ARGUMENTS...` on the job's first
 * node. `arguments` ends in NULL. It returns only if srun could not be started, with `error`
 * filled. */
void first_node_restart(const char *command, char *const *arguments, struct error *error);

#endif
