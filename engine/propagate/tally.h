/* Counts, step by step, what one partition's shard would hold if nothing were pruned. */
#ifndef EVENARM_ENGINE_PROPAGATE_TALLY_H
#define EVENARM_ENGINE_PROPAGATE_TALLY_H

#include "engine/kernels/scratch.h"

/* Sums over steps. Their reader may set them back to zero. */
struct tally_counts {
    uint64_t endpoints;
    uint64_t slots;
    uint64_t scalings;
    uint64_t tape_bytes; /* an upper bound */
};

/* Starts as {0}. */
struct shard_tally {
    struct tally_counts counts;
    uint32_t run;
    uint32_t scaling_steps;   /* since `pending` was cleared */
    struct mem_block pending; /* a bit for each row whose next scaling has been counted */
};

/* One recorded step on one partition. */
struct tallied_step {
    uint32_t run; /* changes where the cosine does; see graph.h */
    uint32_t rows_before;
    uint32_t endpoint_count;
    const uint32_t *endpoints;
    const uint64_t *scaled; /* a bit for each row that it scaled, or NULL */
};

/* Counts the endpoints and the scalings. On failure, the memory tracker has the cause. */
bool tally_step(struct shard_tally *tally, struct mem_account *account, struct tallied_step step);

/* Call when the rows are renumbered. Scalings that span that moment are counted twice. */
void tally_forget_rows(struct shard_tally *tally);

#endif
