/* One partition's side of pruning: it reads its tape back and keeps what can reach the value.
 *
 * A row is *needed* at some moment if the value depends on its coefficient then. At the end these
 * are the diagonal rows. Going back through a rotation, a pair is kept if either end is needed, and
 * then both are. This holds for all parameters, since it never looks at a number. A row gets its
 * node when it is first needed, which puts rows that are used together side by side. */
#ifndef EVENARM_ENGINE_GRAPH_PRUNE_H
#define EVENARM_ENGINE_GRAPH_PRUNE_H

#include "engine/graph/graph.h"
#include "engine/kernels/kernels.h"

enum {
    /* What a pruner holds for a row in `nodes`, `pending_scales` and `needed`, rounded up. */
    PRUNER_ROW_BYTES = sizeof(uint32_t) + 2,
};

struct pruner {
    struct mem_tracker *tracker;
    struct tape *tape;
    struct shard *shard;
    const struct kernels *kernels;
    bool keep_all;
    bool has_pending_scales;
    uint32_t rows; /* in the store at this point of the tape */

    bool has_entry; /* for the present gate */
    struct tape_entry entry;
    struct layer_core core; /* what was kept of it */
    uint32_t kept_count;

    struct mem_block needed;         /* a bit for each row */
    struct mem_block nodes;          /* uint32_t for each row; valid where needed */
    struct mem_block pending_scales; /* a byte for each row: its scalings that no layer holds yet */
    struct mem_block ours;           /* a byte of state for each endpoint of the entry */
    struct mem_block theirs; /* the same for the endpoints that face them; the caller fills it */
    struct mem_block kept;   /* struct slot */
};

/* Starts from the evolved store, and writes the sinks. */
bool pruner_start(struct pruner *pruner, const struct operator_share *share,
                  const struct term_table *table);

/* For each rotation gate in circuit order: open, swap the states, close. Closing also writes out
 * every debt of at least `due`, unless that is 0. It must be 1 at the end of a run, and often
 * enough low enough to keep the debts within a byte. */
bool pruner_open(struct pruner *pruner, uint32_t gate);
bool pruner_close(struct pruner *pruner, uint32_t gate, uint8_t flush_at);

/* Writes the sources. */
bool pruner_finish(struct pruner *pruner);

void pruner_release(struct pruner *pruner);

#endif
