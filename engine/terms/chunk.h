/* Terms between two windows: packed into chunks of one size, which are listed by bucket and
 * recycled through a pool. A function that returns false or NULL has recorded the cause in the
 * memory tracker. */
#ifndef EVENARM_ENGINE_TERMS_CHUNK_H
#define EVENARM_ENGINE_TERMS_CHUNK_H

#include "engine/terms/site_map.h"

#include <string.h>

/* A packed term is its row and then its coefficient. Of the row's last two words, only the bytes
 * that hold sites are stored. */
struct packing {
    uint32_t words;
    uint32_t tail_bytes;
    uint32_t bytes;
    uint64_t tail_mask;
};

struct packing packing_for(uint32_t places);

/* The stores overlap, and each later one overwrites only zeros. This needs a little-endian CPU. */
ALWAYS_INLINE void term_pack(struct packing packing, const uint64_t *row, double coeff,
                             unsigned char *packed)
{
    size_t whole = packing.words - 2;
#pragma GCC unroll 4
    for (size_t i = 0; i <= whole; i++)
        memcpy(packed + 8 * i, &row[i], 8);
    memcpy(packed + 8 * whole + packing.tail_bytes, &row[whole + 1], 8);
    memcpy(packed + packing.bytes - 8, &coeff, 8);
}

/* Writes packing.words words, and returns the coefficient. */
ALWAYS_INLINE double term_unpack(struct packing packing, const unsigned char *packed, uint64_t *row)
{
    size_t whole = packing.words - 2;
    uint64_t first = 0;
    uint64_t second = 0;
    double coeff = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < whole; i++)
        memcpy(&row[i], packed + 8 * i, 8);
    memcpy(&first, packed + 8 * whole, 8);
    memcpy(&second, packed + 8 * whole + packing.tail_bytes, 8);
    memcpy(&coeff, packed + packing.bytes - 8, 8);
    row[whole] = first & packing.tail_mask;
    row[whole + 1] = second & packing.tail_mask;
    return coeff;
}

struct chunk {
    struct chunk *next;
    uint32_t bucket;
    uint32_t count;
    unsigned char terms[];
};

/* Starts as {0}. */
struct chunk_list {
    struct chunk *first;
    struct chunk *last;
    uint64_t chunks;
    uint64_t terms;
};

void chunk_list_push(struct chunk_list *list, struct chunk *chunk);

/* The list must not be empty. */
struct chunk *chunk_list_pop(struct chunk_list *list);

/* Moves all chunks of `from` to `list`. */
void chunk_list_join(struct chunk_list *list, struct chunk_list *from);

/* All of a rank's chunks. Threads share it, and each keeps a list of spare chunks of its own. */
struct chunk_pool {
    struct mem_account *account;
    size_t chunk_bytes;
    atomic_flag busy;
    struct chunk_list spare;
    struct mem_block slabs; /* a struct mem_block for each allocation */
    size_t slab_count;
    size_t slab_used; /* bytes of the last slab that have been handed out */
    size_t bytes;     /* of all slabs */
};

/* The chunks will hold terms of up to this many sites. */
void chunk_pool_init(struct chunk_pool *pool, struct mem_account *account, uint32_t sites);

struct chunk *chunk_pool_take(struct chunk_pool *pool, struct chunk_list *spare);

/* Empties `used` into the thread's `spare`, and passes a large surplus on to the pool. */
void chunk_pool_give(struct chunk_pool *pool, struct chunk_list *spare, struct chunk_list *used);

static inline uint32_t chunk_capacity(const struct chunk_pool *pool, struct packing packing)
{
    return (uint32_t)((pool->chunk_bytes - sizeof(struct chunk)) / packing.bytes);
}

ALWAYS_INLINE void chunk_prefetch(const struct chunk_pool *pool, const struct chunk *chunk)
{
    for (size_t at = 0; chunk && at < pool->chunk_bytes; at += 64)
        __builtin_prefetch((const char *)chunk + at);
}

/* A place in a list of chunks. At the list's end, `chunk` is NULL. */
struct chunk_cursor {
    const struct chunk *chunk;
    size_t at;
};

/* Prefetches about eight terms, and moves past them. */
ALWAYS_INLINE void chunk_cursor_prefetch(struct chunk_cursor *cursor, const struct chunk_pool *pool)
{
    if (!cursor->chunk)
        return;
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++, cursor->at += 64)
        __builtin_prefetch((const char *)cursor->chunk + cursor->at, 0, 2);
    if (cursor->at >= pool->chunk_bytes)
        *cursor = (struct chunk_cursor){cursor->chunk->next, 0};
}

/* A rank's terms while they are in chunks. Starts as {0}. */
struct packed_terms {
    struct chunk_pool pool;
    struct packing packing;
    uint32_t bucket_count;
    struct mem_block buckets; /* struct chunk_list */
    /* After a propagation, as operator_value() and operator_squares() would give them. */
    double value;
    double squares;
    /* Counts of the windows so far. The first four are as in struct term_table. */
    uint64_t steps;
    uint64_t offered;
    uint64_t too_heavy;
    uint64_t visits;
    uint64_t most_terms;
};

static inline struct chunk_list *packed_bucket(const struct packed_terms *packed, uint32_t index)
{
    return (struct chunk_list *)packed->buckets.data + index;
}

/* Makes this many empty buckets. The chunks that were listed must be listed elsewhere. */
bool packed_clear(struct packed_terms *packed, uint32_t bucket_count, struct packing packing);

void packed_release(struct packed_terms *packed);

#endif
