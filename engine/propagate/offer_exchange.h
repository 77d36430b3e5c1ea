/* Delivers the batches of offers of one gate to their partitions, on this rank or another, and
 * returns the replies. Within a rank nothing is copied. */
#ifndef EVENARM_ENGINE_PROPAGATE_OFFER_EXCHANGE_H
#define EVENARM_ENGINE_PROPAGATE_OFFER_EXCHANGE_H

#include "engine/kernels/scratch.h"
#include "engine/runtime/exchange.h"

struct offer_exchange {
    struct world *world;
    const struct row_format *format;
    struct exchange exchange;
    struct mem_block sizes;    /* struct message_size: to each rank, then from each */
    struct mem_block cursors;  /* for each rank */
    struct mem_block received; /* struct batch, grouped by the partition that gets them */
    struct mem_block messages; /* each one's batch headers, offers and replies */
};

bool offer_exchange_init(struct offer_exchange *transfer, struct world *world,
                         const struct row_format *format);
void offer_exchange_release(struct offer_exchange *transfer);

/* Collective. Sets `received` in the scratch of each local partition. Fails on all ranks if an
 * allocation has failed on any. */
bool offer_exchange_deliver(struct offer_exchange *transfer, struct partition_scratch *scratches,
                            struct error *error);

/* Collective. Starts sending the replies, which are in the batches after
 * exchange_finish(). */
void offer_exchange_reply(struct offer_exchange *transfer);

#endif
