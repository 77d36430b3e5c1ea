/* The kernel's view of a bucket: its cells, their hash table, and the list. */
#ifndef EVENARM_ENGINE_BLOCKS_CELLS_H
#define EVENARM_ENGINE_BLOCKS_CELLS_H

#include "engine/blocks/worker.h"
#include "engine/terms/compress.h"

/* The kernel is compiled for constant shapes, so that the loops over words are unrolled. */
struct shape {
    struct row_format format;
    bool narrow; /* format.words is a constant, and at most WINDOW_TABLE_WORDS */
    bool keyed;
};

/* A copy of a worker's pointers, which the compiler can keep in registers. */
struct cells {
    char *data;
    uint32_t *slots;
    uint32_t shift;
    uint32_t *listed;
    gate_set *syndromes;
    uint32_t *plane;
    double *before;
};

/* Valid until the worker's blocks grow. */
ALWAYS_INLINE struct cells cells_of(const struct worker *worker)
{
    return (struct cells){worker->cells.data,  worker->slots.data,     64 - worker->slot_bits,
                          worker->listed.data, worker->syndromes.data, worker->plane.data,
                          worker->before.data};
}

ALWAYS_INLINE size_t cell_bytes(struct shape shape)
{
    return sizeof(struct cell) + (shape.keyed ? 2 : 1) * shape.format.words * sizeof(uint64_t);
}

ALWAYS_INLINE struct cell *cell_at(struct shape shape, struct cells cells, size_t index)
{
    return (struct cell *)(cells.data + index * cell_bytes(shape));
}

ALWAYS_INLINE uint64_t *cell_row(struct shape shape, struct cell *cell)
{
    return cell->key + (shape.keyed ? shape.format.words : 0);
}

/* For a listed cell. */
ALWAYS_INLINE uint32_t cell_place(const struct cell *cell)
{
    return cell->state - CELL_LISTED;
}

ALWAYS_INLINE uint32_t *cells_slot(struct shape shape, struct cells cells, const uint64_t *key)
{
    return &cells.slots[term_hash(shape.format, key) >> cells.shift];
}

ALWAYS_INLINE void cells_link(struct shape shape, struct cells cells, uint32_t index)
{
    struct cell *cell = cell_at(shape, cells, index);
    uint32_t *slot = cells_slot(shape, cells, cell->key);
    cell->next = *slot;
    *slot = index;
}

/* The living cell with this key in the chain that starts at `index`, or 0. Whether a term is there
 * cannot be predicted, so the only branch is for a collision. */
ALWAYS_INLINE uint32_t cells_find(struct shape shape, struct cells cells, uint32_t index,
                                  const uint64_t *key)
{
    for (;;) {
        const struct cell *cell = cell_at(shape, cells, index);
        uint64_t differ = shape.keyed && cell->state == CELL_DEAD;
#pragma GCC unroll 4
        for (size_t i = 0; i < shape.format.words; i++)
            differ |= cell->key[i] ^ key[i];
        if (__builtin_expect((differ < index ? differ : index) == 0, 1))
            return index;
        index = cell->next;
    }
}

ALWAYS_INLINE void find_syndrome(struct shape shape, const struct window *window,
                                 const uint64_t *key, gate_set *syndrome)
{
    const struct row_format format = shape.format;
    if (!shape.narrow || !window->byte_syndromes) {
        window_syndrome_by_bits(format, window->bit_syndromes, key, syndrome);
        return;
    }
    gate_set sum = {0};
#pragma GCC unroll 4
    for (size_t word = 0; word < format.words; word++) {
        if (!(window->syndrome_words >> word & 1U))
            continue;
#pragma GCC unroll 8
        for (size_t byte = 8 * word; byte < 8 * word + 8; byte++)
            sum ^= (window->byte_syndromes + 256 * byte)[((const uint8_t *)key)[byte]];
    }
    *syndrome = sum;
}

/* The product of the cosines of these gates. */
ALWAYS_INLINE double cosines_of(const struct window *window, const gate_set *gates)
{
    const uint64_t *words = (const uint64_t *)gates;
    double product = 1;
    if (window->group_count <= WINDOW_SCALE_GROUPS) {
        for (uint32_t i = 0; i < window->group_count; i++) {
            const struct scale_group *group = &window->groups[i];
            product *= group->powers[ones(words[group->word] & group->gates)];
        }
        return product;
    }
    for (size_t i = 0; i < words_for(window->gate_count); i++)
        for (uint64_t bits = words[i]; bits; bits &= bits - 1)
            product *= window->gates[64 * i + lowest_one(bits)].cos;
    return product;
}

ALWAYS_INLINE bool is_listed(const struct window *window, double coeff)
{
    return !(fabs(window->list_sin * coeff) <= window->list_limit);
}

ALWAYS_INLINE uint32_t plane_of(const gate_set *syndrome, uint32_t gate)
{
    uint32_t bits = 0;
    memcpy(&bits, (const char *)syndrome + gate / PLANE_GATES * sizeof bits, sizeof bits);
    return bits;
}

/* Lists in `visits` the cells of the listed terms that anticommute with a gate, in order. */
ALWAYS_INLINE uint32_t cells_select(struct cells cells, uint32_t listed_count, uint32_t gate,
                                    uint32_t *visits)
{
    uint32_t *end = visits;
    memset(cells.plane + listed_count, 0, LIST_PADDING * sizeof *cells.plane);
#if defined(KERNELS_AVX512)
    const __m512i bit = _mm512_set1_epi32((int)(1U << gate % PLANE_GATES));
    for (size_t first = 0; first < listed_count; first += 32) {
#pragma GCC unroll 2
        for (size_t at = first; at < first + 32; at += 16) {
            __mmask16 marks = _mm512_test_epi32_mask(_mm512_loadu_si512(cells.plane + at), bit);
            __m512i items = _mm512_loadu_si512(cells.listed + at);
            _mm512_storeu_si512(end, _mm512_mask_compress_epi32(items, marks, items));
            end += ones(marks);
        }
    }
#else
    for (size_t first = 0; first < listed_count; first += 64) {
        uint64_t marks = 0;
#if defined(KERNELS_AVX2)
        const __m256i shift = _mm256_set1_epi32((int)(31 - gate % PLANE_GATES));
#pragma GCC unroll 8
        for (size_t i = 0; i < 64; i += 8) {
            __m256i bits = _mm256_loadu_si256((const __m256i *)(cells.plane + first + i));
            marks |= (uint64_t)_mm256_movemask_ps((__m256)_mm256_sllv_epi32(bits, shift)) << i;
        }
#else
        /* Each word holds two entries, whose marks collect in its two halves. */
        const uint64_t halves = UINT64_C(0x100000001);
#pragma GCC unroll 32
        for (size_t i = 0; i < 32; i++) {
            uint64_t two = cells.plane[first + i] | (uint64_t)cells.plane[first + 32 + i] << 32U;
            marks |= (two >> gate % PLANE_GATES & halves) << i;
        }
#endif
        end = copy_marked(marks, cells.listed + first, end);
    }
#endif
    return (uint32_t)(end - visits);
}

#endif
