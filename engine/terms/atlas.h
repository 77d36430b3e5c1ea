/* Where each site lies in a row. Sites get their places in the order in which the operator reaches
 * them, so rows are as wide as its light cone rather than as the lattice. */
#ifndef EVENARM_ENGINE_TERMS_ATLAS_H
#define EVENARM_ENGINE_TERMS_ATLAS_H

#include "engine/terms/algebra.h"
#include "engine/world/ledger.h"

struct atlas {
    const struct problem *problem;
    uint32_t count;
    uint64_t *negative; /* a row: the bits that negate a diagonal term in the problem's state */
    uint16_t *places;   /* for each site: 1 + its place, or 0 */
    uint16_t *sites;    /* for each place */
    struct block memory;
};

bool atlas_init(struct atlas *atlas, const struct problem *problem, struct account *account);
void atlas_release(struct atlas *atlas, struct account *account);

/* The length of a row with this many places. */
static inline size_t atlas_words(uint32_t places)
{
    return places > 0 ? 2 * words_for(places) : 2;
}

void atlas_add(struct atlas *atlas, struct term term);

/* These two take a bit numbered as in struct term. */
static inline bool atlas_has(const struct atlas *atlas, uint32_t bit)
{
    return atlas->places[bit / 2] != 0;
}

static inline uint16_t atlas_bit(const struct atlas *atlas, uint32_t bit)
{
    uint32_t place = atlas->places[bit / 2] - 1U;
    return (uint16_t)(place / 64 * 128 + bit % 2 * 64 + place % 64);
}

/* All the term's sites must have been added. */
void atlas_to_row(const struct atlas *atlas, struct shape shape, struct term term, uint64_t *row);

/* Lists a row's bits as struct term would, and returns how many there are. */
uint32_t atlas_from_row(const struct atlas *atlas, struct shape shape, const uint64_t *row,
                        uint16_t *bits);

#endif
