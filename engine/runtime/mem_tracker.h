/* The counting allocator. Each allocation of an operation is a block, charged to one account of a
 * tracker. Blocks of one account may be resized from several threads at once.
 *
 * A function that returns false records the cause in the tracker, and mem_tracker_failed() stays
 * true from then on. Work on many threads and ranks can therefore just stop early; the next
 * world_agree() turns the cause into an error on every rank. */
#ifndef EVENARM_ENGINE_RUNTIME_MEM_TRACKER_H
#define EVENARM_ENGINE_RUNTIME_MEM_TRACKER_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MEM_CLOSE_SHARE = 32, /* mem_block_reserve_closely() adds one byte to this many */
    MEM_HUGE_PAGE_BYTES = 2 << 20,
};

enum mem_refusal {
    REFUSED_NOTHING,
    REFUSED_BY_LIMIT,
    REFUSED_BY_SYSTEM,
    REFUSED_INDEX, /* a partition has more terms than its 32-bit indices can name */
    REFUSED_COSET, /* so has a bucket of a window */
};

struct mem_account {
    struct mem_tracker *tracker;
    _Atomic int64_t live;
};

struct mem_tracker {
    struct mem_account terms;
    struct mem_account graph;
    struct mem_account scratch;
    _Atomic int64_t live;
    _Atomic int64_t peak;
    int64_t limit; /* 0 for none */
    _Atomic int refusal;
    int64_t wanted; /* the total that the first refused request would have brought */
};

/* Starts as {0}. Only the allocator writes `bytes`, so the accounts do not depend on the owner's
 * own bookkeeping. */
struct mem_block {
    void *data;
    size_t bytes;
};

void mem_tracker_init(struct mem_tracker *tracker, int64_t limit);

/* Records a failure, unless there is one already. Returns false. */
bool mem_tracker_refuse(struct mem_tracker *tracker, enum mem_refusal refusal, int64_t wanted);

static inline bool mem_tracker_failed(const struct mem_tracker *tracker)
{
    return atomic_load_explicit(&tracker->refusal, memory_order_relaxed) != REFUSED_NOTHING;
}

/* Forgets the failure, for a caller that has released what the failed work left. */
static inline void mem_tracker_recover(struct mem_tracker *tracker)
{
    tracker->refusal = REFUSED_NOTHING;
}

/* Gives the block exactly `bytes`, keeping its contents. On failure it stays as it was. */
bool mem_block_resize(struct mem_account *account, struct mem_block *block, size_t bytes);

/* Gives the block exactly `bytes`, all zero. Its old contents are lost, also on failure. */
bool mem_block_zeroed(struct mem_account *account, struct mem_block *block, size_t bytes);

/* Lengthens the block to `bytes` with zeros, unless it is that long already. */
bool mem_block_extend(struct mem_account *account, struct mem_block *block, size_t bytes);

/* For a block that is used in no order, and would otherwise miss the TLB. */
void mem_block_use_huge_pages(const struct mem_block *block);

/* The size, with spare room, that mem_block_grow() gives a block that needs `bytes`. */
size_t mem_block_room(size_t bytes);

bool mem_block_grow(struct mem_account *account, struct mem_block *block, size_t bytes);

/* At least `bytes`, with room to spare so that appending stays cheap. */
static inline bool mem_block_reserve(struct mem_account *account, struct mem_block *block,
                                     size_t bytes)
{
    return bytes <= block->bytes || mem_block_grow(account, block, bytes);
}

/* Like mem_block_reserve(), with less room to spare, for the blocks that make a peak of memory. */
bool mem_block_reserve_closely(struct mem_account *account, struct mem_block *block, size_t bytes);

/* Takes the block from its owner, who is left with none, and charges it to another account. */
struct mem_block mem_block_take(struct mem_account *from, struct mem_block *block,
                                struct mem_account *to);

void mem_block_release(struct mem_account *account, struct mem_block *block);

/* mem_blocks_release(account, &block, ...) releases several blocks of one account. */
#define mem_blocks_release(account, ...) \
    mem_block_release_list(account, (struct mem_block *const[]){__VA_ARGS__, NULL})
void mem_block_release_list(struct mem_account *account, struct mem_block *const *blocks);

#endif
