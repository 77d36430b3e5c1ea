/* The terms that one partition owns.
 *
 * Each term is a row of bits with a head. The same bits are kept a second time as columns, one bit
 * for each row, so that the rows that anticommute with a gate are the XOR of a few columns. A
 * column exists only once some row has had its bit. There is no table from terms to rows: a term's
 * partner anticommutes with the gate too, so it is found among the few rows that do.
 *
 * Invariants: no two living rows are equal; the columns cover rows [0, indexed) and are zero from
 * there on; a dead row keeps its place, marked in the dead column, until store_compact(). */
#ifndef EVENARM_ENGINE_TERMS_STORE_H
#define EVENARM_ENGINE_TERMS_STORE_H

#include "engine/terms/algebra.h"
#include "engine/world/ledger.h"

enum {
    STORE_MAX_ROWS = 1 << 30, /* a row's number shares 32 bits with two flags */
    TAG_FLIPPED = 1,
};

/* The tag's lowest bit, TAG_FLIPPED, tells whether Clifford gates have negated the coefficient an
 * odd number of times, which lets a graph leave those gates out. */
struct head {
    double coeff;
    uint32_t tag;
} __attribute__((packed, aligned(4)));

struct store {
    struct account *account;
    struct shape shape;
    uint32_t count; /* dead rows included */
    uint32_t dead_count;
    uint32_t indexed;
    uint32_t column_count; /* with the dead column, which comes first */
    size_t stride;         /* words in a column; a multiple of 8 */
    struct block heads;
    struct block rows;
    struct block columns;
    struct block places; /* uint16_t for each bit: its column, or 0 if it has none */
};

/* Makes room for `count` rows in all, in the columns too. */
bool store_reserve(struct store *store, size_t count);

/* Returns the new column of a bit that has none, or NULL. Other columns may move. */
uint64_t *store_add_column(struct store *store, size_t bit);

/* Closes the gaps that dead rows left, keeping the order. Leaves no row indexed. */
void store_compact(struct store *store);

/* Gives back the columns and all spare room. No gate can be applied afterwards. */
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

/* NULL if no row has had this bit. */
ALWAYS_INLINE uint64_t *store_column(const struct store *store, size_t bit)
{
    size_t place = ((const uint16_t *)store->places.data)[bit];
    return place ? (uint64_t *)store->columns.data + place * store->stride : NULL;
}

#endif
