/* Deals a window's buckets to the ranks, and moves their chunks there: the window's one exchange. A
 * function that returns false has recorded the cause in the memory tracker. */
#ifndef EVENARM_ENGINE_BLOCKS_DEAL_H
#define EVENARM_ENGINE_BLOCKS_DEAL_H

#include "engine/runtime/exchange.h"
#include "engine/terms/chunk.h"

struct dealt_bucket {
    uint64_t weight;
    uint32_t index;
};

/* Starts as {0}, with `exchange.world` set. */
struct dealer {
    struct exchange exchange;
    uint32_t count;
    size_t round_chunks;    /* the most in one message */
    struct mem_block order; /* struct dealt_bucket: this rank's `count` buckets, heaviest first */
    struct mem_block peers;
    struct mem_block sizes;
    struct mem_block buffers;
};

/* Only this can fail before chunks move, so pass its result to world_agree(). */
bool dealer_reserve(struct dealer *dealer, const struct packed_terms *packed, uint32_t buckets);

/* Collective. `weights` has each bucket's work over all ranks, and 0 for an empty one. Chunks that
 * find no memory on arrival are lost, and the next world_agree() fails. */
void dealer_deal(struct dealer *dealer, struct packed_terms *packed, const int64_t *weights);

/* Takes every bucket as it is, without communication. */
void dealer_keep(struct dealer *dealer, const struct packed_terms *packed);

void dealer_release(struct dealer *dealer);

#endif
