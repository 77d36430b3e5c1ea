/* Eight cells at once, for AVX-512 and narrow rows. A vector holds one member of each cell, one in
 * each *lane*. Every result has the same bits as that of the code for one cell. */
#ifndef EVENARM_ENGINE_BLOCKS_LANES_H
#define EVENARM_ENGINE_BLOCKS_LANES_H

#include "engine/blocks/cells.h"

typedef uint64_t lanes __attribute__((vector_size(8 * LANES)));

struct lane_pair {
    lanes first;
    lanes second;
};

struct lane_rows {
    lanes words[WINDOW_TABLE_WORDS];
};

/* Eight items of an array: those in `indices`, or without them the first eight. */
struct lane_items {
    char *data;
    size_t item_bytes;
    const uint32_t *indices;
};

ALWAYS_INLINE __m128i *lane_item(struct lane_items items, size_t lane, size_t offset)
{
    return (__m128i *)(items.data + offset +
                       (items.indices ? items.indices[lane] : lane) * items.item_bytes);
}

ALWAYS_INLINE struct lane_items cells_from(struct cell_shape shape, struct cells cells,
                                           size_t first)
{
    return (struct lane_items){(char *)cell_at(shape, cells, first), cell_bytes(shape), NULL};
}

ALWAYS_INLINE __attribute__((nonnull)) struct lane_items
cells_in(struct cell_shape shape, struct cells cells, const uint32_t *indices)
{
    return (struct lane_items){cells.data, cell_bytes(shape), indices};
}

ALWAYS_INLINE __m512i load_four(struct lane_items items, size_t lane, size_t offset)
{
    __m512i four = _mm512_castsi128_si512(_mm_loadu_si128(lane_item(items, lane, offset)));
    four = _mm512_inserti32x4(four, _mm_loadu_si128(lane_item(items, lane + 2, offset)), 1);
    four = _mm512_inserti32x4(four, _mm_loadu_si128(lane_item(items, lane + 4, offset)), 2);
    return _mm512_inserti32x4(four, _mm_loadu_si128(lane_item(items, lane + 6, offset)), 3);
}

ALWAYS_INLINE void store_four(struct lane_items items, size_t lane, __m512i four)
{
    _mm_storeu_si128(lane_item(items, lane, 0), _mm512_castsi512_si128(four));
    _mm_storeu_si128(lane_item(items, lane + 2, 0), _mm512_extracti32x4_epi32(four, 1));
    _mm_storeu_si128(lane_item(items, lane + 4, 0), _mm512_extracti32x4_epi32(four, 2));
    _mm_storeu_si128(lane_item(items, lane + 6, 0), _mm512_extracti32x4_epi32(four, 3));
}

/* Two words of each item. A cell starts with its coefficient, and a word of `next` and `state`. */
ALWAYS_INLINE struct lane_pair load_pair(struct lane_items items, size_t offset)
{
    __m512i even = load_four(items, 0, offset);
    __m512i odd = load_four(items, 1, offset);
    return (struct lane_pair){(lanes)_mm512_unpacklo_epi64(even, odd),
                              (lanes)_mm512_unpackhi_epi64(even, odd)};
}

ALWAYS_INLINE void store_pair(struct lane_items items, lanes first, lanes second)
{
    store_four(items, 0, _mm512_unpacklo_epi64((__m512i)first, (__m512i)second));
    store_four(items, 1, _mm512_unpackhi_epi64((__m512i)first, (__m512i)second));
}

ALWAYS_INLINE struct lane_rows load_words(struct cell_shape shape, struct lane_items items,
                                          size_t offset)
{
    struct lane_pair low = load_pair(items, offset);
    struct lane_pair high = shape.format.words > 2 ? load_pair(items, offset + sizeof(__m128i))
                                                   : (struct lane_pair){{0}, {0}};
    return (struct lane_rows){{low.first, low.second, high.first, high.second}};
}

ALWAYS_INLINE struct lane_rows load_keys(struct cell_shape shape, struct lane_items items)
{
    return load_words(shape, items, sizeof(struct cell));
}

ALWAYS_INLINE struct lane_rows load_rows(struct cell_shape shape, struct lane_items items)
{
    return load_words(shape, items, cell_bytes(shape) - shape.format.words * sizeof(uint64_t));
}

ALWAYS_INLINE __m256i load_indices(const uint32_t *indices)
{
    return _mm256_loadu_si256((const __m256i *)indices);
}

ALWAYS_INLINE void store_indices(uint32_t *indices, __m256i values)
{
    _mm256_storeu_si256((__m256i *)indices, values);
}

/* Writes the marked values, and may write up to eight. Returns the number of marks. */
ALWAYS_INLINE uint32_t store_marked(uint32_t *indices, __mmask8 marks, __m256i values)
{
    store_indices(indices, _mm256_mask_compress_epi32(values, marks, values));
    return ones(marks);
}

