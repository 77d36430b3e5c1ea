#include "engine/terms/chunk.h"

#include "engine/runtime/thread_pool.h"

enum {
    LEAST_CHUNK_BYTES = 1984,
    LINE_BYTES = 64,
    BATCH_CHUNKS = 32, /* move between a thread and the pool at once */
    MOST_SPARE_CHUNKS = 512,
    SLAB_SHARE = 32, /* a new slab adds one part in this many */
};

struct packing packing_for(uint32_t places)
{
    uint32_t words = (uint32_t)site_map_words(places);
    uint32_t tail = places > 0 ? (places - 1) % 64 / 8 + 1 : 1;
    return (struct packing){words, tail, 8 * (words - 2) + 2 * tail + 8,
                            UINT64_MAX >> (64 - 8 * tail)};
}

void chunk_list_push(struct chunk_list *list, struct chunk *chunk)
{
    chunk->next = list->first;
    list->first = chunk;
    if (list->chunks++ == 0)
        list->last = chunk;
    list->terms += chunk->count;
}

struct chunk *chunk_list_pop(struct chunk_list *list)
{
    struct chunk *chunk = list->first;
    list->first = chunk->next;
    list->chunks--;
    list->terms -= chunk->count;
    return chunk;
}

void chunk_list_join(struct chunk_list *list, struct chunk_list *from)
{
    if (from->chunks == 0)
        return;
    from->last->next = list->first;
    *list = (struct chunk_list){from->first, list->chunks ? list->last : from->last,
                                list->chunks + from->chunks, list->terms + from->terms};
    *from = (struct chunk_list){0};
}

void chunk_pool_init(struct chunk_pool *pool, struct mem_account *account, uint32_t sites)
{
    size_t bytes = sizeof(struct chunk) + packing_for(sites).bytes;
    if (bytes < LEAST_CHUNK_BYTES)
        bytes = LEAST_CHUNK_BYTES;
    /* An odd number of lines, or all chunks would begin in the same few cache sets. */
    *pool = (struct chunk_pool){account, ((bytes + LINE_BYTES - 1) / LINE_BYTES | 1U) * LINE_BYTES,
                                .busy = ATOMIC_FLAG_INIT};
}

static void lock(struct chunk_pool *pool)
{
    static const struct backoff backoff = {
        .yield_after = 100, .sleep_after = 1000, .sleep_nanoseconds = 50000};
    for (double polls = 0; atomic_flag_test_and_set(&pool->busy);)
        backoff_wait(&backoff, ++polls);
}

/* A window writes to thousands of chunks at a time, which misses the TLB unless pages are huge. */
static bool add_slab(struct chunk_pool *pool)
{
    size_t bytes = pool->bytes / SLAB_SHARE;
    if (bytes < 4 * pool->chunk_bytes + pool->bytes / 2 && pool->bytes < MEM_HUGE_PAGE_BYTES)
        bytes = 4 * pool->chunk_bytes + pool->bytes / 2;
    else
        bytes = (bytes / MEM_HUGE_PAGE_BYTES + 1) * MEM_HUGE_PAGE_BYTES;
    struct mem_block slab = {0};
    if (!mem_block_reserve(pool->account, &pool->slabs, (pool->slab_count + 1) * sizeof slab) ||
        !mem_block_resize(pool->account, &slab, bytes))
        return false;
    mem_block_use_huge_pages(&slab);
    ((struct mem_block *)pool->slabs.data)[pool->slab_count++] = slab;
    pool->slab_used = 0;
    pool->bytes += bytes;
    return true;
}

static bool slab_has_room(const struct chunk_pool *pool)
{
    const struct mem_block *slabs = pool->slabs.data;
    return pool->slab_count > 0 &&
           pool->slab_used + pool->chunk_bytes <= slabs[pool->slab_count - 1].bytes;
}

static void refill(struct chunk_pool *pool, struct chunk_list *spare)
{
    char *fresh = NULL;
    size_t count = 0;
    lock(pool);
    while (pool->spare.chunks > 0 && spare->chunks < BATCH_CHUNKS)
        chunk_list_push(spare, chunk_list_pop(&pool->spare));
    if (spare->chunks == 0 && (slab_has_room(pool) || add_slab(pool))) {
        fresh = ((struct mem_block *)pool->slabs.data)[pool->slab_count - 1].data;
        fresh += pool->slab_used;
        for (; count < BATCH_CHUNKS && slab_has_room(pool); count++)
            pool->slab_used += pool->chunk_bytes;
    }
    atomic_flag_clear(&pool->busy);
    /* New pages are first touched here, where no other thread waits for them. */
    while (count-- > 0) {
        struct chunk *chunk = (struct chunk *)(fresh + count * pool->chunk_bytes);
        chunk->count = 0;
        chunk_list_push(spare, chunk);
    }
}

struct chunk *chunk_pool_take(struct chunk_pool *pool, struct chunk_list *spare)
{
    if (spare->chunks == 0)
        refill(pool, spare);
    return spare->chunks > 0 ? chunk_list_pop(spare) : NULL;
}

void chunk_pool_give(struct chunk_pool *pool, struct chunk_list *spare, struct chunk_list *used)
{
    if (spare->chunks + used->chunks <= MOST_SPARE_CHUNKS) {
        chunk_list_join(spare, used);
        return;
    }
    lock(pool);
    chunk_list_join(&pool->spare, spare);
    chunk_list_join(used->chunks > MOST_SPARE_CHUNKS ? &pool->spare : spare, used);
    atomic_flag_clear(&pool->busy);
}

bool packed_clear(struct packed_terms *packed, uint32_t bucket_count, struct packing packing)
{
    size_t bytes = bucket_count * sizeof(struct chunk_list);
    if (!mem_block_reserve(packed->pool.account, &packed->buckets, bytes))
        return false;
    memset(packed->buckets.data, 0, bytes);
    packed->bucket_count = bucket_count;
    packed->packing = packing;
    return true;
}

void packed_release(struct packed_terms *packed)
{
    struct chunk_pool *pool = &packed->pool;
    for (size_t i = 0; i < pool->slab_count; i++)
        mem_block_release(pool->account, (struct mem_block *)pool->slabs.data + i);
    mem_blocks_release(pool->account, &pool->slabs, &packed->buckets);
    *packed = (struct packed_terms){0};
}
