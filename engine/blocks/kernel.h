/* The bucket kernel. A file includes this once, under the instruction set that it is built for. */
#ifndef EVENARM_ENGINE_BLOCKS_KERNEL_H
#define EVENARM_ENGINE_BLOCKS_KERNEL_H

#include "engine/blocks/apply.h"
#include "engine/blocks/linear.h"

typedef uint64_t word_pair __attribute__((vector_size(16), aligned(8), may_alias));

ALWAYS_INLINE void unpack_with(struct cell_shape shape, const struct turn *turn,
                               struct packing packing)
{
    struct cell *cell = cell_at(shape, cells_of(turn->worker), 1);
    for (const struct chunk *chunk = turn->bucket->first; chunk; chunk = chunk->next) {
        const unsigned char *packed = chunk->terms;
        /* The next chunk is fetched bit by bit, while this one is read. */
        const unsigned char *ahead = chunk->next ? (const unsigned char *)chunk->next : packed;
        for (size_t at = 0, end = (size_t)chunk->count * packing.bytes; at < end;
             at += packing.bytes) {
            __builtin_prefetch(ahead + at);
            cell->coeff = term_unpack(packing, packed + at, cell->key);
            cell->state = 0;
            for (size_t i = packing.words; i < shape.format.words; i++)
                cell->key[i] = 0;
            for (size_t i = 0; shape.keyed && i < shape.format.words; i++)
                cell_row(shape, cell)[i] = cell->key[i];
            cell = (struct cell *)((char *)cell + cell_bytes(shape));
        }
    }
}

/* Unpacks the bucket into the cells from 1 on. */
ALWAYS_INLINE uint32_t unpack_cells(struct cell_shape shape, struct turn *turn, uint32_t count,
                                    uint64_t *row)
{
    struct packing same = turn->pass->from;
    (void)row;
    same.words = (uint32_t)shape.format.words;
    if (turn->pass->from.words == same.words)
        unpack_with(shape, turn, same);
    else
        unpack_with(shape, turn, turn->pass->from);
    return count;
}
LOOP(unpack_cells)

/* Links the cells below `count`, and puts those to list in `visits`. */
ALWAYS_INLINE uint32_t link_cells(struct cell_shape shape, struct turn *turn, uint32_t count,
                                  uint64_t *row)
{
    const struct cells cells = cells_of(turn->worker);
    const double list_above = turn->pass->window->list_above;
    size_t large = 0;
    (void)row;
    for (uint32_t index = 1; index < count; index++) {
        cells_link(shape, cells, index);
        cells.visits[large] = index;
        large += is_above(cell_at(shape, cells, index)->coeff, list_above);
    }
    return (uint32_t)large;
}
LOOP(link_cells)

ALWAYS_INLINE uint32_t list_cells(struct cell_shape shape, struct turn *turn, uint32_t count,
                                  uint64_t *row)
{
    const struct cells cells = cells_of(turn->worker);
    const struct gate_window *window = turn->pass->window;
    (void)row;
    const bool all = count + 1 == turn->worker->cell_count;
    if (all)
        find_syndromes(shape, window, cells, 1, count, cells.syndromes);
    for (uint32_t place = 0; place < count; place++) {
        struct cell *cell = cell_at(shape, cells, cells.visits[place]);
        cells.listed[place] = cells.visits[place];
        cell->state = CELL_LISTED + place;
        if (!all)
            cells.syndromes[place] = find_syndrome(shape, window, cell->key);
    }
    return count;
}
LOOP(list_cells)

static inline bool load_bucket(struct turn *turn, struct chunk_list *bucket)
{
    struct worker *worker = turn->worker;
    size_t count = bucket->terms + 1;
    if (!worker_reserve_cells(worker, count, cell_bytes(turn->shape)) ||
        !mem_block_reserve(worker->account, &worker->visits, count * sizeof(uint32_t)) ||
        !worker_clear_slots(worker, count))
        return false;
    memset(worker->cells.data, 0, cell_bytes(turn->shape));
    ((struct cell *)worker->cells.data)->state = CELL_DEAD;
    worker->counts.visits += bucket->terms;
    worker->cell_count = unpack_cells_loop(turn, (uint32_t)count);
    chunk_pool_give(turn->pass->pool, &worker->spare, bucket);
    worker->listed_count = link_cells_loop(turn, worker->cell_count);
    if (!worker_reserve_listed(worker, worker->listed_count))
        return false;
    list_cells_loop(turn, worker->listed_count);
    return true;
}

