/* Which endpoints of one layer face which, worked out from this rank's slots alone.
 *
 * Two slots on this rank make a couple. A slot whose partner is on another rank is a link, with a
 * place in the message for that rank. Both ranks order their links by the partition on the lower
 * rank, then the one on the higher, so what is received is laid out just as what is sent, and no
 * counts need to travel. */
#ifndef EVENARM_ENGINE_GRAPH_WIRING_H
#define EVENARM_ENGINE_GRAPH_WIRING_H

#include "engine/propagate/tape.h"
#include "engine/world/exchange.h"

/* A place among the endpoints that one local partition has in the layer. */
struct side {
    uint32_t local;
    uint32_t first;
};

struct couple {
    struct side sides[2];
    uint32_t count;
};

struct link {
    struct side side;
    uint32_t partner;
    uint32_t count;
    size_t offset; /* in the messages, in endpoints */
};

/* Two slots that should hold equally many endpoints, and do not. */
struct mismatch {
    uint32_t partition;
    uint32_t partner;
    uint32_t ours;
    uint32_t theirs;
};

struct wiring {
    struct world *world;
    struct exchange exchange;
    size_t couple_count;
    size_t link_count;
    size_t linked; /* endpoints in all the links */
    bool broken;   /* then `mismatch` says where, and that couple is empty */
    struct mismatch mismatch;

    struct block couples;
    struct block links;
    struct block unsorted;
    struct block waiting; /* for each local partition, its next couple without a second side */
    struct block tally;
    struct block sent;
    struct block received;
};

bool wiring_init(struct wiring *wiring, struct world *world);
void wiring_release(struct wiring *wiring);

/* Makes room for this many slots, and for `linked` endpoints that each send `width` bytes. */
bool wiring_reserve(struct wiring *wiring, size_t slots, size_t linked, size_t width);

/* Begin, add each local partition in ascending order, then end. */
void wiring_begin(struct wiring *wiring);
void wiring_add(struct wiring *wiring, uint32_t local, const struct slot *slots, uint32_t count);
void wiring_end(struct wiring *wiring);

/* Starts to swap `sent` for `received`, `width` bytes an endpoint; see exchange_finish(). */
void wiring_swap(struct wiring *wiring, size_t width);

/* Collective. Compares every slot's count with its partner's, wherever that is, and names the first
 * that differs. Without it a mismatch between ranks would hang or be cut short. */
bool wiring_check(struct wiring *wiring, uint32_t gate, struct error *error);

#endif
