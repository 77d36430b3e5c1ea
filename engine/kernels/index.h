/* The two indices of a term table: look-ups in the hash index, and entering new rows into it and
 * into the columns. */
#ifndef EVENARM_ENGINE_KERNELS_INDEX_H
#define EVENARM_ENGINE_KERNELS_INDEX_H

#include "engine/kernels/step.h"
#include "engine/kernels/vector.h"

/* The hash index is keyed by tag. A Clifford gate changes no tag, so the index stays valid. Tags
 * only narrow the search; a match is always of the whole term. */

#define SLOT_TAKEN (UINT32_C(1) << 31U)
#define NO_ROW UINT32_MAX

/* A copy of what look-ups need, which the compiler can keep in registers. */
struct hash_index {
    uint32_t *slots;
    uint32_t bucket_count;
    uint32_t row_bits;
};

ALWAYS_INLINE struct hash_index hash_index_of(const struct term_table *table)
{
    return (struct hash_index){table->buckets.data, table->bucket_count, table->row_bits};
}

/* The tag is hashed again, because within one partition its top bits may all be the same. */
ALWAYS_INLINE uint32_t *hash_index_bucket(struct hash_index hashed, uint32_t tag)
{
    uint32_t hash = (tag | TAG_FLIPPED) * UINT32_C(0x9E3779B1);
    return hashed.slots + BUCKET_SLOTS * ((uint64_t)hash * hashed.bucket_count >> 32U);
}

ALWAYS_INLINE uint32_t *hash_index_next_bucket(struct hash_index hashed, uint32_t *bucket)
{
    bucket += BUCKET_SLOTS;
    return bucket == hashed.slots + (size_t)BUCKET_SLOTS * hashed.bucket_count ? hashed.slots
                                                                               : bucket;
}

ALWAYS_INLINE uint32_t hash_index_mark(struct hash_index hashed, uint32_t tag)
{
    return tag >> 1U << hashed.row_bits | SLOT_TAKEN;
}

ALWAYS_INLINE uint32_t hash_index_matches(struct hash_index hashed, const uint32_t *bucket,
                                          uint32_t tag)
{
    return bucket_matches(bucket, UINT32_MAX << hashed.row_bits, hash_index_mark(hashed, tag));
}

ALWAYS_INLINE uint32_t hash_index_row(struct hash_index hashed, uint32_t slot)
{
    return slot & ~(UINT32_MAX << hashed.row_bits);
}

ALWAYS_INLINE bool bucket_is_full(const uint32_t *bucket)
{
    return bucket[BUCKET_SLOTS - 1] != 0;
}

ALWAYS_INLINE void hash_index_add_rows(struct term_table *table)
{
    const struct hash_index hashed = hash_index_of(table);
    const struct row_head *heads = table->heads.data;
    const uint32_t count = table->count;
    for (uint32_t row = table->hashed_rows; row < count; row++) {
        if (row + LOOK_AHEAD < count)
            __builtin_prefetch(hash_index_bucket(hashed, heads[row + LOOK_AHEAD].tag), 1);
        uint32_t *bucket = hash_index_bucket(hashed, heads[row].tag);
        while (bucket_is_full(bucket))
            bucket = hash_index_next_bucket(hashed, bucket);
        bucket[lowest_one(bucket_matches(bucket, UINT32_MAX, 0))] =
            hash_index_mark(hashed, heads[row].tag) | row;
    }
    table->hashed_rows = count;
}

ALWAYS_INLINE bool row_holds(struct row_format format, const struct term_table *table, uint32_t row,
                             const uint64_t *term)
{
    return term_equal(format, term_table_row(table, format, row), term) &&
           (table->dead_count == 0 || !bit_test(term_table_dead(table), row));
}

