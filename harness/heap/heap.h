/* Takes the heap ledger of a launch: in each rank, heap_ask() before the program starts and
 * heap_collect() after it; then heap_merge() over the ranks' reports. */
#ifndef EVENARM_HARNESS_HEAP_HEAP_H
#define EVENARM_HARNESS_HEAP_HEAP_H

#include "harness/process/environment.h"
#include "schemas/record/record.h"
#include "schemas/util/string_map.h"

/* How the warnings of heap_collect() begin. */
#define HEAP_WARNING "the heap ledger "

/* rank_ledger.c: makes a temporary folder on this host, and sets the variables that preload the
 * library. Returns the folder, in `arena`, for the caller to remove; or NULL. */
const char *heap_ask(struct environment *environment, struct arena *arena, struct error *error);

struct heap_query {
    const char *folder;  /* from heap_ask() */
    const char *program; /* the one that was started */
    const struct environment *environment;
    const char *directory;
};

/* Gives a rank's report its ledger or a gap, its `heap_peak_bytes`, and any warnings. */
void heap_collect(const struct heap_query *query, struct record *report, struct arena *arena);

/* sum.c: gives `record` the ledger of all ranks. Its `per_rank` must be that of the reports. */
void heap_merge(const struct record *reports, size_t count, struct record *record,
                struct arena *arena);

/* Moves the ledger of an extra launch into the record of the timed launch, and adds its metrics. If
 * the extra launch failed, the record gets a gap and a warning. Both live in `arena`. */
void heap_attach(const struct record *extra, struct record *record, struct arena *arena);

/* Sites by their key. Start from `{0}`. */
struct site_table {
    struct string_map keys;
    struct heap_site *sites; /* numbered as `keys` */
    size_t capacity;
};

/* The table's site with the key of `site`; a new one has no bytes. It is valid until the next call,
 * and shares the texts of `site`. */
struct heap_site *site_table_find(struct site_table *table, const struct heap_site *site);

/* Releases the table, and returns its sites as a ledger in `arena`. */
struct heap_ledger site_table_finish(struct site_table *table, struct arena *arena);

#endif
