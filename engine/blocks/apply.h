/* One gate, applied to the cells of a bucket. Each loop does one thing, and sorts its items into
 * lists for the next loops instead of branching on them. */
#ifndef EVENARM_ENGINE_BLOCKS_APPLY_H
#define EVENARM_ENGINE_BLOCKS_APPLY_H

#include "engine/blocks/cells.h"

/* A gate at work on a bucket. For narrow rows it has copies of the gate's rows, which no store to a
 * cell can change, so that they stay in registers. */
struct turn {
    const struct window *window;
    uint32_t index;
    struct window_gate gate;
    uint32_t *passed;
    struct cell_pair *pairs;
};

ALWAYS_INLINE void count_dropped(struct worker *worker, double lost)
{
    exact_sum_add(&worker->sums[SUM_DROPPED_SQUARES], lost * lost);
    exact_sum_add(&worker->sums[SUM_DROPPED_MAGNITUDES], fabs(lost));
}

/* Multiplies the visited terms by the cosine, and lists those that pass min_coeff. */
ALWAYS_INLINE uint32_t scale_visits(struct shape shape, struct cells cells, const struct turn *turn,
                                    const uint32_t *visits, uint32_t count)
{
    const double min_coeff = turn->gate.mixes ? turn->gate.min_coeff : INFINITY;
    size_t passed = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t index = visits[i];
        struct cell *cell = cell_at(shape, cells, index);
        double coeff = cell->coeff;
        cells.before[cell_place(cell)] = coeff;
        cell->coeff = coeff * turn->gate.cos;
        turn->passed[passed] = index;
        passed += fabs(turn->gate.sin * coeff) > min_coeff;
    }
    return (uint32_t)passed;
}

/* A transfer visits the terms with Z or Y on its site, and only those with Z give. */
ALWAYS_INLINE uint32_t keep_givers(struct shape shape, struct cells cells, const struct turn *turn,
                                   uint32_t *list, uint32_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t *row = cell_row(shape, cell_at(shape, cells, list[i]));
        list[kept] = list[i];
        kept += !term_overlap(shape.format, row, turn->gate.generator.swaps);
    }
    return (uint32_t)kept;
}

ALWAYS_INLINE uint32_t keep_light(struct shape shape, struct cells cells, const struct turn *turn,
                                  uint32_t count, uint64_t *product)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t index = turn->passed[i];
        term_xor(shape.format, cell_row(shape, cell_at(shape, cells, index)),
                 turn->gate.generator.term, product);
        turn->passed[kept] = index;
        kept += term_is_within(shape.format, product, turn->gate.max_weight);
    }
    return (uint32_t)kept;
}

/* Pairs each cell in `passed` with the first cell of its partner's chain. */
ALWAYS_INLINE void find_chains(struct shape shape, struct cells cells, const struct turn *turn,
                               uint32_t count, uint64_t *key)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t index = turn->passed[i];
        term_xor(shape.format, cell_at(shape, cells, index)->key, turn->gate.key, key);
        uint32_t first = *cells_slot(shape, cells, key);
        __builtin_prefetch(cell_at(shape, cells, first));
        turn->pairs[i] = (struct cell_pair){index, first};
    }
}

ALWAYS_INLINE uint32_t find_partner(struct shape shape, struct cells cells, const struct turn *turn,
                                    struct cell_pair chain, uint64_t *key)
{
    term_xor(shape.format, cell_at(shape, cells, chain.own)->key, turn->gate.key, key);
    return cells_find(shape, cells, chain.partner, key);
}

/* The terms that passed, by their partner: listed ones at the start of `pairs`, unlisted ones in
 * its second half, and those without a partner in `passed`. */
struct partners {
    size_t listed;
    size_t unlisted;
    size_t absent;
};

ALWAYS_INLINE struct partners sort_partners(struct shape shape, struct cells cells,
                                            const struct turn *turn, uint32_t count, uint64_t *key)
{
    struct partners found = {0};
    struct cell_pair *unlisted = turn->pairs + count;
    for (size_t i = 0; i < count; i++) {
        struct cell_pair pair = turn->pairs[i];
        pair.partner = find_partner(shape, cells, turn, pair, key);
        uint32_t state = cell_at(shape, cells, pair.partner)->state;
        turn->pairs[found.listed] = unlisted[found.unlisted] = pair;
        turn->passed[found.absent] = pair.own;
        found.listed += state / CELL_LISTED;
        found.unlisted += state < CELL_DEAD;
        found.absent = i + 1 - found.listed - found.unlisted;
    }
    return found;
}