/* The living row of a term, or NO_ROW. */
ALWAYS_INLINE uint32_t hash_index_find(struct row_format format, const struct term_table *table,
                                       uint32_t tag, const uint64_t *term)
{
    const struct hash_index hashed = hash_index_of(table);
    for (uint32_t *bucket = hash_index_bucket(hashed, tag);;
         bucket = hash_index_next_bucket(hashed, bucket)) {
        for (uint32_t matches = hash_index_matches(hashed, bucket, tag); matches;
             matches &= matches - 1)
            if (row_holds(format, table, hash_index_row(hashed, bucket[lowest_one(matches)]), term))
                return hash_index_row(hashed, bucket[lowest_one(matches)]);
        if (!bucket_is_full(bucket))
            return NO_ROW;
    }
}

enum {
    ROWS_TO_TRANSPOSE = 10 /* fewer are quicker to index bit by bit */
};

ALWAYS_INLINE bool add_to_column(struct term_table *table, size_t bit, size_t word, uint64_t rows)
{
    uint64_t *column = term_table_column(table, bit);
    if (!column && !(column = term_table_add_column(table, bit)))
        return false;
    column[word] |= rows;
    return true;
}

/* Transposes four 64 x 64 bit matrices at once, by swapping ever smaller corners. */
ALWAYS_INLINE void transpose(quad *tile)
{
    uint64_t keep = UINT32_MAX;
#pragma GCC unroll 6
    for (unsigned span = 32; span > 0; span /= 2) {
        for (unsigned first = 0; first < 64; first += 2 * span) {
#pragma GCC unroll 4
            for (unsigned i = first; i < first + span; i++) {
                quad swapped = (tile[i] >> span ^ tile[i + span]) & keep;
                tile[i] ^= swapped << span;
                tile[i + span] ^= swapped;
            }
        }
        keep ^= keep << span / 2;
    }
}

/* Rows [first, end) lie within one word of the columns. */
ALWAYS_INLINE bool index_by_tiles(struct term_table *table, struct row_format format, size_t first,
                                  size_t end)
{
    for (size_t base = 0; base < format.words; base += 4) {
        size_t width = format.words - base < 4 ? format.words - base : 4;
        quad tile[64];
        quad seen = {0};
        if (end - first < 64)
            memset(tile, 0, sizeof tile);
        for (size_t row = first; row < end; row++) {
            const uint64_t *term = term_table_row(table, format, row) + base;
            quad words = {term[0], term[1], width > 2 ? term[2] : 0, width > 2 ? term[3] : 0};
            tile[row % 64] = words;
            seen |= words;
        }
        if (!(seen[0] | seen[1] | seen[2] | seen[3]))
            continue;
        transpose(tile);
        for (size_t i = 0; i < width; i++)
            for (uint64_t bits = seen[i]; bits; bits &= bits - 1)
                if (!add_to_column(table, 64 * (base + i) + lowest_one(bits), first / 64,
                                   tile[lowest_one(bits)][i]))
                    return false;
    }
    return true;
}

ALWAYS_INLINE bool index_by_bits(struct term_table *table, struct row_format format, size_t first,
                                 size_t end)
{
    for (size_t row = first; row < end; row++)
        for (size_t i = 0; i < format.words; i++)
            for (uint64_t bits = term_table_row(table, format, row)[i]; bits; bits &= bits - 1)
                if (!add_to_column(table, 64 * i + lowest_one(bits), row / 64,
                                   UINT64_C(1) << row % 64))
                    return false;
    return true;
}

ALWAYS_INLINE bool index_rows(struct row_format format, struct term_table *table,
                              const struct step *step)
{
    const struct row_head *heads = table->heads.data;
    while (table->indexed < table->count) {
        uint32_t first = table->indexed;
        uint32_t end = (first | 63U) + 1 < table->count ? (first | 63U) + 1 : table->count;
        if (!(end - first < ROWS_TO_TRANSPOSE ? index_by_bits(table, format, first, end)
                                              : index_by_tiles(table, format, first, end)))
            return false;
        uint64_t hot = 0;
        for (uint32_t row = first; row < end; row++)
            hot |= (uint64_t)step_is_hot(step, heads[row].coeff) << row % 64;
        term_table_hot(table)[first / 64] |= hot;
        table->indexed = end;
    }
    if (!term_table_fit_buckets(table))
        return false;
    hash_index_add_rows(table);
    return true;
}

#endif
