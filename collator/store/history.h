/* The queries behind `evenarm history`. */
#ifndef EVENARM_COLLATOR_STORE_HISTORY_H
#define EVENARM_COLLATOR_STORE_HISTORY_H

#include "collator/store/query.h"

/* The indices of a filter, in which NULL means any. */
enum history_key {
    HISTORY_CAMPAIGN,
    HISTORY_METRIC,
    HISTORY_CELL,
    HISTORY_ARM,
    HISTORY_KEYS,
};

/* Without a metric, a row for each run. With one, its median in each run, cell and arm, oldest
 * first. The query borrows `filter`. */
struct query history_query(const char *const filter[HISTORY_KEYS]);

#endif