static inline bool apply_gates(struct turn *turn)
{
    const struct gate_window *window = turn->pass->window;
    for (uint32_t first = 0; first < window->gate_count; first += PLANE_GATES) {
        const struct cells cells = cells_of(turn->worker);
        uint32_t gates = 0; /* those that may anticommute with a listed term */
        for (uint32_t place = 0, end = turn->worker->listed_count; place < end; place++)
            gates |= cells.plane[place] = plane_of(&cells.syndromes[place], first);
        while (gates) {
            uint32_t bit = lowest_one(gates);
            if (!apply_gate(turn, first + bit))
                return false;
            gates |= plane_of(&window->gates[first + bit].syndrome, first);
            gates &= ~UINT32_C(1) << bit;
        }
    }
    return true;
}

/* Gives the unlisted cells below `count` the cosines that they lack. */
ALWAYS_INLINE uint32_t scale_unlisted(struct cell_shape shape, struct turn *turn, uint32_t count,
                                      uint64_t *row)
{
    const struct cells cells = cells_of(turn->worker);
    const struct gate_window *window = turn->pass->window;
    (void)row;
    for (uint32_t first = 1; !shape.keyed && first < count; first += GROUP) {
        gate_set missed[GROUP];
        size_t length = group_length(first, count);
        find_syndromes(shape, window, cells, first, length, missed);
        for (size_t i = 0; i < length; i++) {
            struct cell *cell = cell_at(shape, cells, first + i);
            uint32_t from = cell->state < WINDOW_GATES ? cell->state : WINDOW_GATES;
            cell->coeff *= cosines_of(window, missed[i] & window->from[from]);
        }
    }
    return count;
}
LOOP(scale_unlisted)

/* Moves the living cells to the front, and returns the end of them. They keep no key. */
ALWAYS_INLINE uint32_t remove_dead(struct cell_shape shape, struct turn *turn, uint32_t count,
                                   uint64_t *row)
{
    const struct cells cells = cells_of(turn->worker);
    uint32_t kept = 1;
    (void)row;
    for (uint32_t index = 1; shape.keyed && index < count; index++) {
        struct cell *from = cell_at(shape, cells, index);
        struct cell *to = cell_at(shape, cells, kept);
        kept += from->state != CELL_DEAD;
        to->coeff = from->coeff;
        for (size_t i = 0; i < shape.format.words; i++)
            cell_row(shape, to)[i] = cell_row(shape, from)[i];
    }
    return kept;
}
LOOP(remove_dead)

/* Each slot keeps its term of lowest hash, so the sample does not depend on the terms' order. */
static __attribute__((noinline)) void offer_to_sample(const struct turn *turn, const uint64_t *row)
{
    size_t words = turn->shape.format.words;
    uint64_t hash = term_hash(turn->shape.format, row);
    uint64_t *slot =
        (uint64_t *)turn->worker->sample.data + random_mix(hash) % SAMPLE_SLOTS * (1 + words);
    if (~hash <= slot[0])
        return;
    slot[0] = ~hash;
    memcpy(slot + 1, row, words * sizeof *row);
}

/* Stores each cell's next bucket in its `next`. */
ALWAYS_INLINE uint32_t route_cells(struct cell_shape shape, struct turn *turn, uint32_t count,
                                   uint64_t *row)
{
    const struct cells cells = cells_of(turn->worker);
    const struct gate_window *window = turn->pass->window;
    const uint64_t buckets = turn->pass->next_buckets;
    (void)row;
    for (size_t first = 1; first < count; first += GROUP) {
        uint32_t tags[GROUP];
        size_t length = group_length(first, count);
        find_tags(shape, window, cells, first, length, tags);
        for (size_t i = 0; i < length; i++) {
            uint32_t mixed = tags[i] * UINT32_C(0x9E3779B1);
            cell_at(shape, cells, first + i)->next = (uint32_t)(mixed * buckets >> 32U);
        }
    }
    return count;
}
LOOP(route_cells)

