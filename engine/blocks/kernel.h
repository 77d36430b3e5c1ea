/* The bucket kernel. A file includes this once, under the instruction set that it is built for. */
#ifndef EVENARM_ENGINE_BLOCKS_KERNEL_H
#define EVENARM_ENGINE_BLOCKS_KERNEL_H

#include "engine/blocks/apply.h"

/* Unpacks the bucket into cells from 1 on, links them, and leaves those to list in `visits`. */
ALWAYS_INLINE uint32_t unpack_cells(struct shape shape, struct worker *worker,
                                    const struct pass *pass, const struct chunk_list *bucket,
                                    struct packing packing)
{
    const struct cells cells = cells_of(worker);
    const double list_sin = pass->window->list_sin;
    const double list_limit = pass->window->list_limit;
    uint32_t *chosen = worker->visits.data;
    size_t count = 0;
    uint32_t index = 1;
    for (const struct chunk *chunk = bucket->first; chunk; chunk = chunk->next) {
        chunk_prefetch(pass->pool, chunk->next);
        const unsigned char *packed = chunk->terms;
        for (uint32_t end = index + chunk->count; index < end; index++, packed += packing.bytes) {
            struct cell *cell = cell_at(shape, cells, index);
            double coeff = term_unpack(packing, packed, cell->key);
            for (size_t i = packing.words; i < shape.format.words; i++)
                cell->key[i] = 0;
            if (shape.keyed)
                memcpy(cell_row(shape, cell), cell->key, shape.format.words * sizeof(uint64_t));
            cells_link(shape, cells, index);
            cell->coeff = coeff;
            cell->state = 0;
            chosen[count] = index;
            count += !(fabs(list_sin * coeff) <= list_limit);
        }
    }
    return (uint32_t)count;
}

ALWAYS_INLINE bool load_bucket(struct shape shape, struct worker *worker, const struct pass *pass,
                               struct chunk_list *bucket)
{
    size_t count = bucket->terms + 1;
    if (!worker_reserve_cells(worker, count, cell_bytes(shape)) ||
        !mem_block_reserve(worker->account, &worker->visits, count * sizeof(uint32_t)) ||
        !worker_clear_slots(worker, count))
        return false;
    memset(worker->cells.data, 0, cell_bytes(shape));
    ((struct cell *)worker->cells.data)->state = CELL_DEAD;
    worker->cell_count = (uint32_t)count;
    worker->row_visits += bucket->terms;
    struct packing same = pass->from;
    same.words = (uint32_t)shape.format.words;
    worker->listed_count = pass->from.words == same.words
                               ? unpack_cells(shape, worker, pass, bucket, same)
                               : unpack_cells(shape, worker, pass, bucket, pass->from);
    chunk_pool_give(pass->pool, &worker->spare, bucket);
    if (!worker_reserve_listed(worker, worker->listed_count))
        return false;
    const struct cells cells = cells_of(worker);
    const uint32_t *chosen = worker->visits.data;
    for (uint32_t place = 0, end = worker->listed_count; place < end; place++) {
        struct cell *cell = cell_at(shape, cells, chosen[place]);
        cells.listed[place] = chosen[place];
        cell->state = CELL_LISTED + place;
        find_syndrome(shape, pass->window, cell->key, &cells.syndromes[place]);
    }
    return true;
}

ALWAYS_INLINE bool apply_gates(struct shape shape, struct worker *worker, const struct pass *pass)
{
    const struct window *window = pass->window;
    for (uint32_t first = 0; first < window->gate_count; first += PLANE_GATES) {
        const struct cells cells = cells_of(worker);
        uint32_t gates = 0; /* those that may anticommute with a listed term */
        for (uint32_t place = 0, end = worker->listed_count; place < end; place++)
            gates |= cells.plane[place] = plane_of(&cells.syndromes[place], first);
        while (gates) {
            uint32_t bit = lowest_one(gates);
            if (!apply_gate(shape, worker, pass, first + bit))
                return false;
            gates |= plane_of(&window->gates[first + bit].syndrome, first);
            gates &= ~UINT32_C(1) << bit;
        }
    }
    return true;
}

