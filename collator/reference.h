/* Loads an earlier run from a run folder or a database, and says whether it can be relied on. */
#ifndef EVENARM_COLLATOR_REFERENCE_H
#define EVENARM_COLLATOR_REFERENCE_H

#include "collator/data/report.h"
#include "collator/store/store.h"

/* Writes nothing. Leaves `data` NULL, and says why, if there is no such run. If the run is
 * incomplete, damaged or edited, adds a finding to `report`, which may be NULL. */
void reference_load(struct reference *reference, const struct reference_request *request,
                    struct report *report);

/* Adds a finding if a run from store_load_earlier() is incomplete or was edited. */
void reference_check_stored(const struct dataset *data, struct report *report);

#endif
