/* One campaign at a time, from the text that follows its first two lines. */
#ifndef EVENARM_TESTS_SCHEMAS_CAMPAIGN_FIXTURE_H
#define EVENARM_TESTS_SCHEMAS_CAMPAIGN_FIXTURE_H

#include "schemas/campaign/campaign.h"
#include "tests/support/support.h"

#define ONE_ARM "arms: [{name: a, command: x}]\n"

/* It is c.yaml in /here, and lives until the test ends. */
const struct campaign *fixture_campaign(const char *body);

void fixture_expect_refused(const char *body, const char *message);

/* The words of an arm's command in a cell, joined by "|". */
const char *fixture_command(const struct campaign *campaign, size_t arm, size_t cell);

#endif
