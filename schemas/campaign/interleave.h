/* The key `interleave`: the turn of each rep, and the metrics that interleaving spoils. The harness
 * and the collator both work a rep's turn out from its number. */
#ifndef EVENARM_SCHEMAS_CAMPAIGN_INTERLEAVE_H
#define EVENARM_SCHEMAS_CAMPAIGN_INTERLEAVE_H

#include "schemas/campaign/campaign.h"

/* The long turn; 0 if the campaign is not interleaved. */
double campaign_turn_seconds(const struct campaign *campaign);

#define CAMPAIGN_SHORT_TURNS_IN_LONG 10

/* Of the first four blocks, the second and the fourth have short turns; then every third has. */
bool campaign_has_long_turns(int rep);

/* Whether evenarm itself measures this time or count, so that it leaves out other arms' turns. */
bool campaign_is_metered(const char *metric);

/* Whether a metric's name shows it to be a time or a rate from the program's own clock. */
bool campaign_is_program_timer(const struct campaign *campaign, const char *metric);

/* For load.c, after the arms, cells and measures are read. */
bool campaign_read_interleave(struct campaign *campaign, struct error *error);

#endif
