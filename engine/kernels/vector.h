/* The few operations that differ between the two sets of kernels. */
#ifndef EVENARM_ENGINE_KERNELS_VECTOR_H
#define EVENARM_ENGINE_KERNELS_VECTOR_H

#include "engine/terms/compress.h"
#include "engine/terms/term_table.h"

#include <string.h>

/* Four words at a time: one AVX2 register, or two of SSE2 or NEON. */
typedef uint64_t quad __attribute__((vector_size(32), aligned(8), may_alias));

#ifdef KERNELS_AVX2

/* Unlike lowest_one(), this may be given 0. */
ALWAYS_INLINE uint32_t lowest_one_or_any(uint64_t word)
{
    return (uint32_t)_tzcnt_u64(word);
}

ALWAYS_INLINE bool quad_is_zero(const quad *words)
{
    return _mm256_testz_si256((__m256i)*words, (__m256i)*words);
}

/* Adds bit i of `bits` to bytes[i], for 64 bytes. */
ALWAYS_INLINE void add_bits_to_bytes(uint64_t bits, uint8_t *bytes)
{
    const __m256i all = _mm256_set1_epi64x((long long)bits);
    const __m256i which_bit = _mm256_set1_epi64x((long long)UINT64_C(0x8040201008040201));
    const long long each = 0x0101010101010101;
#pragma GCC unroll 2
    for (long long half = 0; half < 2; half++) {
        __m256i which_byte = _mm256_setr_epi64x(each * 4 * half, each * (4 * half + 1),
                                                each * (4 * half + 2), each * (4 * half + 3));
        __m256i spread = _mm256_and_si256(_mm256_shuffle_epi8(all, which_byte), which_bit);
        __m256i_u *place = (__m256i_u *)bytes + half;
        *place = _mm256_sub_epi8(*place, _mm256_cmpeq_epi8(spread, which_bit));
    }
}

/* A bit for each slot of a bucket that equals `wanted` within `mask`. */
ALWAYS_INLINE uint32_t bucket_matches(const uint32_t *slots, uint32_t mask, uint32_t wanted)
{
    __m256i masked = _mm256_and_si256(*(const __m256i_u *)slots, _mm256_set1_epi32((int)mask));
    __m256i equal = _mm256_cmpeq_epi32(masked, _mm256_set1_epi32((int)wanted));
    return (uint32_t)_mm256_movemask_ps(_mm256_castsi256_ps(equal));
}

#else

ALWAYS_INLINE uint32_t lowest_one_or_any(uint64_t word)
{
    return lowest_one(word | UINT64_C(1) << 63U);
}

ALWAYS_INLINE bool quad_is_zero(const quad *words)
{
    return ((*words)[0] | (*words)[1] | (*words)[2] | (*words)[3]) == 0;
}

ALWAYS_INLINE void add_bits_to_bytes(uint64_t bits, uint8_t *bytes)
{
    _Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "byte i must be bits 8i to 8i + 7");
    const uint64_t each = UINT64_C(0x0101010101010101);
#pragma GCC unroll 8
    for (size_t i = 0; i < 8; i++) {
        uint64_t spread = (bits >> 8 * i & 0xFFU) * each & UINT64_C(0x8040201008040201);
        uint64_t sum = 0;
        memcpy(&sum, bytes + 8 * i, sizeof sum);
        sum += (spread + 0x7F * each) >> 7U & each;
        memcpy(bytes + 8 * i, &sum, sizeof sum);
    }
}

ALWAYS_INLINE uint32_t bucket_matches(const uint32_t *slots, uint32_t mask, uint32_t wanted)
{
    uint32_t matches = 0;
#pragma GCC unroll 8
    for (unsigned i = 0; i < BUCKET_SLOTS; i++)
        matches |= (uint32_t)((slots[i] & mask) == wanted) << i;
    return matches;
}

#endif

enum {
    LOOK_AHEAD = 16 /* items between a prefetch and its use */
};

#endif
