/* The kernel's view of a bucket: its cells, their hash table, and the list. */
#ifndef EVENARM_ENGINE_BLOCKS_CELLS_H
#define EVENARM_ENGINE_BLOCKS_CELLS_H

#include "engine/blocks/worker.h"
#include "engine/terms/compress.h"

struct cell_shape {
    struct row_format format;
    bool narrow; /* format.words is a constant, and at most WINDOW_TABLE_WORDS */
    bool keyed;
};

/* How many of the terms that passed have a listed partner, an unlisted one, and none. */
struct partners {
    uint32_t listed;
    uint32_t unlisted;
    uint32_t absent;
};

/* A bucket on its way through a window. */
struct turn {
    struct cell_shape shape;
    struct worker *worker;
    const struct window_pass *pass;
    const struct chunk_list *bucket;
    uint32_t index; /* of the current gate */
    const struct window_gate *gate;
    uint32_t visited; /* terms, by the current gate */
    struct partners found;
};

/* A *loop* is an inline function of a shape, a turn, a count and room for one row. LOOP(name) makes
 * name_loop(turn, count), which calls it with a constant shape, so that the loops over words are
 * unrolled. Inlining that too would cost the loop its registers. */
#define WITH_SHAPE(name, basis, words, narrow, row)                                  \
    (turn->shape.keyed                                                               \
         ? name((struct cell_shape){{basis, words}, narrow, true}, turn, count, row) \
         : name((struct cell_shape){{basis, words}, narrow, false}, turn, count, row))

#define WITH_WIDTH(name, basis)                                                         \
    (turn->shape.format.words == 2 ? WITH_SHAPE(name, basis, 2, true, (uint64_t[2]){0}) \
                                   : WITH_SHAPE(name, basis, 4, true, (uint64_t[4]){0}))

#define DEFINE_LOOP(name, narrow_call)                                                       \
    static __attribute__((noinline)) uint32_t name##_loop(struct turn *turn, uint32_t count) \
    {                                                                                        \
        return turn->shape.narrow ? (narrow_call)                                            \
                                  : name(turn->shape, turn, count, turn->worker->row.data);  \
    }

#define LOOP(name) DEFINE_LOOP(name, WITH_WIDTH(name, turn->shape.format.basis))
/* For a loop that is never called with wide rows. */
#define NARROW_LOOP(name)                                                                    \
    static __attribute__((noinline)) uint32_t name##_loop(struct turn *turn, uint32_t count) \
    {                                                                                        \
        return WITH_WIDTH(name, turn->shape.format.basis);                                   \
    }
#define LOOP_BY_BASIS(name)                                                                   \
    DEFINE_LOOP(name, turn->shape.format.basis == BASIS_PAULI ? WITH_WIDTH(name, BASIS_PAULI) \
                                                              : WITH_WIDTH(name, BASIS_MAJORANA))

/* A copy of a worker's pointers, which the compiler can keep in registers. */
struct cells {
    char *data;
    uint32_t *slots;
    uint32_t shift;
    uint32_t *listed;
    gate_set *syndromes;
    uint32_t *plane;
    double *before;
    uint32_t *visits;
    uint32_t *passed;
    struct cell_pair *pairs;
};

/* Valid until the worker's blocks grow. */
ALWAYS_INLINE struct cells cells_of(const struct worker *worker)
{
    return (struct cells){worker->cells.data,  worker->slots.data,     64 - worker->slot_bits,
                          worker->listed.data, worker->syndromes.data, worker->plane.data,
                          worker->before.data, worker->visits.data,    worker->passed.data,
                          worker->pairs.data};
}

ALWAYS_INLINE size_t cell_bytes(struct cell_shape shape)
{
    return sizeof(struct cell) + (shape.keyed ? 2 : 1) * shape.format.words * sizeof(uint64_t);
}

ALWAYS_INLINE struct cell *cell_at(struct cell_shape shape, struct cells cells, size_t index)
{
    return (struct cell *)(cells.data + index * cell_bytes(shape));
}

ALWAYS_INLINE uint64_t *cell_row(struct cell_shape shape, struct cell *cell)
{
    return cell->key + (shape.keyed ? shape.format.words : 0);
}

/* For a listed cell. */
ALWAYS_INLINE uint32_t cell_place(const struct cell *cell)
{
    return cell->state - CELL_LISTED;
}

ALWAYS_INLINE uint32_t *cells_slot(struct cell_shape shape, struct cells cells, const uint64_t *key)
{
    return &cells.slots[term_hash(shape.format, key) >> cells.shift];
}

ALWAYS_INLINE void cells_link(struct cell_shape shape, struct cells cells, uint32_t index)
{
    struct cell *cell = cell_at(shape, cells, index);
    uint32_t *slot = cells_slot(shape, cells, cell->key);
    cell->next = *slot;
    *slot = index;
}

/* The living cell with this key in the chain that starts at `index`, or 0. Whether a term is there
 * cannot be predicted, so the only branch is for a collision. */
ALWAYS_INLINE uint32_t cells_find(struct cell_shape shape, struct cells cells, uint32_t index,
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

ALWAYS_INLINE bool has_unlisted(const struct turn *turn)
{
    return !turn->shape.keyed && turn->worker->listed_count + 1 < turn->worker->cell_count;
}

ALWAYS_INLINE double group_cosines_of(const struct scale_group *group, uint64_t low, uint64_t high)
{
    return group->powers[ones(low & group->gates[0]) + ones(high & group->gates[1])];
}

/* Bit 0 of `gates` stands for gate `first`. */
ALWAYS_INLINE double nibble_cosines_of(const struct gate_window *window, uint32_t first,
                                       uint64_t gates)
{
    double product = 1;
    for (uint32_t at = first; at < first + 64 && at < window->gate_count; at += NIBBLE_GATES) {
        product *= window->nibble_cosines[at / NIBBLE_GATES][gates % NIBBLE_VALUES];
        gates /= NIBBLE_VALUES;
    }
    return product;
}

/* The product of the cosines of these gates. */
ALWAYS_INLINE double cosines_of(const struct gate_window *window, gate_set gates)
{
    const struct scale_group *groups = window->groups;
    uint64_t low = gates[0];
    uint64_t high = gates[1];
    if (window->group_count == 1)
        return groups[0].powers[ones(low) + ones(high)];
    if (cosines_are_grouped(window)) {
        double product =
            group_cosines_of(&groups[0], low, high) * group_cosines_of(&groups[1], low, high);
        for (uint32_t i = 2; i < window->group_count; i++)
            product *= group_cosines_of(&groups[i], low, high);
        return product;
    }
    return nibble_cosines_of(window, 0, low) * nibble_cosines_of(window, 64, high);
}

/* True for a coefficient that is not a number, too. */
ALWAYS_INLINE bool is_above(double coeff, double limit)
{
    return !(fabs(coeff) <= limit);
}

ALWAYS_INLINE uint32_t plane_of(const gate_set *syndrome, uint32_t gate)
{
    uint32_t bits = 0;
    memcpy(&bits, (const char *)syndrome + gate / PLANE_GATES * sizeof bits, sizeof bits);
    return bits;
}

/* Lists in `visits` the cells of the listed terms that anticommute with a gate, in order. */
ALWAYS_INLINE uint32_t cells_select(struct cells cells, uint32_t listed_count, uint32_t gate)
{
    uint32_t *end = cells.visits;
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
    return (uint32_t)(end - cells.visits);
}

#endif
