/* The ranks, partitions and threads of a core, and their collective operations.
 *
 * Rank r owns partitions [r * partitions, (r + 1) * partitions). A partition's `id` counts over the
 * world, its `local` index over the rank. Only the calling thread makes MPI calls, and a world of
 * one rank makes none. An MPI error aborts the program. */
#ifndef EVENARM_ENGINE_RUNTIME_WORLD_H
#define EVENARM_ENGINE_RUNTIME_WORLD_H

#include "engine/runtime/mem_tracker.h"
#include "engine/runtime/thread_pool.h"
#include "schemas/util/error.h"
#include "schemas/util/random.h"

#include <mpi.h>

struct world {
    MPI_Comm communicator;
    uint32_t rank;
    uint32_t ranks;
    uint32_t partitions; /* on each rank */
    uint32_t first;      /* the id of this rank's first partition */
    uint32_t size;       /* P */
    size_t piece_bytes;  /* longer messages travel in pieces, since MPI counts in int */
    uint64_t exchanges;  /* rounds so far in which propagations moved terms between ranks */
    struct thread_pool pool;
    struct mem_tracker tracker;
};

/* Collective. Leaves one partition and one thread on each rank; see world_divide(). */
void world_init(struct world *world, MPI_Comm communicator, int64_t memory_limit);
void world_divide(struct world *world, uint32_t partitions, uint32_t threads);
void world_release(struct world *world);

/* Collective. True if on every rank `ok` holds and no allocation has failed. Otherwise every rank
 * gets the error of the lowest rank that failed. A caller that passes false must have filled
 * `error`, unless the tracker holds the cause. */
bool world_agree(struct world *world, bool ok, struct error *error);

/* Waits for MPI requests. MPI's own wait spins, so two ranks that share their cores with other work
 * would lose a time slice at every gate; this one sleeps once the wait has become long. */
void world_wait(MPI_Request *requests, int count);

/* Collective, and in place. */
void world_sum_integers(const struct world *world, int64_t *values, size_t count);
void world_sum_reals(const struct world *world, double *values, size_t count);
void world_max_integers(const struct world *world, int64_t *values, size_t count);
double world_max(const struct world *world, double value);

/* Which partition owns a term.
 *
 * A term's tag is a 32-bit hash that is linear over GF(2): tag(GM) = tag(G) ^ tag(M). Its lowest
 * bit is no part of the hash (see struct row_head), and the owner depends on the others alone. */
enum routing_kind {
    ROUTING_SCATTER,
    ROUTING_LINEAR,
};

struct routing {
    enum routing_kind kind;
    uint32_t size;        /* P */
    uint32_t bucket_bits; /* linear: the tag's top bits, with 2^bits >= 64 P */
};

bool routing_init(struct routing *routing, const char *name, uint32_t size, struct error *error);
const char *routing_name(const struct routing *routing);

static inline uint32_t routing_owner(const struct routing *routing, uint32_t tag)
{
    if (routing->kind == ROUTING_SCATTER)
        return (uint32_t)(random_mix(tag >> 1U) >> 32U) % routing->size;
    uint64_t bucket = tag >> (32 - routing->bucket_bits);
    return (uint32_t)(bucket * routing->size >> routing->bucket_bits);
}

/* True if a gate with this tag makes each partition p exchange terms with p ^ *offset only. */
bool routing_offset(const struct routing *routing, uint32_t gate_tag, uint32_t *offset);

#endif
