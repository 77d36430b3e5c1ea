/* The table from terms to rows. A Clifford gate leaves every tag as it is, so it leaves the table
 * too. Tags only narrow the search; a match is always of the whole term. */
#ifndef EVENARM_ENGINE_KERNELS_TABLE_H
#define EVENARM_ENGINE_KERNELS_TABLE_H

#include "engine/kernels/vector.h"

#define SLOT_TAKEN (UINT32_C(1) << 31U)
#define NO_ROW UINT32_MAX

/* A copy of what look-ups need, which the compiler can keep in registers. */
struct table {
    uint32_t *slots;
    uint32_t bucket_count;
    uint32_t row_bits;
};

ALWAYS_INLINE struct table table_of(const struct store *store)
{
    return (struct table){store->table.data, store->bucket_count, store->row_bits};
}

/* Multiplied, because within one partition the tags' top bits may all be the same. */
ALWAYS_INLINE uint32_t *table_bucket(struct table table, uint32_t tag)
{
    uint32_t hash = (tag | TAG_FLIPPED) * UINT32_C(0x9E3779B1);
    return table.slots + BUCKET_SLOTS * ((uint64_t)hash * table.bucket_count >> 32U);
}

ALWAYS_INLINE uint32_t *table_next_bucket(struct table table, uint32_t *bucket)
{
    bucket += BUCKET_SLOTS;
    return bucket == table.slots + (size_t)BUCKET_SLOTS * table.bucket_count ? table.slots : bucket;
}

ALWAYS_INLINE uint32_t table_mark(struct table table, uint32_t tag)
{
    return tag >> 1U << table.row_bits | SLOT_TAKEN;
}

ALWAYS_INLINE uint32_t table_matches(struct table table, const uint32_t *bucket, uint32_t tag)
{
    return bucket_matches(bucket, UINT32_MAX << table.row_bits, table_mark(table, tag));
}

ALWAYS_INLINE uint32_t table_row(struct table table, uint32_t slot)
{
    return slot & ~(UINT32_MAX << table.row_bits);
}

ALWAYS_INLINE bool bucket_is_full(const uint32_t *bucket)
{
    return bucket[BUCKET_SLOTS - 1] != 0;
}

ALWAYS_INLINE void table_add_rows(struct store *store)
{
    const struct table table = table_of(store);
    const struct head *heads = store->heads.data;
    const uint32_t count = store->count;
    for (uint32_t row = store->tabled; row < count; row++) {
        if (row + LOOK_AHEAD < count)
            __builtin_prefetch(table_bucket(table, heads[row + LOOK_AHEAD].tag), 1);
        uint32_t *bucket = table_bucket(table, heads[row].tag);
        while (bucket_is_full(bucket))
            bucket = table_next_bucket(table, bucket);
        bucket[lowest_one(bucket_matches(bucket, UINT32_MAX, 0))] =
            table_mark(table, heads[row].tag) | row;
    }
    store->tabled = count;
}

ALWAYS_INLINE bool row_holds(struct shape shape, const struct store *store, uint32_t row,
                             const uint64_t *term)
{
    return term_equal(shape, store_row(store, shape, row), term) &&
           (store->dead_count == 0 || !bit_test(store_dead(store), row));
}

/* The living row of a term, or NO_ROW. */
ALWAYS_INLINE uint32_t table_find(struct shape shape, const struct store *store, uint32_t tag,
                                  const uint64_t *term)
{
    const struct table table = table_of(store);
    for (uint32_t *bucket = table_bucket(table, tag);; bucket = table_next_bucket(table, bucket)) {
        for (uint32_t matches = table_matches(table, bucket, tag); matches; matches &= matches - 1)
            if (row_holds(shape, store, table_row(table, bucket[lowest_one(matches)]), term))
                return table_row(table, bucket[lowest_one(matches)]);
        if (!bucket_is_full(bucket))
            return NO_ROW;
    }
}

#endif