/* Gives the unlisted cells the cosines that they lack. */
ALWAYS_INLINE void scale_unlisted(struct shape shape, const struct worker *worker,
                                  const struct window *window)
{
    const struct cells cells = cells_of(worker);
    for (size_t index = 1, end = worker->cell_count; index < end; index++) {
        struct cell *cell = cell_at(shape, cells, index);
        gate_set missed;
        find_syndrome(shape, window, cell->key, &missed);
        missed &= window->from[cell->state < WINDOW_GATES ? cell->state : WINDOW_GATES];
        cell->coeff *= cosines_of(window, &missed);
    }
}

ALWAYS_INLINE uint32_t coset_tag(struct shape shape, const struct window *window,
                                 const uint64_t *row)
{
    uint32_t tag = 0;
    if (!window->bit_tags)
        return tag;
    if (!shape.narrow || !window->byte_tags) {
        for (size_t i = 0; i < shape.format.words; i++)
            for (uint64_t bits = row[i]; bits; bits &= bits - 1)
                tag ^= window->bit_tags[64 * i + lowest_one(bits)];
        return tag;
    }
#pragma GCC unroll 4
    for (size_t word = 0; word < shape.format.words; word++) {
        if (!(window->tag_words >> word & 1U))
            continue;
#pragma GCC unroll 8
        for (size_t byte = 8 * word; byte < 8 * word + 8; byte++)
            tag ^= (window->byte_tags + 256 * byte)[((const uint8_t *)row)[byte]];
    }
    return tag;
}

/* Each slot keeps its term of lowest hash, so the sample does not depend on the terms' order. */
static inline void offer_to_sample(struct row_format format, struct worker *worker,
                                   const uint64_t *row, uint64_t hash)
{
    uint64_t *slot =
        (uint64_t *)worker->sample.data + random_mix(hash) % SAMPLE_SLOTS * (1 + format.words);
    if (~hash <= slot[0])
        return;
    slot[0] = ~hash;
    memcpy(slot + 1, row, format.words * sizeof *row);
}

/* Pairs each living cell of a group with its next bucket, and returns their number. */
ALWAYS_INLINE size_t route_cells(struct shape shape, struct worker *worker, const struct pass *pass,
                                 uint32_t first, uint32_t end, struct cell_pair *routes)
{
    const struct cells cells = cells_of(worker);
    size_t count = 0;
    for (uint32_t index = first; index < end; index++) {
        routes[count].own = index;
        count += !shape.keyed || cell_at(shape, cells, index)->state != CELL_DEAD;
    }
    const struct outlet *outlets = worker->outlets.data;
    for (size_t i = 0; i < count; i++) {
        const uint64_t *row = cell_row(shape, cell_at(shape, cells, routes[i].own));
        uint32_t tag = coset_tag(shape, pass->window, row) * UINT32_C(0x9E3779B1);
        uint32_t bucket = (uint32_t)((uint64_t)tag * pass->next_buckets >> 32U);
        routes[i].partner = bucket;
        __builtin_prefetch(outlets[bucket].at + pass->to.bytes, 1);
        uint64_t hash = term_hash(shape.format, row);
        if (__builtin_expect(hash <= pass->sample_below, 0))
            offer_to_sample(shape.format, worker, row, hash);
    }
    return count;
}

