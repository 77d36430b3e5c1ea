/* The counting allocator. Everything that the core allocates is a block, charged to an account.
 *
 * Failure sticks: once a request has been refused, ledger_failed() stays true. Work that runs on
 * many threads and ranks can then simply stop early, and be told apart at the next agreement. */
#ifndef EVENARM_ENGINE_WORLD_LEDGER_H
#define EVENARM_ENGINE_WORLD_LEDGER_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum refusal {
    REFUSED_NOTHING,
    REFUSED_BY_LIMIT,
    REFUSED_BY_SYSTEM,
    REFUSED_INDEX, /* a partition has more terms than its 32-bit indices can name */
};

struct account {
    struct ledger *ledger;
    _Atomic int64_t live;
};

struct ledger {
    struct account terms;
    struct account graph;
    struct account scratch;
    _Atomic int64_t live;
    _Atomic int64_t peak;
    int64_t limit; /* 0 for none */
    _Atomic int refusal;
    int64_t wanted; /* the total that the first refused request would have brought */
};

/* Starts as {0}. The allocator alone writes `bytes`, so its counts are independent of whatever the
 * owner believes the block to hold. */
struct block {
    void *data;
    size_t bytes;
};

void ledger_init(struct ledger *ledger, int64_t limit);

/* Records a failure, unless there is one already. Returns false. */
bool ledger_refuse(struct ledger *ledger, enum refusal refusal, int64_t wanted);

static inline bool ledger_failed(const struct ledger *ledger)
{
    return atomic_load_explicit(&ledger->refusal, memory_order_relaxed) != REFUSED_NOTHING;
}

/* Gives the block exactly `bytes`, keeping its contents. On failure it stays as it was. */
bool block_resize(struct account *account, struct block *block, size_t bytes);

/* The same, with every byte zero. */
bool block_zeroed(struct account *account, struct block *block, size_t bytes);

/* Lengthens the block to `bytes` with zeros, unless it is that long already. */
bool block_extend(struct account *account, struct block *block, size_t bytes);

/* What a block grows to when it is asked for `bytes`. */
size_t block_room(size_t bytes);

bool block_grow(struct account *account, struct block *block, size_t bytes);

/* At least `bytes`, with room to spare so that appending stays cheap. */
static inline bool block_reserve(struct account *account, struct block *block, size_t bytes)
{
    return bytes <= block->bytes || block_grow(account, block, bytes);
}

void block_release(struct account *account, struct block *block);

#endif
