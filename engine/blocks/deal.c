#include "engine/blocks/deal.h"

#include <stdlib.h>
#include <sys/param.h>

/* Chunks travel through buffers of bounded size, so that an exchange needs little memory. */
enum {
    ROUND_BYTES = 1 << 20,     /* to all ranks together */
    MESSAGE_BYTES = 128 << 10, /* a longer one leaves the cache between its copies */
    LEAST_ROUND_CHUNKS = 8,
};

struct deal_peer {
    uint64_t load;
    struct chunk_list outgoing;
};

bool dealer_reserve(struct dealer *dealer, const struct packed_terms *packed, uint32_t buckets)
{
    struct world *world = dealer->exchange.world;
    struct mem_account *scratch = &world->tracker.scratch;
    size_t others = world->ranks - 1;
    size_t chunks =
        MIN(ROUND_BYTES, (size_t)MESSAGE_BYTES * world->ranks) / packed->pool.chunk_bytes;
    if (chunks > (size_t)LEAST_ROUND_CHUNKS * buckets)
        chunks = (size_t)LEAST_ROUND_CHUNKS * buckets;
    dealer->round_chunks = LEAST_ROUND_CHUNKS + chunks / world->ranks;
    return mem_block_reserve(scratch, &dealer->order, buckets * sizeof(struct dealt_bucket)) &&
           mem_block_resize(scratch, &dealer->peers, world->ranks * sizeof(struct deal_peer)) &&
           mem_block_resize(scratch, &dealer->sizes, 2 * sizeof(uint64_t) * world->ranks) &&
           mem_block_resize(scratch, &dealer->buffers,
                            2 * others * dealer->round_chunks * packed->pool.chunk_bytes) &&
           exchange_reserve(&dealer->exchange, dealer->buffers.bytes);
}

static int heavier_first(const void *first, const void *second)
{
    const struct dealt_bucket *one = first;
    const struct dealt_bucket *other = second;
    if (one->weight != other->weight)
        return one->weight > other->weight ? -1 : 1;
    return (one->index > other->index) - (one->index < other->index);
}

/* Gives each bucket to the next rank whose load is at most the mean. */
static void choose_owners(struct dealer *dealer, struct packed_terms *packed)
{
    const struct world *world = dealer->exchange.world;
    struct dealt_bucket *order = dealer->order.data;
    struct deal_peer *peers = dealer->peers.data;
    uint64_t total = 0;
    uint32_t owner = 0;
    uint32_t kept = 0;
    memset(peers, 0, world->ranks * sizeof *peers);
    for (uint32_t i = 0; i < dealer->count; i++) {
        while (peers[owner].load * world->ranks > total)
            owner = (owner + 1) % world->ranks;
        peers[owner].load += order[i].weight;
        total += order[i].weight;
        if (owner == world->rank)
            order[kept++] = order[i];
        else
            chunk_list_join(&peers[owner].outgoing, packed_bucket(packed, order[i].index));
    }
    dealer->count = kept;
}

/* One round's chunks from or to one other rank. */
static char *buffer_of(const struct dealer *dealer, const struct chunk_pool *pool, uint32_t rank,
                       bool incoming)
{
    const struct world *world = dealer->exchange.world;
    size_t index = 2 * (size_t)(rank - (rank > world->rank)) + incoming;
    return (char *)dealer->buffers.data + index * dealer->round_chunks * pool->chunk_bytes;
}

/* Returns false if nothing is left to send or to receive. */
static bool start_round(struct dealer *dealer, struct chunk_pool *pool, const uint64_t *expected,
                        struct chunk_list *spare)
{
    const struct world *world = dealer->exchange.world;
    size_t most = dealer->round_chunks;
    for (uint32_t rank = 0; rank < world->ranks; rank++)
        if (expected[rank] > 0)
            exchange_receive(&dealer->exchange, rank, buffer_of(dealer, pool, rank, true),
                             (expected[rank] < most ? expected[rank] : most) * pool->chunk_bytes);
    for (uint32_t rank = 0; rank < world->ranks; rank++) {
        struct chunk_list *outgoing = &((struct deal_peer *)dealer->peers.data)[rank].outgoing;
        if (outgoing->chunks == 0)
            continue;
        char *buffer = buffer_of(dealer, pool, rank, false);
        size_t count = 0;
        for (; count < most && outgoing->chunks > 0; count++) {
            struct chunk *chunk = chunk_list_pop(outgoing);
            chunk_prefetch(pool, chunk->next);
            memcpy(buffer + count * pool->chunk_bytes, chunk, pool->chunk_bytes);
            chunk_list_push(spare, chunk);
        }
        exchange_send(&dealer->exchange, rank, buffer, count * pool->chunk_bytes);
    }
    return dealer->exchange.count > 0;
}

static void finish_round(struct dealer *dealer, struct packed_terms *packed, uint64_t *expected,
                         struct chunk_list *spare)
{
    const struct world *world = dealer->exchange.world;
    struct chunk_pool *pool = &packed->pool;
    size_t most = dealer->round_chunks;
    exchange_finish(&dealer->exchange);
    for (uint32_t rank = 0; rank < world->ranks; rank++) {
        for (size_t i = 0; i < most && expected[rank] > 0; i++, expected[rank]--) {
            struct chunk *chunk =
                mem_tracker_failed(&world->tracker) ? NULL : chunk_pool_take(pool, spare);
            if (!chunk)
                continue;
            memcpy(chunk, buffer_of(dealer, pool, rank, true) + i * pool->chunk_bytes,
                   pool->chunk_bytes);
            chunk_list_push(packed_bucket(packed, chunk->bucket), chunk);
        }
    }
}

static void move_chunks(struct dealer *dealer, struct packed_terms *packed)
{
    struct world *world = dealer->exchange.world;
    uint64_t *sent = dealer->sizes.data;
    uint64_t *expected = sent + world->ranks;
    for (uint32_t rank = 0; rank < world->ranks; rank++)
        sent[rank] = ((const struct deal_peer *)dealer->peers.data)[rank].outgoing.chunks;
    exchange_sizes(&dealer->exchange, sent, expected, sizeof *sent);
    struct chunk_list spare = {0};
    while (start_round(dealer, &packed->pool, expected, &spare))
        finish_round(dealer, packed, expected, &spare);
    chunk_list_join(&packed->pool.spare, &spare);
    world->exchanges++;
}

void dealer_deal(struct dealer *dealer, struct packed_terms *packed, const int64_t *weights)
{
    const struct world *world = dealer->exchange.world;
    struct dealt_bucket *order = dealer->order.data;
    dealer->count = 0;
    for (uint32_t i = 0; i < packed->bucket_count; i++)
        if (weights[i] > 0)
            order[dealer->count++] = (struct dealt_bucket){(uint64_t)weights[i], i};
    if (world->ranks > 1 || world->pool.threads > 1)
        qsort(order, dealer->count, sizeof *order, heavier_first);
    if (world->ranks == 1)
        return;
    choose_owners(dealer, packed);
    move_chunks(dealer, packed);
}

void dealer_keep(struct dealer *dealer, const struct packed_terms *packed)
{
    struct dealt_bucket *order = dealer->order.data;
    for (dealer->count = 0; dealer->count < packed->bucket_count; dealer->count++)
        order[dealer->count] = (struct dealt_bucket){.index = dealer->count};
}

void dealer_release(struct dealer *dealer)
{
    mem_blocks_release(&dealer->exchange.world->tracker.scratch, &dealer->order, &dealer->peers,
                       &dealer->sizes, &dealer->buffers);
    exchange_release(&dealer->exchange);
}