/* If both terms of a pair passed, the pair comes twice, and gives the same values both times. */
ALWAYS_INLINE void rotate_listed(struct shape shape, struct cells cells, const struct turn *turn,
                                 size_t count, uint64_t *product)
{
    const struct window_gate *gate = &turn->gate;
    for (size_t i = 0; i < count; i++) {
        struct cell *own = cell_at(shape, cells, turn->pairs[i].own);
        struct cell *partner = cell_at(shape, cells, turn->pairs[i].partner);
        double sine = negated_if(
            generator_multiply(shape.format, &gate->generator, cell_row(shape, own), product),
            gate->sin);
        double first = cells.before[cell_place(own)];
        double second = cells.before[cell_place(partner)];
        own->coeff = first * gate->cos - second * sine;
        partner->coeff = second * gate->cos + first * sine;
    }
}

ALWAYS_INLINE void transfer_to_listed(struct shape shape, struct cells cells,
                                      const struct turn *turn, size_t count)
{
    for (size_t i = 0; i < count; i++)
        cell_at(shape, cells, turn->pairs[i].partner)->coeff +=
            cell_at(shape, cells, turn->pairs[i].own)->coeff * turn->gate.sin;
}

/* Stores the coefficient of an unlisted cell whose syndrome is at `place`, the end of the list.
 * Returns 1 if the cell joins the list. */
ALWAYS_INLINE uint32_t settle(struct cells cells, const struct turn *turn, struct cell *cell,
                              uint32_t index, double coeff, uint32_t place)
{
    uint32_t joins = is_listed(turn->window, coeff);
    uint32_t state = turn->index + 1;
    cell->coeff = coeff;
    cell->state = state ^ ((state ^ (CELL_LISTED + place)) & (0 - joins));
    cells.listed[place] = index;
    return joins;
}

/* Both return the new length of the list. */
ALWAYS_INLINE uint32_t rotate_unlisted(struct shape shape, struct cells cells,
                                       const struct turn *turn, const struct cell_pair *pairs,
                                       size_t count, uint32_t place, uint64_t *product)
{
    const struct window_gate *gate = &turn->gate;
    const struct window *window = turn->window;
    const gate_set earlier = ~window->from[turn->index];
    for (size_t i = 0; i < count; i++) {
        struct cell *own = cell_at(shape, cells, pairs[i].own);
        struct cell *partner = cell_at(shape, cells, pairs[i].partner);
        double sine = negated_if(
            generator_multiply(shape.format, &gate->generator, cell_row(shape, own), product),
            gate->sin);
        gate_set syndrome = cells.syndromes[cell_place(own)] ^ gate->syndrome;
        gate_set missed = syndrome & earlier & window->from[partner->state];
        double first = cells.before[cell_place(own)];
        double second = partner->coeff * cosines_of(window, &missed);
        own->coeff = first * gate->cos - (second * gate->takes_back) * sine;
        cells.syndromes[place] = syndrome;
        place += settle(cells, turn, partner, pairs[i].partner, second * gate->cos + first * sine,
                        place);
    }
    return place;
}

ALWAYS_INLINE uint32_t add_partners(struct shape shape, struct cells cells, const struct turn *turn,
                                    size_t count, uint32_t index, uint32_t place)
{
    const struct window_gate *gate = &turn->gate;
    for (size_t i = 0; i < count; i++, index++) {
        struct cell *own = cell_at(shape, cells, turn->passed[i]);
        struct cell *partner = cell_at(shape, cells, index);
        double sine = negated_if(generator_multiply(shape.format, &gate->generator,
                                                    cell_row(shape, own), cell_row(shape, partner)),
                                 gate->sin);
        if (shape.keyed)
            term_xor(shape.format, own->key, gate->key, partner->key);
        cells_link(shape, cells, index);
        cells.syndromes[place] = cells.syndromes[cell_place(own)] ^ gate->syndrome;
        place += settle(cells, turn, partner, index, cells.before[cell_place(own)] * sine, place);
    }
    return place;
}

