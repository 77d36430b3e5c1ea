/* A gate's term G as rows, ready to be multiplied with terms. */
#ifndef EVENARM_ENGINE_TERMS_GENERATOR_H
#define EVENARM_ENGINE_TERMS_GENERATOR_H

#include "engine/terms/site_map.h"

#include <string.h>

/* The caller provides the two rows. */
struct generator {
    uint64_t *term;
    uint64_t *swaps; /* the bits that pass an odd number of G's factors in a product */
    uint32_t phase;  /* of iG */
};

/* Products are right only if all the term's sites are in the map, and until it gains a site. */
void generator_set(struct generator *generator, const struct site_map *map,
                   struct row_format format, struct term term);

/* Writes the row whose term_overlap() with a term is 1 if that term anticommutes with `term`. Sites
 * that are not in the map are left out. */
void generator_against(const struct site_map *map, struct row_format format, struct term term,
                       uint64_t *against);

/* X anticommutes with Z on its site. A Majorana factor anticommutes with every other factor, so
 * with an even product if it is part of it, and with an odd one if it is not. Bits are numbered as
 * in struct term. */
static inline uint32_t bit_against(enum basis basis, uint32_t bit)
{
    return basis == BASIS_PAULI ? bit ^ 1U : bit;
}

static inline bool is_odd_majorana(const struct problem *problem, struct term term)
{
    return problem->basis == BASIS_MAJORANA && term.count % 2 == 1;
}

/* Writes N where iGM = +-N, and returns 1 for the minus sign. `product` may be `term`. */
ALWAYS_INLINE uint32_t generator_multiply(struct row_format format,
                                          const struct generator *generator, const uint64_t *term,
                                          uint64_t *product)
{
    uint32_t phase = generator->phase + term_phase(format, term) +
                     2 * term_overlap(format, term, generator->swaps);
    term_xor(format, term, generator->term, product);
    return (phase - term_phase(format, product)) >> 1U & 1U;
}

ALWAYS_INLINE double negated_if(uint32_t negative, double value)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    bits ^= (uint64_t)negative << 63U;
    memcpy(&value, &bits, sizeof bits);
    return value;
}

#endif
