/* Prunes the graph for one partition: reads its tape back and keeps what can reach the value.
 *
 * A row is *needed* at some moment if the value depends on its coefficient then. At the end these
 * are the diagonal rows. Going back through a rotation, a pair is kept if either end is needed, and
 * then both are. This holds for all parameters, since it never looks at a coefficient. A row gets
 * its node when it is first needed, which puts rows that are used together side by side.
 *
 * A function that returns false has recorded the cause in the memory tracker. */
#ifndef EVENARM_ENGINE_GRAPH_PRUNE_H
#define EVENARM_ENGINE_GRAPH_PRUNE_H

#include "engine/graph/graph.h"
#include "engine/kernels/kernels.h"

struct pruner {
    struct mem_tracker *tracker;
    struct tape *tape;
    struct shard *shard;
    const struct kernels *kernels;
    bool keep_all;
    bool open_start; /* every row at the start of the tape is a source */
    bool open_end;   /* every row at its end is a sink, with a plus sign */
    bool has_pending_scales;
    uint32_t rows; /* in the term table at this point of the tape */

    bool has_entry; /* for the present gate */
    bool transfers;
    struct tape_entry entry;
    struct layer_core core; /* what was kept of it */
    uint32_t kept_count;

    struct mem_block needed;         /* a bit for each row */
    struct mem_block nodes;          /* uint32_t for each row; valid where needed */
    struct mem_block pending_scales; /* a byte for each row: its scalings that no layer holds yet */
    struct mem_block ours;           /* a byte of state for each endpoint of the entry */
    struct mem_block theirs;         /* the state of each one's other end; the caller fills it */
    struct mem_block kept;           /* struct slot */
};

/* Starts from the evolved term table, and writes the sinks. */
bool pruner_start(struct pruner *pruner, const struct operator_share *share,
                  const struct term_table *table);

/* For each recorded step in circuit order: call pruner_open(), fill `theirs`, and call
 * pruner_close(). Closing also writes to the shard every pending scale of at least `flush_at`,
 * unless that is 0. `flush_at` must be 1 at the last gate with a given cosine, and low often enough
 * that no pending scale outgrows a byte. */
bool pruner_open(struct pruner *pruner, uint32_t gate, enum step_kind kind);
bool pruner_close(struct pruner *pruner, uint32_t gate, uint8_t flush_at);

/* Writes the sources. */
bool pruner_finish(struct pruner *pruner);

void pruner_release(struct pruner *pruner);

#endif