ALWAYS_INLINE bool write_cells(struct shape shape, struct worker *worker, const struct pass *pass,
                               const struct cell_pair *routes, size_t count)
{
    const struct cells cells = cells_of(worker);
    const size_t words = shape.format.words;
    const double hot_sin = pass->hot_sin;
    const double hot_limit = pass->hot_limit;
    struct outlet *outlets = worker->outlets.data;
    struct packing packing = pass->to;
    packing.words = (uint32_t)words;
    uint64_t copy[2 * WINDOW_TABLE_WORDS] = {0};
    uint64_t *seen = shape.narrow ? copy : worker->seen.data;
    for (size_t i = 0; i < count; i++) {
        struct cell *cell = cell_at(shape, cells, routes[i].own);
        const uint64_t *row = cell_row(shape, cell);
        struct outlet *outlet = &outlets[routes[i].partner];
        if (outlet->room == 0 && !worker_open_chunk(worker, pass, routes[i].partner))
            return false;
        double coeff = cell->coeff;
        uint32_t hot = !(fabs(hot_sin * coeff) <= hot_limit);
#pragma GCC unroll 4
        for (size_t word = 0; word < words; word++) {
            seen[word] |= row[word];
            seen[words + word] |= row[word] & (0 - (uint64_t)hot);
        }
        unsigned char *packed = outlet->at;
        outlet->at = packed + packing.bytes;
        outlet->room--;
        outlet->hot += hot;
        term_pack(packing, row, coeff, packed);
    }
    if (!shape.narrow)
        return true;
#pragma GCC unroll 8
    for (size_t word = 0; word < 2 * words; word++)
        ((uint64_t *)worker->seen.data)[word] |= copy[word];
    return true;
}

ALWAYS_INLINE void read_value(struct shape shape, struct worker *worker, const uint64_t *negative)
{
    const struct cells cells = cells_of(worker);
    for (size_t index = 1; index < worker->cell_count; index++) {
        struct cell *cell = cell_at(shape, cells, index);
        const uint64_t *row = cell_row(shape, cell);
        if (term_is_diagonal(shape.format, row) && cell->state != CELL_DEAD)
            exact_sum_add(&worker->sums[SUM_VALUE],
                          negated_if(term_overlap(shape.format, row, negative), cell->coeff));
    }
}

ALWAYS_INLINE void read_squares(struct shape shape, struct worker *worker)
{
    const struct cells cells = cells_of(worker);
    for (size_t index = 1; index < worker->cell_count; index++) {
        struct cell *cell = cell_at(shape, cells, index);
        if (cell->state != CELL_DEAD && term_weight(shape.format, cell_row(shape, cell)) > 0)
            exact_sum_add(&worker->sums[SUM_SQUARES], cell->coeff * cell->coeff);
    }
}

ALWAYS_INLINE void trim_cells(struct shape shape, struct worker *worker, const struct pass *pass)
{
    for (uint32_t index = 1; index < worker->cell_count; index++)
        if (cell_at(shape, cells_of(worker), index)->state != CELL_DEAD)
            drop_small(shape, worker, pass, &(uint32_t){index}, 1, pass->hot_limit);
}

ALWAYS_INLINE bool run_shape(struct shape shape, struct worker *worker, const struct pass *pass,
                             struct chunk_list *bucket)
{
    if (!load_bucket(shape, worker, pass, bucket) || !apply_gates(shape, worker, pass))
        return false;
    if (!shape.keyed && worker->listed_count + 1 < worker->cell_count)
        scale_unlisted(shape, worker, pass->window);
    if (shape.keyed && pass->trims)
        trim_cells(shape, worker, pass);
    if (pass->last)
        read_squares(shape, worker);
    if (pass->negative)
        read_value(shape, worker, pass->negative);
    for (uint32_t first = 1; first < worker->cell_count; first += GROUP) {
        struct cell_pair routes[GROUP];
        uint32_t end = first + (uint32_t)group_length(first, worker->cell_count);
        size_t count = route_cells(shape, worker, pass, first, end, routes);
        if (!write_cells(shape, worker, pass, routes, count))
            return false;
    }
    return true;
}

ALWAYS_INLINE bool run_format(struct row_format format, bool narrow, struct worker *worker,
                              const struct pass *pass, struct chunk_list *bucket)
{
    return pass->window->keyed
               ? run_shape((struct shape){format, narrow, true}, worker, pass, bucket)
               : run_shape((struct shape){format, narrow, false}, worker, pass, bucket);
}

ALWAYS_INLINE bool run_bucket(struct worker *worker, const struct pass *pass,
                              struct chunk_list *bucket)
{
    struct row_format format = pass->window->format;
    if (format.words == 2)
        return run_format((struct row_format){format.basis, 2}, true, worker, pass, bucket);
    if (format.words == 4)
        return run_format((struct row_format){format.basis, 4}, true, worker, pass, bucket);
    return run_format(format, false, worker, pass, bucket);
}

#endif
