/* The options that stand for a campaign's keys, for the commands that need no campaign file. */
#ifndef EVENARM_HARNESS_CLI_AB_OPTIONS_H
#define EVENARM_HARNESS_CLI_AB_OPTIONS_H

#include "harness/cli/ab_campaign.h"
#include "harness/cli/options.h"

/* They add to the `settings` of a struct ab_request, which the caller frees. */
extern const struct option_row ab_option_rows[];

/* The `store` of --name, which adds to a struct words. */
void ab_option_store_name(const struct option_row *row, const char *value, void *destination);

#endif
