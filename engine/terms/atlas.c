#include "engine/terms/atlas.h"

#include <stdlib.h>
#include <string.h>

bool atlas_init(struct atlas *atlas, const struct problem *problem, struct account *account)
{
    size_t words = atlas_words(problem->sites);
    *atlas = (struct atlas){.problem = problem};
    if (!block_zeroed(account, &atlas->memory,
                      words * sizeof(uint64_t) + 2 * sizeof(uint16_t) * problem->sites))
        return false;
    atlas->negative = atlas->memory.data;
    atlas->places = (uint16_t *)(atlas->negative + words);
    atlas->sites = atlas->places + problem->sites;
    return true;
}

void atlas_release(struct atlas *atlas, struct account *account)
{
    block_release(account, &atlas->memory);
}

void atlas_add(struct atlas *atlas, struct term term)
{
    const struct problem *problem = atlas->problem;
    for (uint32_t i = 0; i < term.count; i++) {
        uint32_t bit = problem->bits[term.first + i];
        if (atlas_has(atlas, bit))
            continue;
        atlas->sites[atlas->count++] = (uint16_t)(bit / 2);
        atlas->places[bit / 2] = (uint16_t)atlas->count;
        /* Z is -1 on an occupied site, and the pair m(2j) m(2j+1) is -Z. */
        if (problem->occupied[bit / 2] == (problem->basis == BASIS_PAULI))
            bit_set(atlas->negative, atlas_bit(atlas, bit | 1U));
    }
}

void atlas_to_row(const struct atlas *atlas, struct shape shape, struct term term, uint64_t *row)
{
    memset(row, 0, shape.words * sizeof *row);
    for (uint32_t i = 0; i < term.count; i++)
        bit_set(row, atlas_bit(atlas, atlas->problem->bits[term.first + i]));
}

static int compare_bits(const void *first, const void *second)
{
    return *(const uint16_t *)first - *(const uint16_t *)second;
}

uint32_t atlas_from_row(const struct atlas *atlas, struct shape shape, const uint64_t *row,
                        uint16_t *bits)
{
    uint32_t count = term_list_bits(shape, row, bits);
    for (uint32_t i = 0; i < count; i++)
        bits[i] =
            (uint16_t)(2 * atlas->sites[bits[i] / 128 * 64 + bits[i] % 64] + bits[i] / 64 % 2);
    qsort(bits, count, sizeof *bits, compare_bits);
    return count;
}