/* Adds the cells to the worker's `seen` and `sample`, and stores 1 in the state of the hot ones. */
ALWAYS_INLINE uint32_t survey_cells(struct cell_shape shape, struct turn *turn, uint32_t count,
                                    uint64_t *row)
{
    const struct cells cells = cells_of(turn->worker);
    const size_t words = shape.format.words;
    const double hot_above = turn->pass->hot_above;
    const uint64_t sample_below = turn->pass->sample_below;
    uint64_t *seen = turn->worker->seen.data;
    word_pair copy[WINDOW_TABLE_WORDS] = {{0}};
    word_pair *pairs = shape.narrow ? copy : (word_pair *)seen;
    for (size_t index = 1; index < count; index++) {
        struct cell *cell = cell_at(shape, cells, index);
        uint64_t hot = cell->state = is_above(cell->coeff, hot_above);
        row = cell_row(shape, cell);
#pragma GCC unroll 2
        for (size_t i = 0; i < words / 2; i++) {
            pairs[i] |= ((const word_pair *)row)[i];
            pairs[words / 2 + i] |= ((const word_pair *)row)[i] & (0 - hot);
        }
        if (__builtin_expect(term_hash(shape.format, row) <= sample_below, 0))
            offer_to_sample(turn, row);
    }
    if (!shape.narrow)
        return count;
#pragma GCC unroll 4
    for (size_t i = 0; i < words; i++)
        ((word_pair *)seen)[i] |= copy[i];
    return count;
}
LOOP(survey_cells)

/* Returns 0 if memory is short. */
ALWAYS_INLINE uint32_t write_cells(struct cell_shape shape, struct turn *turn, uint32_t count,
                                   uint64_t *row)
{
    const struct cells cells = cells_of(turn->worker);
    struct outlet *outlets = turn->worker->outlets.data;
    struct packing packing = turn->pass->to;
    packing.words = (uint32_t)shape.format.words;
    for (size_t index = 1; index < count; index++) {
        struct cell *cell = cell_at(shape, cells, index);
        struct outlet *outlet = &outlets[cell->next];
        if (outlet->room == 0 && !worker_open_chunk(turn->worker, turn->pass, cell->next))
            return 0;
        unsigned char *packed = outlet->at;
        outlet->at = packed + packing.bytes;
        outlet->room--;
        outlet->hot += cell->state;
        row = cell_row(shape, cell);
        __builtin_prefetch(packed + 64, 1);
        term_pack(packing, row, cell->coeff, packed);
    }
    return count;
}
LOOP(write_cells)

ALWAYS_INLINE uint32_t read_value(struct cell_shape shape, struct turn *turn, uint32_t count,
                                  uint64_t *row)
{
    const struct cells cells = cells_of(turn->worker);
    for (size_t index = 1; index < count; index++) {
        struct cell *cell = cell_at(shape, cells, index);
        row = cell_row(shape, cell);
        if (term_is_diagonal(shape.format, row))
            exact_sum_add(
                &turn->worker->sums[SUM_VALUE],
                negated_if(term_overlap(shape.format, row, turn->pass->negative), cell->coeff));
    }
    return count;
}
LOOP(read_value)

ALWAYS_INLINE uint32_t read_squares(struct cell_shape shape, struct turn *turn, uint32_t count,
                                    uint64_t *row)
{
    const struct cells cells = cells_of(turn->worker);
    for (size_t index = 1; index < count; index++) {
        struct cell *cell = cell_at(shape, cells, index);
        row = cell_row(shape, cell);
        if (term_weight(shape.format, row) > 0)
            exact_sum_add(&turn->worker->sums[SUM_SQUARES], cell->coeff * cell->coeff);
    }
    return count;
}
LOOP(read_squares)

static inline void trim_cells(struct turn *turn)
{
    const struct cells cells = cells_of(turn->worker);
    uint32_t count = 0;
    for (uint32_t index = 1; index < turn->worker->cell_count; index++)
        if (cell_at(turn->shape, cells, index)->state != CELL_DEAD)
            cells.visits[count++] = index;
    drop_small(turn, count, turn->pass->min_coeff);
}

static inline bool run_bucket(struct worker *worker, const struct window_pass *pass,
                              struct chunk_list *bucket)
{
    const struct gate_window *window = pass->window;
    struct turn turn = {{window->format, window->format.words <= WINDOW_TABLE_WORDS, window->keyed},
                        worker,
                        pass,
                        .bucket = bucket};
    if (!load_bucket(&turn, bucket) || !apply_gates(&turn))
        return false;
    uint32_t count = worker->cell_count;
    if (pass->trims)
        trim_cells(&turn);
    if (window->keyed)
        count = remove_dead_loop(&turn, count);
    else if (worker->listed_count + 1 < count)
        scale_unlisted_loop(&turn, count);
    if (pass->negative)
        read_value_loop(&turn, count);
    if (pass->last)
        read_squares_loop(&turn, count);
    else
        survey_cells_loop(&turn, count);
    route_cells_loop(&turn, count);
    return write_cells_loop(&turn, count) > 0;
}

#endif
