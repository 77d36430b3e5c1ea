/* The algebra of terms held as rows of 64-bit words, with bits numbered as in struct term.
 * These are inlined into kernels that know the basis and the width at compile time. */
#ifndef EVENARM_ENGINE_TERMS_ALGEBRA_H
#define EVENARM_ENGINE_TERMS_ALGEBRA_H

#include "engine/problem/problem.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define EVEN_BITS UINT64_C(0x5555555555555555)

struct shape {
    enum basis basis;
    size_t words;
};

/* Short rows are padded to the two widths that have kernels of their own. */
static inline struct shape shape_of(const struct problem *problem)
{
    size_t words = ((size_t)problem->sites + 31) / 32;
    return (struct shape){problem->basis, words <= 2 ? 2 : words <= 4 ? 4 : words};
}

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

ALWAYS_INLINE uint32_t term_weight(struct shape shape, const uint64_t *term)
{
    uint32_t weight = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < shape.words; i++)
        weight +=
            ones(shape.basis == BASIS_PAULI ? (term[i] | term[i] >> 1U) & EVEN_BITS : term[i]);
    return weight;
}

/* Only Z factors, or only whole pairs of Majorana factors. */
ALWAYS_INLINE bool term_is_diagonal(struct shape shape, const uint64_t *term)
{
    uint64_t off = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < shape.words; i++)
        off |= shape.basis == BASIS_PAULI ? term[i] : term[i] ^ term[i] >> 1U;
    return (off & EVEN_BITS) == 0;
}

ALWAYS_INLINE bool term_is_within(struct shape shape, const uint64_t *term, uint32_t max_weight)
{
    return (unsigned)(term_weight(shape, term) <= max_weight) |
           (unsigned)term_is_diagonal(shape, term);
}

ALWAYS_INLINE bool term_equal(struct shape shape, const uint64_t *first, const uint64_t *second)
{
    uint64_t differ = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < shape.words; i++)
        differ |= first[i] ^ second[i];
    return differ == 0;
}

/* A term is i^phase times the bare product of its factors in order, a Y counting as XZ. */
ALWAYS_INLINE uint32_t term_phase(struct shape shape, const uint64_t *term)
{
    uint32_t count = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < shape.words; i++)
        count += ones(shape.basis == BASIS_PAULI ? term[i] & term[i] >> 1U & EVEN_BITS : term[i]);
    return shape.basis == BASIS_PAULI ? count : count * (count - 1) / 2;
}

/* The parity of the bits that two rows share. */
ALWAYS_INLINE uint32_t term_overlap(struct shape shape, const uint64_t *first,
                                    const uint64_t *second)
{
    uint64_t shared = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < shape.words; i++)
        shared ^= first[i] & second[i];
    return ones(shared) & 1U;
}

/* Lists a row's bits in ascending order, and returns how many there are. */
static inline uint32_t term_list_bits(struct shape shape, const uint64_t *term, uint16_t *bits)
{
    uint32_t count = 0;
    for (size_t i = 0; i < shape.words; i++)
        for (uint64_t word = term[i]; word; word &= word - 1)
            bits[count++] = (uint16_t)(64 * i + lowest_one(word));
    return count;
}

static inline void term_from_bits(struct shape shape, const struct problem *problem,
                                  struct term term, uint64_t *row)
{
    for (size_t i = 0; i < shape.words; i++)
        row[i] = 0;
    for (uint32_t i = 0; i < term.count; i++)
        bit_set(row, problem->bits[term.first + i]);
}

#endif
