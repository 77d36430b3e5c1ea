/* A launch's heap ledger: the bytes that its ranks requested, by allocation site. It is taken in
 * an extra launch, and stored in the record of the timed one. docs/memory.md defines the figures.
 *
 * In a ledger without a gap, the sites' `bytes` sum to the metric heap_peak_bytes and their
 * `total_bytes` to total_heap_peak_bytes. A ledger with a gap has no sites and gives no metrics. */
#ifndef EVENARM_SCHEMAS_RECORD_HEAP_H
#define EVENARM_SCHEMAS_RECORD_HEAP_H

#include "schemas/util/arena.h"

#include <jansson.h>
#include <stdint.h>

/* A text that is not known is NULL, and a number 0. What a language's runtime allocates for itself
 * is one site, which has only an object. */
struct heap_site {
    const char *function; /* the first on the stack that is no wrapper around the allocator */
    const char *file;     /* without its folder, which differs between builds */
    int line;
    const char *object;  /* the program or library, without its folder */
    int64_t offset;      /* in the object; only if `function` is not known */
    const char *callers; /* innermost first, as "setup (main.c:12) < main (main.c:40)" */
    bool in_mpi;         /* the MPI library made the request */

    int64_t bytes;       /* in the rank with the highest peak, at that peak */
    int64_t total_bytes; /* the sum over ranks, each at its own peak */
    /* The most that the site was seen to hold at any moment, which need not be the rank's peak:
     * the largest over ranks, and the sum over ranks. */
    int64_t most_bytes;
    int64_t total_most_bytes;
};

struct heap_ledger {
    bool attempted;          /* false if the campaign asks for no ledger */
    const char *gap;         /* why there are no figures, as a sentence; or NULL */
    struct heap_site *sites; /* by descending `total_most_bytes`; their keys differ */
    size_t site_count;
};

static inline bool heap_ledger_has_figures(const struct heap_ledger *ledger)
{
    return ledger->attempted && !ledger->gap;
}

/* The largest site that is neither MPI's nor a runtime's, or NULL. It shows which symbols the
 * program has. */
const struct heap_site *heap_ledger_largest_own(const struct heap_ledger *ledger);

/* A text that is equal for one site in different ranks, launches and builds. It holds an address
 * only where there is no symbol. The caller frees it. */
char *heap_site_key(const struct heap_site *site);

/* "halo_create (halo.c:41)", "halo_create (solver)" or "solver+0x11a9". The caller frees it. */
char *heap_site_name(const struct heap_site *site);

/* One site's `total_bytes` in two ledgers. */
struct heap_change {
    const struct heap_site *site;
    int64_t before;
    int64_t after;
};

/* The sites whose `total_bytes` differ, the largest difference first. The caller frees the array.
 */
struct heap_change *heap_ledger_changes(const struct heap_ledger *before,
                                        const struct heap_ledger *after, size_t *count);

/* Adds the member "heap" to a record's document, if the ledger was attempted. */
void heap_ledger_to_json(const struct heap_ledger *ledger, json_t *record);

/* Reads that member, if the record has it, into `arena`. `name` is the file name for messages. */
bool heap_ledger_from_json(const json_t *record, const char *name, struct arena *arena,
                           struct heap_ledger *ledger, struct error *error);

#endif
