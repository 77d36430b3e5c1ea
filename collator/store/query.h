/* Runs a user's SQL read-only, with limits on time and memory. */
#ifndef EVENARM_COLLATOR_STORE_QUERY_H
#define EVENARM_COLLATOR_STORE_QUERY_H

#include "collator/store/store.h"

#include <jansson.h>

#define QUERY_SCHEMA "evenarm.query/1"

enum {
    QUERY_DEFAULT_SECONDS = 30,
    QUERY_MAX_VALUES = 1000000,       /* rows times columns */
    QUERY_MAX_TEXT_BYTES = 128 << 20, /* of the whole answer */
    QUERY_MAX_MEMORY_BYTES = 1 << 30, /* that SQLite may work in */
};

struct query {
    const char *sql;               /* one statement */
    const char *const *parameters; /* for ?1, ?2, ...: text, or NULL */
    size_t parameter_count;
    double seconds;
    const char *if_empty; /* the error message if there is no row; NULL allows that */
};

/* The answer as an evenarm.query/1: "columns" and "rows". NULL (bad input) for SQL that is wrong,
 * would write, or passes a limit. */
json_t *store_query(struct store *store, const struct query *query, struct error *error);

/* The indices of a filter of `evenarm history`, in which NULL means any. */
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
