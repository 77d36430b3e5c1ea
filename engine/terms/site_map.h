/* Where each site lies in a row. Sites get their places in the order in which the operator reaches
 * them, so rows are as wide as its light cone rather than as the lattice. */
#ifndef EVENARM_ENGINE_TERMS_SITE_MAP_H
#define EVENARM_ENGINE_TERMS_SITE_MAP_H

#include "engine/runtime/mem_tracker.h"
#include "engine/terms/algebra.h"

struct site_map {
    const struct problem *problem;
    uint32_t count;
    uint64_t *negative; /* a row: the bits that negate a diagonal term in the problem's state */
    uint16_t *places;   /* for each site: 1 + its place, or 0 */
    uint16_t *sites;    /* for each place */
    struct mem_block memory;
};

bool site_map_init(struct site_map *map, const struct problem *problem,
                   struct mem_account *account);
/* Makes a new `map` equal to `from`. */
bool site_map_copy(struct site_map *map, const struct site_map *from, struct mem_account *account);
void site_map_release(struct site_map *map, struct mem_account *account);

/* The length of a row with this many places. */
static inline size_t site_map_words(uint32_t places)
{
    return places > 0 ? 2 * words_for(places) : 2;
}

void site_map_add(struct site_map *map, struct term term);

/* site_map_has() and site_map_bit() take a bit numbered as in struct term. */
static inline bool site_map_has(const struct site_map *map, uint32_t bit)
{
    return map->places[bit / 2] != 0;
}

static inline uint16_t site_map_bit(const struct site_map *map, uint32_t bit)
{
    uint32_t place = map->places[bit / 2] - 1U;
    return (uint16_t)(place / 64 * 128 + bit % 2 * 64 + place % 64);
}

/* Leaves out the sites that have not been added. */
void site_map_to_row(const struct site_map *map, struct row_format format, struct term term,
                     uint64_t *row);

/* Lists a row's bits as struct term would, and returns how many there are. */
uint32_t site_map_from_row(const struct site_map *map, struct row_format format,
                           const uint64_t *row, uint16_t *bits);

#endif
