/* Finds the earlier run that `reference.` names read. */
#ifndef EVENARM_COLLATOR_STORE_REFERENCE_H
#define EVENARM_COLLATOR_STORE_REFERENCE_H

#include "collator/data/report.h"
#include "collator/store/store.h"

struct reference_request {
    const char *path; /* a database or a run folder; NULL for `own` */
    struct store *own;
    const char *name;   /* a run's id or a campaign's name */
    const char *before; /* when the run that is judged started */
};

/* Writes nothing. Leaves `data` NULL, and says why, if there is no such run. */
void reference_load(struct reference *reference, const struct reference_request *request);

#endif
