/* The terms that one partition owns.
 *
 * Each term is a row of bits with a head. The same bits are kept a second time as columns, one bit
 * for each row, so that the rows that anticommute with a gate are the XOR of a few columns. A
 * column exists only once some row has had its bit. A hash table leads from a term to its row.
 *
 * Most rows that a rotation touches are too small to rotate, and are only scaled by its cosine.
 * They are not even read: the *hot* column marks the rows that may be large enough, and the others
 * just add 1 to their *debt*, many rows to an instruction. A row's coefficient is that in its head
 * times cos^debt. Debts are paid when a row is next used, and all of them before the cosine
 * changes.
 *
 * Invariants: no two living rows are equal; the columns cover rows [0, indexed) and are zero from
 * there on, as are the debts; the table covers rows [0, tabled); a row that is not hot cannot pass
 * min_coeff at any rotation of the circuit; a dead row keeps its place until store_compact(). */
#ifndef EVENARM_ENGINE_TERMS_STORE_H
#define EVENARM_ENGINE_TERMS_STORE_H

#include "engine/terms/algebra.h"
#include "engine/world/ledger.h"

enum {
    STORE_MAX_ROWS = 1 << 30, /* a row's number shares 32 bits with two flags */
    TAG_FLIPPED = 1,
    COLUMN_HOT = 1, /* after the dead column */
    BUCKET_SLOTS = 8,
    MOST_DEBT = UINT8_MAX,
};

/* The tag's lowest bit, TAG_FLIPPED, tells whether Clifford gates have negated the coefficient an
 * odd number of times, which lets a graph leave those gates out. */
struct head {
    double coeff;
    uint32_t tag;
} __attribute__((packed, aligned(4)));

/* A set of rows without its empty words: `summary` has a bit for each word that is in `words`. */
struct row_set {
    const uint64_t *summary;
    const uint64_t *words;
};

struct store {
    struct account *account;
    struct shape shape;
    uint32_t count; /* dead rows included */
    uint32_t dead_count;
    uint32_t indexed;
    uint32_t tabled;
    uint32_t column_count; /* with the dead and the hot column */
    size_t stride;         /* words in a column; a multiple of 8 */
    uint32_t bucket_count;
    uint32_t row_bits; /* a slot is 0, or a row in this many low bits under part of its tag */
    bool in_debt;
    uint64_t steps; /* gates so far; with the next two, what the planner extrapolates */
    uint64_t offered;
    uint64_t too_heavy; /* products that max_weight refused */
    uint64_t visits;    /* rows that gates had to read */
    uint32_t most_rows; /* held at once, dead ones included */
    struct block debts; /* a byte for each bit of a column */
    struct block table; /* buckets of uint32_t slots; a full one spills into the next */
    struct block heads;
    struct block rows;
    struct block columns;
    struct block places; /* uint16_t for each bit: its column, or 0 if it has none */
};

/* Makes room for `count` rows in all, in the columns too. */
bool store_reserve(struct store *store, size_t count);

/* Returns the new column of a bit that has none, or NULL. Other columns may move. */
uint64_t *store_add_column(struct store *store, size_t bit);

/* Grows the table, and so empties it, if all the rows would crowd it. */
bool store_fit_table(struct store *store);

/* Makes the rows this many words long. */
bool store_widen(struct store *store, size_t words);

/* `powers` are those of the cosine that the debts count. */
void store_pay_debts(struct store *store, const double *powers);

/* Closes the gaps that dead rows left, keeping the order. There must be no debts. Leaves no row
 * indexed or tabled. */
void store_compact(struct store *store);

/* Gives back the indices and all spare room. No gate can be applied afterwards. */
bool store_freeze(struct store *store);

void store_release(struct store *store);

ALWAYS_INLINE uint64_t *store_row(const struct store *store, struct shape shape, size_t row)
{
    return (uint64_t *)store->rows.data + row * shape.words;
}

ALWAYS_INLINE uint64_t *store_dead(const struct store *store)
{
    return store->columns.data;
}

ALWAYS_INLINE uint64_t *store_hot(const struct store *store)
{
    return (uint64_t *)store->columns.data + COLUMN_HOT * store->stride;
}

/* NULL if no row has had this bit. */
ALWAYS_INLINE uint64_t *store_column(const struct store *store, size_t bit)
{
    size_t place = ((const uint16_t *)store->places.data)[bit];
    return place ? (uint64_t *)store->columns.data + place * store->stride : NULL;
}

#endif