/* Every term is listed here. The visited ones that are in no pair have lost their sine part. */
ALWAYS_INLINE void count_unpaired(struct shape shape, struct worker *worker,
                                  const struct turn *turn, struct partners found, uint32_t visited)
{
    const struct cells cells = cells_of(worker);
    const uint32_t *visits = worker->visits.data;
    for (size_t i = 0; i < found.listed; i++) {
        cells.before[cell_place(cell_at(shape, cells, turn->pairs[i].own))] = 0;
        cells.before[cell_place(cell_at(shape, cells, turn->pairs[i].partner))] = 0;
    }
    for (size_t i = 0; i < found.absent; i++)
        cells.before[cell_place(cell_at(shape, cells, turn->passed[i]))] = 0;
    for (size_t i = 0; i < visited; i++)
        count_dropped(worker,
                      turn->gate.sin * cells.before[cell_place(cell_at(shape, cells, visits[i]))]);
}

/* Makes room for this many more cells, in the list and the hash table too. */
ALWAYS_INLINE bool make_room(struct shape shape, struct worker *worker, struct partners found)
{
    size_t count = worker->cell_count + found.absent;
    if (!worker_reserve_cells(worker, count, cell_bytes(shape)) ||
        !worker_reserve_listed(worker, worker->listed_count + found.absent + found.unlisted))
        return false;
    if (!worker_slots_are_full(worker, count))
        return true;
    if (!worker_clear_slots(worker, 2 * count))
        return false;
    const struct cells cells = cells_of(worker);
    for (uint32_t index = 1; index < worker->cell_count; index++)
        cells_link(shape, cells, index);
    return true;
}

/* In a keyed window every cell is listed, at the place before its index. */
ALWAYS_INLINE void unlist_dead(struct shape shape, struct worker *worker, const struct pass *pass,
                               const uint32_t *indices, size_t count)
{
    const struct cells cells = cells_of(worker);
    const bool track_dropped = pass->track_dropped;
    for (size_t i = 0; i < count; i++) {
        const struct cell *cell = cell_at(shape, cells, indices[i]);
        uint64_t alive = 0 - (uint64_t)(cell->state != CELL_DEAD);
        cells.syndromes[indices[i] - 1] &= alive;
        cells.plane[indices[i] - 1] &= (uint32_t)alive;
        if (track_dropped && !alive)
            count_dropped(worker, cell->coeff);
    }
}

/* Removes those of these living cells whose size is at most `limit`. Overwrites `indices`. */
ALWAYS_INLINE void drop_small(struct shape shape, struct worker *worker, const struct pass *pass,
                              uint32_t *indices, size_t count, double limit)
{
    const struct cells cells = cells_of(worker);
    size_t small = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t index = indices[i];
        indices[small] = index;
        small += fabs(cell_at(shape, cells, index)->coeff) <= limit;
    }
    for (size_t i = 0; i < small; i++)
        cell_at(shape, cells, indices[i])->state = CELL_DEAD;
    unlist_dead(shape, worker, pass, indices, small);
}

ALWAYS_INLINE bool apply_rotation(struct shape shape, struct worker *worker,
                                  const struct pass *pass, const struct turn *turn,
                                  uint32_t visited, uint64_t *row)
{
    struct cells cells = cells_of(worker);
    bool transfer = turn->gate.kind == STEP_TRANSFER;
    if (transfer)
        visited = keep_givers(shape, cells, turn, worker->visits.data, visited);
    uint32_t count = scale_visits(shape, cells, turn, worker->visits.data, visited);
    if (turn->gate.max_weight != ANY_WEIGHT)
        count = keep_light(shape, cells, turn, count, row);
    find_chains(shape, cells, turn, count, row);
    struct partners found = sort_partners(shape, cells, turn, count, row);
    if (transfer)
        transfer_to_listed(shape, cells, turn, found.listed);
    else
        rotate_listed(shape, cells, turn, found.listed, row);
    if (found.listed < count) {
        if (!make_room(shape, worker, found))
            return false;
        cells = cells_of(worker);
        uint32_t end = rotate_unlisted(shape, cells, turn, turn->pairs + count, found.unlisted,
                                       worker->listed_count, row);
        end = add_partners(shape, cells, turn, found.absent, worker->cell_count, end);
        for (uint32_t place = worker->listed_count; place < end; place++)
            cells.plane[place] = plane_of(&cells.syndromes[place], turn->index);
        worker->listed_count = end;
        worker->cell_count += (uint32_t)found.absent;
    }
    if (pass->track_dropped)
        count_unpaired(shape, worker, turn, found, visited);
    if (shape.keyed && turn->window->drop_small && step_scales(turn->gate.kind))
        drop_small(shape, worker, pass, worker->visits.data, visited, turn->gate.min_coeff);
    return true;
}

