/* The communication plan of one layer: which slots exchange with which, found from this rank's
 * slots alone.
 *
 * Two partner slots on this rank make a local pair. A slot whose partner is on another rank is
 * remote, and has an offset in the message for that rank. Both ranks order their remote slots by
 * the partition on the lower rank, then the one on the higher, so a received message is laid out
 * just as the sent one, and no counts need to be exchanged. */
#ifndef EVENARM_ENGINE_GRAPH_COMM_PLAN_H
#define EVENARM_ENGINE_GRAPH_COMM_PLAN_H

#include "engine/propagate/tape.h"
#include "engine/runtime/exchange.h"

/* A place among the endpoints that one local partition has in the layer. */
struct slot_place {
    uint32_t local;
    uint32_t first;
};

struct local_pair {
    struct slot_place sides[2];
    uint32_t count;
};

struct remote_slot {
    struct slot_place side;
    uint32_t partner;
    uint32_t count;
    size_t offset; /* in the messages, in endpoints */
};

/* Two slots that should hold equally many endpoints, and do not. */
struct slot_mismatch {
    uint32_t partition;
    uint32_t partner;
    uint32_t ours;
    uint32_t theirs;
};

struct comm_plan {
    struct world *world;
    struct exchange exchange;
    size_t pair_count;
    size_t remote_count;
    size_t remote_endpoints; /* in all remote slots together */
    bool broken;             /* then `mismatch` says where, and that pair is empty */
    struct slot_mismatch mismatch;

    struct mem_block pairs;
    struct mem_block remotes;
    struct mem_block unsorted;
    struct mem_block waiting; /* for each local partition, its next pair without a second side */
    struct mem_block histogram;
    struct mem_block sent;
    struct mem_block received;
};

bool comm_plan_init(struct comm_plan *comm, struct world *world);
void comm_plan_release(struct comm_plan *comm);

/* Makes room for this many slots, and for remote endpoints that each send `width` bytes. */
bool comm_plan_reserve(struct comm_plan *comm, size_t slots, size_t remote_endpoints, size_t width);

/* Begin, add each local partition in ascending order, then end. */
void comm_plan_begin(struct comm_plan *comm);
void comm_plan_add(struct comm_plan *comm, uint32_t local, const struct slot *slots,
                   uint32_t count);
void comm_plan_end(struct comm_plan *comm);

/* Starts to swap `sent` for `received`, `width` bytes an endpoint; see exchange_finish(). */
void comm_plan_swap(struct comm_plan *comm, size_t width);

/* Collective. Compares every slot's count with its partner's, on any rank, and names the first that
 * differs. Without this check, a mismatch between ranks would hang or truncate a message. */
bool comm_plan_check(struct comm_plan *comm, uint32_t gate, struct error *error);

#endif
