/* The bucket kernel. A file includes this once, under the instruction set that it is built for. */
#ifndef EVENARM_ENGINE_BLOCKS_KERNEL_H
#define EVENARM_ENGINE_BLOCKS_KERNEL_H

#include "engine/blocks/apply.h"
#include "engine/blocks/linear.h"
#ifdef KERNELS_AVX512
#include "engine/blocks/lanes_apply.h"
#include "engine/blocks/lanes_bucket.h"
/* Takes the code for eight cells at once, where the kernel has it. */
#define IN_LANES(condition, in_lanes, otherwise) ((condition) ? (in_lanes) : (otherwise))
#else
#define IN_LANES(condition, in_lanes, otherwise) (otherwise)
#endif

enum {
    WRITE_GROUP = 64 /* terms whose places in chunks are fetched before any is written */
};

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

ALWAYS_INLINE uint32_t list_syndromes(struct cell_shape shape, struct turn *turn, uint32_t count,
                                      uint64_t *row)
{
    const struct cells cells = cells_of(turn->worker);
    const struct gate_window *window = turn->pass->window;
    (void)row;
    for (size_t place = 0; place < count; place++)
        cells.syndromes[place] =
            find_syndrome(shape, window, cell_at(shape, cells, cells.listed[place])->key);
    return count;
}
LOOP(list_syndromes)

static inline void list_cells(struct turn *turn, uint32_t count)
{
    const struct cell_shape shape = turn->shape;
    const struct cells cells = cells_of(turn->worker);
    for (uint32_t place = 0; place < count; place++) {
        cells.listed[place] = cells.visits[place];
        cell_at(shape, cells, cells.visits[place])->state = CELL_LISTED + place;
    }
    IN_LANES(turn->pass->window->matrices, list_syndrome_lanes_loop(turn, count),
             list_syndromes_loop(turn, count));
}

static inline bool load_bucket(struct turn *turn, struct chunk_list *bucket)
{
    struct worker *worker = turn->worker;
    size_t count = bucket->terms + 1;
    if (!worker_reserve_cells(worker, count, cell_bytes(turn->shape)) ||
        !mem_block_reserve(worker->account, &worker->visits, (count + LANES) * sizeof(uint32_t)) ||
        !worker_clear_slots(worker, count))
        return false;
    memset(worker->cells.data, 0, cell_bytes(turn->shape));
    ((struct cell *)worker->cells.data)->state = CELL_DEAD;
    worker->counts.visits += bucket->terms;
    worker->cell_count = unpack_cells_loop(turn, (uint32_t)count);
    chunk_pool_give(turn->pass->pool, &worker->spare, bucket);
    worker->listed_count = IN_LANES(turn->shape.narrow, link_lanes_loop(turn, worker->cell_count),
                                    link_cells_loop(turn, worker->cell_count));
    if (!worker_reserve_listed(worker, worker->listed_count))
        return false;
    list_cells(turn, worker->listed_count);
    return true;
}

static inline bool visit_gate(struct turn *turn, uint32_t index)
{
    struct worker *worker = turn->worker;
    turn->visited = cells_select(cells_of(worker), worker->listed_count, index);
    if (turn->visited == 0)
        return true;
    worker->counts.visits += turn->visited;
    turn->index = index;
    turn->gate = &turn->pass->window->gates[index];
    if (turn->gate->kind == STEP_CLIFFORD)
        return remove_failed(turn,
                             IN_LANES(turn->shape.narrow, move_lanes_loop(turn, turn->visited),
                                      move_visits_loop(turn, turn->visited)));
    return IN_LANES(rotates_in_lanes(turn), rotate_in_lanes(turn), apply_rotation(turn));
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
            if (!visit_gate(turn, first + bit))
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
    for (size_t index = 1; !shape.keyed && index < count; index++) {
        struct cell *cell = cell_at(shape, cells, index);
        uint32_t from = cell->state < WINDOW_GATES ? cell->state : WINDOW_GATES;
        cell->coeff *=
            cosines_of(window, find_syndrome(shape, window, cell->key) & window->from[from]);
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

/* Stores each cell's next bucket in its `next`. */
ALWAYS_INLINE uint32_t route_cells(struct cell_shape shape, struct turn *turn, uint32_t count,
                                   uint64_t *row)
{
    const struct cells cells = cells_of(turn->worker);
    const struct gate_window *window = turn->pass->window;
    const uint64_t buckets = turn->pass->next_buckets;
    (void)row;
    for (size_t index = 1; index < count; index++) {
        struct cell *cell = cell_at(shape, cells, index);
        if (index % LANES == 0)
            chunk_cursor_prefetch(&turn->worker->ahead, turn->pass->pool);
        uint32_t mixed = coset_tag(shape, window, cell_row(shape, cell)) * TAG_MIX;
        cell->next = (uint32_t)(mixed * buckets >> 32U);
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
            worker_offer_to_sample(turn->worker, words, row);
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
    for (size_t first = 1; first < count; first += WRITE_GROUP) {
        unsigned char *places[WRITE_GROUP];
        size_t length = count - first < WRITE_GROUP ? count - first : WRITE_GROUP;
        for (size_t i = 0; i < length; i++) {
            const struct cell *cell = cell_at(shape, cells, first + i);
            struct outlet *outlet = &outlets[cell->next];
            if (outlet->room == 0 && !worker_open_chunk(turn->worker, turn->pass, cell->next))
                return 0;
            places[i] = outlet->at;
            outlet->at = places[i] + packing.bytes;
            outlet->room--;
            outlet->hot += cell->state;
            __builtin_prefetch(places[i], 1);
            __builtin_prefetch(places[i] + 64, 1);
        }
        for (size_t i = 0; i < length; i++) {
            struct cell *cell = cell_at(shape, cells, first + i);
            row = cell_row(shape, cell);
            term_pack(packing, row, cell->coeff, places[i]);
        }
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

/* Gives each cell its last cosines and its next bucket, and adds it to the census. */
static inline void settle_cells(struct turn *turn, uint32_t count)
{
#ifdef KERNELS_AVX512
    if (turn->pass->window->matrices) {
        settle_lanes_loop(turn, count);
        return;
    }
#endif
    if (has_unlisted(turn))
        scale_unlisted_loop(turn, count);
    if (!turn->pass->last)
        survey_cells_loop(turn, count);
    route_cells_loop(turn, count);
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
    settle_cells(&turn, count);
    if (pass->negative)
        read_value_loop(&turn, count);
    if (pass->last)
        read_squares_loop(&turn, count);
    return write_cells_loop(&turn, count) > 0;
}

#endif