/* Multiplies the visited terms by a Clifford gate. Leaves those that fail the limits in `visits`,
 * and returns their number. */
ALWAYS_INLINE uint32_t move_visits(struct shape shape, struct cells cells, const struct turn *turn,
                                   uint32_t *visits, uint32_t count)
{
    const struct window_gate *gate = &turn->gate;
    const uint32_t turned = gate->sin < 0;
    size_t failed = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t index = visits[i];
        struct cell *cell = cell_at(shape, cells, index);
        uint64_t *row = cell_row(shape, cell);
        double coeff = cell->coeff;
        cell->coeff = negated_if(
            generator_multiply(shape.format, &gate->generator, row, row) ^ turned, coeff);
        visits[failed] = index;
        failed += 1U ^ ((unsigned)(fabs(coeff) > gate->min_coeff) &
                        (unsigned)term_is_within(shape.format, row, gate->max_weight));
    }
    return (uint32_t)failed;
}

/* A term that fails is kept if its partner passed. While no term is overweight, one that has just
 * become so cannot have such a partner. */
ALWAYS_INLINE void apply_clifford(struct shape shape, struct worker *worker,
                                  const struct pass *pass, const struct turn *turn,
                                  uint32_t visited, uint64_t *key)
{
    const struct cells cells = cells_of(worker);
    uint32_t *failures = worker->visits.data;
    uint32_t failed = move_visits(shape, cells, turn, failures, visited);
    uint32_t most = turn->gate.overweight ? ANY_WEIGHT : turn->gate.max_weight;
    uint32_t asking = 0;
    for (size_t i = 0; i < failed; i++) {
        struct cell *cell = cell_at(shape, cells, failures[i]);
        cell->state = CELL_DEAD;
        turn->passed[asking] = failures[i];
        asking += term_is_within(shape.format, cell_row(shape, cell), most);
    }
    find_chains(shape, cells, turn, asking, key);
    for (size_t i = 0; i < asking; i++) {
        struct cell_pair chain = turn->pairs[i];
        uint32_t rescued = find_partner(shape, cells, turn, chain, key) != 0;
        cell_at(shape, cells, chain.own)->state = CELL_DEAD + (chain.own & (0 - rescued));
    }
    unlist_dead(shape, worker, pass, failures, failed);
}

ALWAYS_INLINE bool apply_gate(struct shape shape, struct worker *worker, const struct pass *pass,
                              uint32_t index)
{
    uint32_t visited =
        cells_select(cells_of(worker), worker->listed_count, index, worker->visits.data);
    if (visited == 0)
        return true;
    worker->row_visits += visited;
    if (!mem_block_reserve(worker->account, &worker->passed, visited * sizeof(uint32_t)) ||
        !mem_block_reserve(worker->account, &worker->pairs,
                           2 * (size_t)visited * sizeof(struct cell_pair)))
        return false;
    struct turn turn = {pass->window, index, pass->window->gates[index], worker->passed.data,
                        worker->pairs.data};
    uint64_t copies[4][WINDOW_TABLE_WORDS];
    if (shape.narrow) {
        size_t bytes = shape.format.words * sizeof(uint64_t);
        turn.gate.generator.term = memcpy(copies[0], turn.gate.generator.term, bytes);
        turn.gate.generator.swaps = memcpy(copies[1], turn.gate.generator.swaps, bytes);
        turn.gate.key = memcpy(copies[2], turn.gate.key, bytes);
    }
    uint64_t *row = shape.narrow ? copies[3] : worker->row.data;
    if (!shape.keyed || turn.gate.kind != STEP_CLIFFORD)
        return apply_rotation(shape, worker, pass, &turn, visited, row);
    apply_clifford(shape, worker, pass, &turn, visited, row);
    return true;
}

#endif
