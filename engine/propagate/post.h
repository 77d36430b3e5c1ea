/* Takes the batches of one gate to their partitions, on this rank or another, and the replies back.
 * Within a rank nothing is copied. */
#ifndef EVENARM_ENGINE_PROPAGATE_POST_H
#define EVENARM_ENGINE_PROPAGATE_POST_H

#include "engine/propagate/lane.h"
#include "engine/world/exchange.h"

struct post {
    struct world *world;
    const struct shape *shape;
    struct exchange exchange;
    struct block parcels;  /* what goes to each rank, then what comes from each */
    struct block cursors;  /* for each rank */
    struct block received; /* struct batch, grouped by the partition that gets them */
    struct block mail;     /* the messages: offers out, offers in, replies out, replies in */
};

bool post_init(struct post *post, struct world *world, const struct shape *shape);
void post_release(struct post *post);

/* Collective. Sets `received` in each of the rank's lanes. Fails on all ranks if any has failed. */
bool post_deliver(struct post *post, struct lane *lanes, struct error *error);

/* Collective. Starts the replies on their way; they are in the batches after post_finish(). */
void post_reply(struct post *post);
void post_finish(struct post *post);

#endif
