#include "engine/terms/site_map.h"

#include <stdlib.h>
#include <string.h>

bool site_map_init(struct site_map *map, const struct problem *problem, struct mem_account *account)
{
    size_t words = site_map_words(problem->sites);
    *map = (struct site_map){.problem = problem};
    if (!mem_block_zeroed(account, &map->memory,
                          words * sizeof(uint64_t) + 2 * sizeof(uint16_t) * problem->sites))
        return false;
    map->negative = map->memory.data;
    map->places = (uint16_t *)(map->negative + words);
    map->sites = map->places + problem->sites;
    return true;
}

bool site_map_copy(struct site_map *map, const struct site_map *from, struct mem_account *account)
{
    if (!site_map_init(map, from->problem, account))
        return false;
    memcpy(map->memory.data, from->memory.data, from->memory.bytes);
    map->count = from->count;
    return true;
}

void site_map_release(struct site_map *map, struct mem_account *account)
{
    mem_block_release(account, &map->memory);
}

void site_map_add(struct site_map *map, struct term term)
{
    const struct problem *problem = map->problem;
    for (uint32_t i = 0; i < term.count; i++) {
        uint32_t bit = problem->bits[term.first + i];
        if (site_map_has(map, bit))
            continue;
        map->sites[map->count++] = (uint16_t)(bit / 2);
        map->places[bit / 2] = (uint16_t)map->count;
        /* Z is -1 on an occupied site, and the pair m(2j) m(2j+1) is -Z. */
        if (problem->occupied[bit / 2] == (problem->basis == BASIS_PAULI))
            bit_set(map->negative, site_map_bit(map, bit | 1U));
    }
}

void site_map_to_row(const struct site_map *map, struct row_format format, struct term term,
                     uint64_t *row)
{
    memset(row, 0, format.words * sizeof *row);
    for (uint32_t i = 0; i < term.count; i++)
        if (site_map_has(map, map->problem->bits[term.first + i]))
            bit_set(row, site_map_bit(map, map->problem->bits[term.first + i]));
}

static int compare_bits(const void *first, const void *second)
{
    return *(const uint16_t *)first - *(const uint16_t *)second;
}

uint32_t site_map_from_row(const struct site_map *map, struct row_format format,
                           const uint64_t *row, uint16_t *bits)
{
    uint32_t count = term_list_bits(format, row, bits);
    for (uint32_t i = 0; i < count; i++)
        bits[i] = (uint16_t)(2 * map->sites[bits[i] / 128 * 64 + bits[i] % 64] + bits[i] / 64 % 2);
    qsort(bits, count, sizeof *bits, compare_bits);
    return count;
}
