/* The algebra of terms held as rows of 64-bit words. The words come in pairs, each for 64 sites:
 * first the sites' X bits, or their even Majorana factors, then their Z bits, or their odd ones.
 * These functions are inlined into kernels that know the basis and the width at compile time. */
#ifndef EVENARM_ENGINE_TERMS_ALGEBRA_H
#define EVENARM_ENGINE_TERMS_ALGEBRA_H

#include "engine/problem/problem.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

struct row_format {
    enum basis basis;
    size_t words;
};

ALWAYS_INLINE uint32_t ones(uint64_t word)
{
    return (uint32_t)__builtin_popcountll(word);
}

ALWAYS_INLINE uint32_t lowest_one(uint64_t word)
{
    return (uint32_t)__builtin_ctzll(word);
}

ALWAYS_INLINE bool bit_test(const uint64_t *words, size_t bit)
{
    return words[bit / 64] >> (bit % 64) & 1U;
}

ALWAYS_INLINE void bit_set(uint64_t *words, size_t bit)
{
    words[bit / 64] |= UINT64_C(1) << (bit % 64);
}

ALWAYS_INLINE void bit_clear(uint64_t *words, size_t bit)
{
    words[bit / 64] &= ~(UINT64_C(1) << (bit % 64));
}

ALWAYS_INLINE size_t words_for(size_t bits)
{
    return (bits + 63) / 64;
}

ALWAYS_INLINE uint32_t term_weight(struct row_format format, const uint64_t *term)
{
    uint32_t weight = 0;
#pragma GCC unroll 2
    for (size_t i = 0; i < format.words; i += 2)
        weight += format.basis == BASIS_PAULI ? ones(term[i] | term[i + 1])
                                              : ones(term[i]) + ones(term[i + 1]);
    return weight;
}

/* Only Z factors, or only whole pairs of Majorana factors. */
ALWAYS_INLINE bool term_is_diagonal(struct row_format format, const uint64_t *term)
{
    uint64_t off = 0;
#pragma GCC unroll 2
    for (size_t i = 0; i < format.words; i += 2)
        off |= format.basis == BASIS_PAULI ? term[i] : term[i] ^ term[i + 1];
    return off == 0;
}

ALWAYS_INLINE bool term_is_within(struct row_format format, const uint64_t *term,
                                  uint32_t max_weight)
{
    return (unsigned)(term_weight(format, term) <= max_weight) |
           (unsigned)term_is_diagonal(format, term);
}

ALWAYS_INLINE bool term_equal(struct row_format format, const uint64_t *first,
                              const uint64_t *second)
{
    uint64_t differ = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < format.words; i++)
        differ |= first[i] ^ second[i];
    return differ == 0;
}

/* `product` may be `first`. */
ALWAYS_INLINE void term_xor(struct row_format format, const uint64_t *first, const uint64_t *second,
                            uint64_t *product)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < format.words; i++)
        product[i] = first[i] ^ second[i];
}

/* A term is i^phase times the bare product of its factors in order, a Y counting as XZ. */
ALWAYS_INLINE uint32_t term_phase(struct row_format format, const uint64_t *term)
{
    if (format.basis == BASIS_MAJORANA)
        return term_weight(format, term) * (term_weight(format, term) - 1) / 2;
    uint32_t count = 0;
#pragma GCC unroll 2
    for (size_t i = 0; i < format.words; i += 2)
        count += ones(term[i] & term[i + 1]);
    return count;
}

/* The parity of the bits that two rows share. */
ALWAYS_INLINE uint32_t term_overlap(struct row_format format, const uint64_t *first,
                                    const uint64_t *second)
{
    uint64_t shared = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < format.words; i++)
        shared ^= first[i] & second[i];
    return ones(shared) & 1U;
}

/* Lists a row's bits in ascending order, and returns how many there are. */
static inline uint32_t term_list_bits(struct row_format format, const uint64_t *term,
                                      uint16_t *bits)
{
    uint32_t count = 0;
    for (size_t i = 0; i < format.words; i++)
        for (uint64_t word = term[i]; word; word &= word - 1)
            bits[count++] = (uint16_t)(64 * i + lowest_one(word));
    return count;
}

#endif
