/* The table from terms to rows. A Clifford gate leaves every tag as it is, so it leaves the table
 * too. Tags only narrow the search; a match is always of the whole term. */
#ifndef EVENARM_ENGINE_KERNELS_HASH_INDEX_H
#define EVENARM_ENGINE_KERNELS_HASH_INDEX_H

#include "engine/kernels/vector.h"

#define SLOT_TAKEN (UINT32_C(1) << 31U)
#define NO_ROW UINT32_MAX

/* A copy of what look-ups need, which the compiler can keep in registers. */
struct hash_index {
    uint32_t *slots;
    uint32_t bucket_count;
    uint32_t row_bits;
};

ALWAYS_INLINE struct hash_index hash_index_of(const struct term_table *term_table)
{
    return (struct hash_index){term_table->table.data, term_table->bucket_count,
                               term_table->row_bits};
}

/* Multiplied, because within one partition the tags' top bits may all be the same. */
ALWAYS_INLINE uint32_t *hash_index_bucket(struct hash_index table, uint32_t tag)
{
    uint32_t hash = (tag | TAG_FLIPPED) * UINT32_C(0x9E3779B1);
    return table.slots + BUCKET_SLOTS * ((uint64_t)hash * table.bucket_count >> 32U);
}

ALWAYS_INLINE uint32_t *hash_index_next_bucket(struct hash_index table, uint32_t *bucket)
{
    bucket += BUCKET_SLOTS;
    return bucket == table.slots + (size_t)BUCKET_SLOTS * table.bucket_count ? table.slots : bucket;
}

ALWAYS_INLINE uint32_t hash_index_mark(struct hash_index table, uint32_t tag)
{
    return tag >> 1U << table.row_bits | SLOT_TAKEN;
}

ALWAYS_INLINE uint32_t hash_index_matches(struct hash_index table, const uint32_t *bucket,
                                          uint32_t tag)
{
    return bucket_matches(bucket, UINT32_MAX << table.row_bits, hash_index_mark(table, tag));
}

ALWAYS_INLINE uint32_t hash_index_row(struct hash_index table, uint32_t slot)
{
    return slot & ~(UINT32_MAX << table.row_bits);
}

ALWAYS_INLINE bool bucket_is_full(const uint32_t *bucket)
{
    return bucket[BUCKET_SLOTS - 1] != 0;
}

ALWAYS_INLINE void hash_index_add_rows(struct term_table *term_table)
{
    const struct hash_index table = hash_index_of(term_table);
    const struct row_head *heads = term_table->heads.data;
    const uint32_t count = term_table->count;
    for (uint32_t row = term_table->tabled; row < count; row++) {
        if (row + LOOK_AHEAD < count)
            __builtin_prefetch(hash_index_bucket(table, heads[row + LOOK_AHEAD].tag), 1);
        uint32_t *bucket = hash_index_bucket(table, heads[row].tag);
        while (bucket_is_full(bucket))
            bucket = hash_index_next_bucket(table, bucket);
        bucket[lowest_one(bucket_matches(bucket, UINT32_MAX, 0))] =
            hash_index_mark(table, heads[row].tag) | row;
    }
    term_table->tabled = count;
}

ALWAYS_INLINE bool row_holds(struct row_format format, const struct term_table *term_table,
                             uint32_t row, const uint64_t *term)
{
    return term_equal(format, term_table_row(term_table, format, row), term) &&
           (term_table->dead_count == 0 || !bit_test(term_table_dead(term_table), row));
}

/* The living row of a term, or NO_ROW. */
ALWAYS_INLINE uint32_t hash_index_find(struct row_format format,
                                       const struct term_table *term_table, uint32_t tag,
                                       const uint64_t *term)
{
    const struct hash_index table = hash_index_of(term_table);
    for (uint32_t *bucket = hash_index_bucket(table, tag);;
         bucket = hash_index_next_bucket(table, bucket)) {
        for (uint32_t matches = hash_index_matches(table, bucket, tag); matches;
             matches &= matches - 1)
            if (row_holds(format, term_table, hash_index_row(table, bucket[lowest_one(matches)]),
                          term))
                return hash_index_row(table, bucket[lowest_one(matches)]);
        if (!bucket_is_full(bucket))
            return NO_ROW;
    }
}

#endif
