#include "engine/terms/generator.h"

/* Bringing GM into order takes each X of M past G's Z, or each factor of M past G's higher ones. */
static void find_swaps(struct generator *generator, const struct site_map *map,
                       struct row_format format, struct term term)
{
    const uint16_t *bits = map->problem->bits + term.first;
    memset(generator->swaps, 0, format.words * sizeof *generator->swaps);
    if (format.basis == BASIS_PAULI) {
        for (size_t i = 0; i < format.words; i += 2)
            generator->swaps[i] = generator->term[i + 1];
        return;
    }
    for (uint32_t above = term.count; above > 0; above -= above > 1 ? 2 : 1)
        for (uint32_t bit = above > 1 ? bits[above - 2] : 0; bit < bits[above - 1]; bit++)
            if (site_map_has(map, bit))
                bit_set(generator->swaps, site_map_bit(map, bit));
}

void generator_set(struct generator *generator, const struct site_map *map,
                   struct row_format format, struct term term)
{
    site_map_to_row(map, format, term, generator->term);
    generator->phase = term_phase(format, generator->term) + 1;
    find_swaps(generator, map, format, term);
}

void generator_against(const struct site_map *map, struct row_format format, struct term term,
                       uint64_t *against)
{
    site_map_to_row(map, format, term, against);
    for (size_t i = 0; format.basis == BASIS_PAULI && i < format.words; i += 2) {
        uint64_t x = against[i];
        against[i] = against[i + 1];
        against[i + 1] = x;
    }
    for (size_t i = 0; is_odd_majorana(map->problem, term) && i < format.words; i++)
        against[i] = ~against[i];
}
