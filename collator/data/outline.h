/* A campaign's arms and cells as a data set without launches. */
#ifndef EVENARM_COLLATOR_DATA_OUTLINE_H
#define EVENARM_COLLATOR_DATA_OUTLINE_H

#include "collator/data/dataset.h"
#include "schemas/campaign/campaign.h"

/* Never fails, and `error` is unused. Free the result with dataset_destroy(). */
struct dataset *dataset_outline(const struct campaign *campaign, const char *run,
                                const char *started, struct error *error);

#endif
