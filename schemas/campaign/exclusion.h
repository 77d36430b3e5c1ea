/* The rules under `exclude`, and which cells they take. */
#ifndef EVENARM_SCHEMAS_CAMPAIGN_EXCLUSION_H
#define EVENARM_SCHEMAS_CAMPAIGN_EXCLUSION_H

#include "schemas/campaign/cell_draft.h"

struct exclusions {
    const struct campaign *campaign;
    struct yaml_items rules;
    bool used[CAMPAIGN_MAX_ENTRIES];
};

bool exclusions_read(struct exclusions *exclusions, const struct campaign *campaign,
                     struct error *error);

/* The reason of the first rule that matches, or NULL. The work counts towards the draft's steps. */
const char *exclusions_find(struct exclusions *exclusions, struct cell_draft *draft);

/* Once every cell is written: each rule must have matched, and some cell must be left. */
bool exclusions_check(const struct exclusions *exclusions, struct error *error);

#endif
