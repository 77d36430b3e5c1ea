/* Merges the commits of `ab --stack` that leave the program as it was. */
#ifndef EVENARM_HARNESS_CLI_STACK_H
#define EVENARM_HARNESS_CLI_STACK_H

#include "harness/cli/ab_campaign.h"

/* Builds and launches each ref once, and drops those with the binaries of the ref before; then
 * `*warning` names them. If a commit brings back earlier binaries, it stays and equal arms are
 * allowed. Does nothing if the arms have names or commands of their own, or may be equal. The new
 * refs and the warning live in `arena`. */
bool stack_merge_equal(struct ab_request *request, struct arena *arena, const char **warning,
                       struct error *error);

#endif
