/* The terms that one partition owns.
 *
 * Each term is a row of bits with a head. The same bits are kept a second time as columns, one bit
 * for each row, so that the rows that anticommute with a gate are the XOR of a few columns. A
 * column exists only once some row has had its bit. A hash index leads from a term to its row.
 *
 * Most rows that a rotation touches are too small to make a new term, and are only scaled by its
 * cosine. They are not even read: the *hot* column marks the rows that may be large enough, and the
 * others just add 1 to their *pending scale*, many rows to an instruction. A row's coefficient is
 * that in its head times cos^(pending scale). The power is applied when the row is next used, and
 * to all rows before the cosine changes.
 *
 * Invariants: no two living rows are equal; the columns cover rows [0, indexed) and are zero from
 * there on, as are the pending scales; the hash index covers rows [0, hashed_rows); a row that is
 * not hot cannot pass min_coeff at any rotation of the circuit; a dead row keeps its place until
 * term_table_compact().
 *
 * A function that returns false or NULL has recorded the cause in the memory tracker. */
#ifndef EVENARM_ENGINE_TERMS_TERM_TABLE_H
#define EVENARM_ENGINE_TERMS_TERM_TABLE_H

#include "engine/runtime/mem_tracker.h"
#include "engine/terms/algebra.h"

enum {
    TERM_TABLE_MAX_ROWS = 1 << 30, /* a row's number shares 32 bits with two flags */
    TAG_FLIPPED = 1,
    COLUMN_HOT = 1,          /* after the dead column */
    COLUMN_ALIGN_BYTES = 64, /* a column is a whole number of cache lines */
    BUCKET_SLOTS = 8,
    MAX_PENDING_SCALES = UINT8_MAX,
};

/* The tag's lowest bit, TAG_FLIPPED, tells whether Clifford gates have negated the coefficient an
 * odd number of times, which lets a graph leave those gates out. */
struct row_head {
    double coeff;
    uint32_t tag;
} __attribute__((packed, aligned(4)));

/* A set of rows without its empty words: `summary` has a bit for each word that is in `words`. */
struct row_set {
    const uint64_t *summary;
    const uint64_t *words;
};

struct term_table {
    struct mem_account *account;
    struct row_format format;
    uint32_t count; /* dead rows included */
    uint32_t dead_count;
    uint32_t indexed;
    uint32_t hashed_rows;
    uint32_t column_count; /* with the dead and the hot column */
    size_t stride;         /* words in a column; a multiple of 8 */
    uint32_t bucket_count;
    uint32_t row_bits; /* a hash slot is 0, or part of a tag above a row of this many bits */
    bool has_pending_scales;
    uint64_t steps; /* gates so far; the planner extrapolates this and the next two */
    uint64_t offered;
    uint64_t too_heavy;              /* products that max_weight refused */
    uint64_t visits;                 /* rows that gates had to read */
    uint32_t most_rows;              /* held at once, dead ones included */
    struct mem_block pending_scales; /* a byte for each bit of a column */
    struct mem_block buckets; /* the hash index; a full bucket of slots spills into the next */
    struct mem_block heads;
    struct mem_block rows;
    struct mem_block columns;
    struct mem_block places; /* uint16_t for each bit: its column, or 0 if it has none */
};

/* The bytes of a row with its head, for a mean width in words. */
static inline double term_table_row_bytes(double words)
{
    return words * sizeof(uint64_t) + sizeof(struct row_head);
}

/* Makes room for `count` rows in all, in the columns too. */
bool term_table_reserve(struct term_table *table, size_t count);

/* Returns the new column of a bit that has none, or NULL. Other columns may move. */
uint64_t *term_table_add_column(struct term_table *table, size_t bit);

/* Grows the hash index if the rows would overfill it. A grown index is empty. */
bool term_table_fit_buckets(struct term_table *table);

/* Makes the rows this many words long. */
bool term_table_widen(struct term_table *table, size_t words);

/* Multiplies each coefficient by powers[its pending scale], and clears the pending scales. */
void term_table_apply_scales(struct term_table *table, const double *powers);

/* Removes the dead rows, keeping the order. No scale may be pending. Empties the columns and the
 * hash index. */
void term_table_compact(struct term_table *table);

/* Frees the room of the rows beyond what growing to their present number would have left. */
void term_table_shrink(struct term_table *table);

/* Frees the columns, the hash index and all spare room. No gate can be applied afterwards. */
bool term_table_freeze(struct term_table *table);

void term_table_release(struct term_table *table);

ALWAYS_INLINE uint64_t *term_table_row(const struct term_table *table, struct row_format format,
                                       size_t row)
{
    return (uint64_t *)table->rows.data + row * format.words;
}

ALWAYS_INLINE uint64_t *term_table_dead(const struct term_table *table)
{
    return table->columns.data;
}

ALWAYS_INLINE uint64_t *term_table_hot(const struct term_table *table)
{
    return (uint64_t *)table->columns.data + COLUMN_HOT * table->stride;
}

/* NULL if no row has had this bit. */
ALWAYS_INLINE uint64_t *term_table_column(const struct term_table *table, size_t bit)
{
    size_t place = ((const uint16_t *)table->places.data)[bit];
    return place ? (uint64_t *)table->columns.data + place * table->stride : NULL;
}

#endif