ALWAYS_INLINE __m256i low_halves(lanes words)
{
    return _mm512_cvtepi64_epi32((__m512i)words);
}

ALWAYS_INLINE __m256i counting_from(uint32_t first)
{
    return _mm256_add_epi32(_mm256_set1_epi32((int)first),
                            _mm256_set_epi32(7, 6, 5, 4, 3, 2, 1, 0));
}

/* The lanes from `first` on that are before `end`. */
ALWAYS_INLINE __mmask8 lanes_before(size_t first, size_t end)
{
    return (__mmask8)_bzhi_u32(UINT8_MAX, end - first < LANES ? (uint32_t)(end - first) : LANES);
}

ALWAYS_INLINE __mmask8 lanes_below(lanes words, uint64_t limit)
{
    return _mm512_cmplt_epu64_mask((__m512i)words, _mm512_set1_epi64((int64_t)limit));
}

/* As is_above(). */
ALWAYS_INLINE __mmask8 lanes_above(__m512d coeffs, double limit)
{
    return _mm512_cmp_pd_mask(_mm512_abs_pd(coeffs), _mm512_set1_pd(limit), _CMP_NLE_UQ);
}

ALWAYS_INLINE lanes lanes_kept(__mmask8 marks, lanes words)
{
    return (lanes)_mm512_maskz_mov_epi64(marks, (__m512i)words);
}

ALWAYS_INLINE lanes lanes_ones(lanes words)
{
    return (lanes)_mm512_popcnt_epi64((__m512i)words);
}

ALWAYS_INLINE struct lane_rows lanes_xor(struct cell_shape shape, struct lane_rows rows,
                                         const uint64_t *term)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < shape.format.words; i++)
        rows.words[i] ^= term[i];
    return rows;
}

/* As term_hash(). */
ALWAYS_INLINE lanes lanes_hash(struct cell_shape shape, struct lane_rows rows)
{
    lanes hash = {0};
#pragma GCC unroll 2
    for (size_t i = 0; i < shape.format.words; i += 2)
        hash = (rows.words[i] + (hash >> 32U | hash << 32U)) * TERM_HASH_FIRST +
               rows.words[i + 1] * TERM_HASH_SECOND;
    return hash;
}

/* In a table of 16, by the low four bits. */
ALWAYS_INLINE __m512d look_up(const double *table, lanes indices)
{
    return _mm512_permutex2var_pd(_mm512_loadu_pd(table), (__m512i)indices,
                                  _mm512_loadu_pd(table + LANES));
}

ALWAYS_INLINE __m512d lanes_group_cosines(const struct scale_group *group, struct lane_pair gates)
{
    lanes counts =
        lanes_ones(gates.first & group->gates[0]) + lanes_ones(gates.second & group->gates[1]);
    if (lanes_below(counts, UINT64_C(4) * LANES) == UINT8_MAX)
        return _mm512_mask_blend_pd(lanes_below(counts, UINT64_C(2) * LANES),
                                    look_up(group->powers + (size_t)2 * LANES, counts),
                                    look_up(group->powers, counts));
    __m512d powers = {0};
    for (size_t i = 0; i < LANES; i++)
        powers[i] = group->powers[counts[i]];
    return powers;
}

/* As nibble_cosines_of(). */
ALWAYS_INLINE __m512d lanes_nibble_cosines(const struct gate_window *window, uint32_t first,
                                           lanes gates)
{
    __m512d product = _mm512_set1_pd(1);
    for (uint32_t at = first; at < first + 64 && at < window->gate_count; at += NIBBLE_GATES) {
        product *= look_up(window->nibble_cosines[at / NIBBLE_GATES], gates);
        gates /= NIBBLE_VALUES;
    }
    return product;
}

/* As cosines_of() for the gates from each state on. That is 1 for a listed or dead cell. */
ALWAYS_INLINE __m512d lanes_cosines(const struct gate_window *window, struct lane_pair gates,
                                    lanes states)
{
    const __m512i all = _mm512_set1_epi64(-1);
    const __m512i half = _mm512_set1_epi64(64);
    gates.first &= (lanes)_mm512_sllv_epi64(all, (__m512i)states);
    gates.second &= (lanes)_mm512_sllv_epi64(all, _mm512_max_epu64((__m512i)states, half) - half);
    if (!cosines_are_grouped(window))
        return lanes_nibble_cosines(window, 0, gates.first) *
               lanes_nibble_cosines(window, 64, gates.second);
    __m512d product = lanes_group_cosines(&window->groups[0], gates);
    for (uint32_t i = 1; i < window->group_count; i++)
        product *= lanes_group_cosines(&window->groups[i], gates);
    return product;
}

#endif
