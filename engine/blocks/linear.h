/* The two functions of a term that are linear over GF(2): its syndrome, and its coset tag for the
 * next window. They are found bit by bit, byte by byte, or with GFNI for eight terms at once. */
#ifndef EVENARM_ENGINE_BLOCKS_LINEAR_H
#define EVENARM_ENGINE_BLOCKS_LINEAR_H

#include "engine/blocks/cells.h"

/* XORs into `sum` the entries of `table` for the first `count` bytes of one word of `row`. */
#define LOOK_UP_BYTES(sum, table, row, word, count)                                              \
    do {                                                                                         \
        const uint8_t *bytes = (const uint8_t *)((row) + (word));                                \
        _Pragma("GCC unroll 4") for (size_t byte = 0; byte < 8; byte += 2)                       \
        {                                                                                        \
            if (byte >= (count))                                                                 \
                break;                                                                           \
            (sum) ^= ((table) + WINDOW_TABLE_STRIDE * (8 * (word) + byte))[bytes[byte]] ^        \
                     ((table) + WINDOW_TABLE_STRIDE * (8 * (word) + byte + 1))[bytes[byte + 1]]; \
        }                                                                                        \
    } while (0)

ALWAYS_INLINE gate_set find_syndrome(struct cell_shape shape, const struct gate_window *window,
                                     const uint64_t *key)
{
    const gate_set *table = window->byte_syndromes;
    gate_set sum = {0};
    if (!shape.narrow || !table) {
        window_syndrome_by_bits(shape.format, window->bit_syndromes, key, &sum);
        return sum;
    }
#pragma GCC unroll 4
    for (size_t word = 0; word < shape.format.words; word++)
        LOOK_UP_BYTES(sum, table, key, word, window->syndrome_bytes[word]);
    return sum;
}

ALWAYS_INLINE uint32_t coset_tag(struct cell_shape shape, const struct gate_window *window,
                                 const uint64_t *row)
{
    const uint32_t *table = window->byte_tags;
    uint32_t tag = 0;
    if (!shape.narrow || !table) {
        for (size_t i = 0; window->bit_tags && i < shape.format.words; i++)
            for (uint64_t bits = row[i]; bits; bits &= bits - 1)
                tag ^= window->bit_tags[64 * i + lowest_one(bits)];
        return tag;
    }
#pragma GCC unroll 4
    for (size_t word = 0; word < shape.format.words; word++)
        LOOK_UP_BYTES(tag, table, row, word, window->tag_bytes[word]);
    return tag;
}

#ifdef KERNELS_AVX512

/* Moves byte (k + turn) % 8 of word t to byte t of word k. */
ALWAYS_INLINE __m512i transpose_bytes(__m512i words, int turn)
{
    const int64_t each = 0x0101010101010101;
    const __m512i k =
        _mm512_set_epi64(7 * each, 6 * each, 5 * each, 4 * each, 3 * each, 2 * each, each, 0);
    __m512i byte = _mm512_add_epi8(k, _mm512_set1_epi8((char)turn)) & _mm512_set1_epi8(7);
    return _mm512_permutexvar_epi8(byte | _mm512_set1_epi64(0x3830282018100800), words);
}

/* Applies `count` of the window's maps to the rows of eight cells, of which `row` is the first. */
ALWAYS_INLINE void map_eight(struct cell_shape shape, const struct byte_matrices *maps,
                             size_t count, const uint8_t *bytes_used, const uint64_t *row,
                             __m512i *results)
{
    const size_t stride = cell_bytes(shape) / sizeof *row;
    __m512i sums[2] = {_mm512_setzero_si512(), _mm512_setzero_si512()};
    for (size_t word = 0; word < shape.format.words; word++) {
        if (bytes_used[word] == 0)
            continue;
        const int64_t *at = (const int64_t *)row + word;
        __m512i words =
            _mm512_set_epi64(at[7 * stride], at[6 * stride], at[5 * stride], at[4 * stride],
                             at[3 * stride], at[2 * stride], at[stride], at[0]);
#pragma GCC unroll 8
        for (int turn = 0; turn < 8; turn++) {
            __m512i bytes = transpose_bytes(words, turn);
            sums[0] ^= _mm512_gf2p8affine_epi64_epi8(
                bytes, _mm512_loadu_si512(maps[0].turns[word][turn]), 0);
            if (count > 1)
                sums[1] ^= _mm512_gf2p8affine_epi64_epi8(
                    bytes, _mm512_loadu_si512(maps[1].turns[word][turn]), 0);
        }
    }
    results[0] = transpose_bytes(sums[0], 0);
    results[1] = transpose_bytes(sums[1], 0);
}

#endif

/* Both are for `count` cells from `first` on. They may read seven cells more, and write as many
 * results more. */
ALWAYS_INLINE void find_syndromes(struct cell_shape shape, const struct gate_window *window,
                                  struct cells cells, size_t first, size_t count,
                                  gate_set *syndromes)
{
#ifdef KERNELS_AVX512
    if (shape.narrow && window->matrices) {
        const __m512i low = _mm512_set_epi64(11, 3, 10, 2, 9, 1, 8, 0);
        const __m512i high = _mm512_set_epi64(15, 7, 14, 6, 13, 5, 12, 4);
        for (size_t i = 0; i < count; i += 8) {
            __m512i words[2];
            const uint64_t *key = cell_at(shape, cells, first + i)->key;
            if (window->gate_count > 64)
                map_eight(shape, window->matrices, 2, window->syndrome_bytes, key, words);
            else
                map_eight(shape, window->matrices, 1, window->syndrome_bytes, key, words);
            _mm512_storeu_si512(syndromes + i, _mm512_permutex2var_epi64(words[0], low, words[1]));
            _mm512_storeu_si512(syndromes + i + 4,
                                _mm512_permutex2var_epi64(words[0], high, words[1]));
        }
        return;
    }
#endif
    for (size_t i = 0; i < count; i++)
        syndromes[i] = find_syndrome(shape, window, cell_at(shape, cells, first + i)->key);
}

ALWAYS_INLINE void find_tags(struct cell_shape shape, const struct gate_window *window,
                             struct cells cells, size_t first, size_t count, uint32_t *tags)
{
#ifdef KERNELS_AVX512
    if (shape.narrow && window->matrices) {
        for (size_t i = 0; i < count; i += 8) {
            __m512i words[2];
            map_eight(shape, &window->matrices[MAP_TAG], 1, window->tag_bytes,
                      cell_row(shape, cell_at(shape, cells, first + i)), words);
            _mm256_storeu_si256((__m256i *)(tags + i), _mm512_cvtepi64_epi32(words[0]));
        }
        return;
    }
#endif
    for (size_t i = 0; i < count; i++)
        tags[i] = coset_tag(shape, window, cell_row(shape, cell_at(shape, cells, first + i)));
}

#endif
