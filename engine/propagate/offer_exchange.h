/* Takes the batches of one gate to their partitions, on this rank or another, and the replies back.
 * Within a rank nothing is copied. */
#ifndef EVENARM_ENGINE_PROPAGATE_OFFER_EXCHANGE_H
#define EVENARM_ENGINE_PROPAGATE_OFFER_EXCHANGE_H

#include "engine/kernels/scratch.h"
#include "engine/runtime/exchange.h"

struct offer_exchange {
    struct world *world;
    const struct row_format *format;
    struct exchange exchange;
    struct mem_block sizes;    /* what goes to each rank, then what comes from each */
    struct mem_block cursors;  /* for each rank */
    struct mem_block received; /* struct batch, grouped by the partition that gets them */
    struct mem_block messages; /* the messages: offers out, offers in, replies out, replies in */
};

bool offer_exchange_init(struct offer_exchange *transfer, struct world *world,
                         const struct row_format *format);
void offer_exchange_release(struct offer_exchange *transfer);

/* Collective. Sets `received` in each of the rank's lanes. Fails on all ranks if any has failed. */
bool offer_exchange_deliver(struct offer_exchange *transfer, struct partition_scratch *scratches,
                            struct error *error);

/* Collective. Starts the replies on their way; they are in the batches after
 * offer_exchange_finish(). */
void offer_exchange_reply(struct offer_exchange *transfer);
void offer_exchange_finish(struct offer_exchange *transfer);

#endif
