/* One gate, applied to the cells of a bucket. Each loop does one thing, and sorts its items into
 * lists for the next loops instead of branching on them. */
#ifndef EVENARM_ENGINE_BLOCKS_APPLY_H
#define EVENARM_ENGINE_BLOCKS_APPLY_H

#include "engine/blocks/cells.h"

static inline void count_dropped(struct worker *worker, double lost)
{
    exact_sum_add(&worker->sums[SUM_DROPPED_SQUARES], lost * lost);
    exact_sum_add(&worker->sums[SUM_DROPPED_MAGNITUDES], fabs(lost));
}

/* Multiplies the visited terms by the cosine, and puts those that pass min_coeff in `passed`. */
ALWAYS_INLINE uint32_t scale_visits(struct cell_shape shape, struct turn *turn, uint32_t count,
                                    uint64_t *row)
{
    const struct cells cells = cells_of(turn->worker);
    const struct window_gate gate = *turn->gate;
    const double min_coeff = gate.mixes ? gate.min_coeff : INFINITY;
    size_t passed = 0;
    (void)row;
    for (size_t i = 0; i < count; i++) {
        uint32_t index = cells.visits[i];
        struct cell *cell = cell_at(shape, cells, index);
        double coeff = cell->coeff;
        cells.before[cell_place(cell)] = coeff;
        cell->coeff = coeff * gate.cos;
        cells.passed[passed] = index;
        passed += fabs(gate.sin * coeff) > min_coeff;
    }
    return (uint32_t)passed;
}
LOOP(scale_visits)

/* Keeps in `passed` the terms whose partners are within max_weight. */
ALWAYS_INLINE uint32_t keep_light(struct cell_shape shape, struct turn *turn, uint32_t count,
                                  uint64_t *row)
{
    const struct cells cells = cells_of(turn->worker);
    const struct window_gate gate = *turn->gate;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t index = cells.passed[i];
        term_xor(shape.format, cell_row(shape, cell_at(shape, cells, index)), gate.generator.term,
                 row);
        cells.passed[kept] = index;
        kept += term_is_within(shape.format, row, gate.max_weight);
    }
    return (uint32_t)kept;
}
LOOP_BY_BASIS(keep_light)

/* Pairs each cell in `passed` with the first cell of its partner's chain. */
ALWAYS_INLINE uint32_t find_chains(struct cell_shape shape, struct turn *turn, uint32_t count,
                                   uint64_t *row)
{
    const struct cells cells = cells_of(turn->worker);
    const uint64_t *flip = turn->gate->key;
    for (size_t i = 0; i < count; i++) {
        uint32_t index = cells.passed[i];
        term_xor(shape.format, cell_at(shape, cells, index)->key, flip, row);
        cells.pairs[i] = (struct cell_pair){index, *cells_slot(shape, cells, row)};
    }
    return count;
}
LOOP(find_chains)

/* Follows the chains in `pairs` to the partners, or to cell 0. */
ALWAYS_INLINE uint32_t find_partners(struct cell_shape shape, struct turn *turn, uint32_t count,
                                     uint64_t *row)
{
    const struct cells cells = cells_of(turn->worker);
    const uint64_t *flip = turn->gate->key;
    for (size_t i = 0; i < count; i++) {
        term_xor(shape.format, cell_at(shape, cells, cells.pairs[i].own)->key, flip, row);
        cells.pairs[i].partner = cells_find(shape, cells, cells.pairs[i].partner, row);
    }
    return count;
}
LOOP(find_partners)

/* Moves the pairs with a listed partner to the start of `pairs`, those with an unlisted one to
 * `pairs + count`, and the terms without a partner to `passed`. */
ALWAYS_INLINE uint32_t sort_partners(struct cell_shape shape, struct turn *turn, uint32_t count,
                                     uint64_t *row)
{
    const struct cells cells = cells_of(turn->worker);
    struct cell_pair *later = cells.pairs + count;
    size_t listed = 0;
    size_t unlisted = 0;
    (void)row;
    for (size_t i = 0; i < count; i++) {
        /* Copied as one word, or the compiler may reload two halves that it has just stored. */
        uint64_t whole = 0;
        memcpy(&whole, &cells.pairs[i], sizeof whole);
        struct cell_pair pair = cells.pairs[i];
        uint32_t state = cell_at(shape, cells, pair.partner)->state;
        memcpy(&cells.pairs[listed], &whole, sizeof whole);
        memcpy(&later[unlisted], &whole, sizeof whole);
        cells.passed[i - listed - unlisted] = pair.own;
        listed += state / CELL_LISTED;
        unlisted += state < CELL_DEAD;
    }
    turn->found = (struct partners){(uint32_t)listed, (uint32_t)unlisted,
                                    count - (uint32_t)(listed + unlisted)};
    return count;
}
LOOP(sort_partners)

/* The gate's sine, with the sign that it has in the partner of `own`. Writes that partner's row. */
ALWAYS_INLINE double signed_sine(struct cell_shape shape, const struct window_gate *gate,
                                 struct cell *own, uint64_t *row)
{
    return gate
        ->sines[generator_multiply(shape.format, &gate->generator, cell_row(shape, own), row)];
}

/* If both terms of a pair passed, the pair comes twice, and gives the same values both times. */
ALWAYS_INLINE uint32_t rotate_listed(struct cell_shape shape, struct turn *turn, uint32_t count,
                                     uint64_t *row)
{
    const struct cells cells = cells_of(turn->worker);
    const struct window_gate gate = *turn->gate;
    for (size_t i = 0; i < count; i++) {
        struct cell *own = cell_at(shape, cells, cells.pairs[i].own);
        struct cell *partner = cell_at(shape, cells, cells.pairs[i].partner);
        double sine = signed_sine(shape, &gate, own, row);
        double first = cells.before[cell_place(own)];
        double second = cells.before[cell_place(partner)];
        own->coeff = first * gate.cos - second * sine;
        partner->coeff = second * gate.cos + first * sine;
    }
    return count;
}
LOOP_BY_BASIS(rotate_listed)

/* Gives the unlisted partners the cosines that they lack. `count` is where their pairs start. */
ALWAYS_INLINE uint32_t catch_up(struct cell_shape shape, struct turn *turn, uint32_t count,
                                uint64_t *row)
{
    const struct cells cells = cells_of(turn->worker);
    const struct gate_window *window = turn->pass->window;
    const gate_set earlier = ~window->from[turn->index];
    const gate_set flip = turn->gate->syndrome;
    (void)row;
    for (size_t i = count, end = count + turn->found.unlisted; i < end; i++) {
        struct cell *partner = cell_at(shape, cells, cells.pairs[i].partner);
        gate_set syndrome =
            cells.syndromes[cell_place(cell_at(shape, cells, cells.pairs[i].own))] ^ flip;
        partner->coeff *= cosines_of(window, syndrome & earlier & window->from[partner->state]);
    }
    return count;
}
LOOP(catch_up)

/* Moves the pairs whose partner has become large to the start of `pairs`, and returns their number.
 */
ALWAYS_INLINE uint32_t rotate_unlisted(struct cell_shape shape, struct turn *turn, uint32_t count,
                                       uint64_t *row)
{
    const struct cells cells = cells_of(turn->worker);
    const struct window_gate gate = *turn->gate;
    const double list_above = turn->pass->window->list_above;
    const uint32_t next = turn->index + 1;
    size_t large = 0;
    for (size_t i = count, end = count + turn->found.unlisted; i < end; i++) {
        struct cell_pair pair = cells.pairs[i];
        struct cell *own = cell_at(shape, cells, pair.own);
        struct cell *partner = cell_at(shape, cells, pair.partner);
        double sine = signed_sine(shape, &gate, own, row);
        double first = cells.before[cell_place(own)];
        double second = partner->coeff;
        double coeff = second * gate.cos + first * sine;
        if (gate.kind != STEP_TRANSFER)
            own->coeff -= second * sine;
        partner->coeff = coeff;
        partner->state = next;
        cells.pairs[large] = pair;
        large += is_above(coeff, list_above);
    }
    return (uint32_t)large;
}
LOOP_BY_BASIS(rotate_unlisted)

/* Makes the absent partners. Like rotate_unlisted(), it adds to the `count` large pairs. */
ALWAYS_INLINE uint32_t add_partners(struct cell_shape shape, struct turn *turn, uint32_t count,
                                    uint64_t *row)
{
    const struct cells cells = cells_of(turn->worker);
    const struct window_gate gate = *turn->gate;
    const double list_above = turn->pass->window->list_above;
    const uint32_t next = turn->index + 1;
    uint32_t index = turn->worker->cell_count;
    size_t large = count;
    (void)row;
    for (size_t i = 0, end = turn->found.absent; i < end; i++, index++) {
        struct cell *own = cell_at(shape, cells, cells.passed[i]);
        struct cell *partner = cell_at(shape, cells, index);
        double coeff = cells.before[cell_place(own)] *
                       signed_sine(shape, &gate, own, cell_row(shape, partner));
        if (shape.keyed)
            term_xor(shape.format, own->key, gate.key, partner->key);
        cells_link(shape, cells, index);
        partner->coeff = coeff;
        partner->state = next;
        cells.pairs[large] = (struct cell_pair){cells.passed[i], index};
        large += is_above(coeff, list_above);
    }
    turn->worker->cell_count = index;
    return (uint32_t)large;
}
LOOP_BY_BASIS(add_partners)

ALWAYS_INLINE uint32_t list_partners(struct cell_shape shape, struct turn *turn, uint32_t count,
                                     uint64_t *row)
{
    const struct cells cells = cells_of(turn->worker);
    const gate_set flip = turn->gate->syndrome;
    const uint32_t gate = turn->index;
    uint32_t place = turn->worker->listed_count;
    (void)row;
    for (size_t i = 0; i < count; i++, place++) {
        struct cell_pair pair = cells.pairs[i];
        cells.syndromes[place] =
            cells.syndromes[cell_place(cell_at(shape, cells, pair.own))] ^ flip;
        cells.plane[place] = plane_of(&cells.syndromes[place], gate);
        cells.listed[place] = pair.partner;
        cell_at(shape, cells, pair.partner)->state = CELL_LISTED + place;
    }
    return place;
}
LOOP(list_partners)

/* Makes room for the absent partners, and for this many more listed terms. */
static inline bool make_room(const struct turn *turn, uint32_t listed)
{
    struct worker *worker = turn->worker;
    size_t count = (size_t)worker->cell_count + turn->found.absent;
    if (!worker_reserve_cells(worker, count, cell_bytes(turn->shape)) ||
        !worker_reserve_listed(worker, (size_t)worker->listed_count + listed))
        return false;
    if (!worker_slots_are_full(worker, count))
        return true;
    if (!worker_clear_slots(worker, 2 * count))
        return false;
    const struct cells cells = cells_of(worker);
    for (uint32_t index = 1; index < worker->cell_count; index++)
        cells_link(turn->shape, cells, index);
    return true;
}

/* A transfer visits the terms with Z or Y on its site, and only those with Z give. */
static inline uint32_t keep_givers(const struct turn *turn, uint32_t count)
{
    const struct cells cells = cells_of(turn->worker);
    uint32_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t *row = cell_row(turn->shape, cell_at(turn->shape, cells, cells.visits[i]));
        cells.visits[kept] = cells.visits[i];
        kept += !term_overlap(turn->shape.format, row, turn->gate->generator.swaps);
    }
    return kept;
}

static inline void transfer_to_listed(const struct turn *turn)
{
    const struct cells cells = cells_of(turn->worker);
    for (size_t i = 0; i < turn->found.listed; i++)
        cell_at(turn->shape, cells, cells.pairs[i].partner)->coeff +=
            cell_at(turn->shape, cells, cells.pairs[i].own)->coeff * turn->gate->sin;
}

/* Every term is listed here. The visited ones that are in no pair lose their sine part.
 * clear_paired() has set `before` to 0 for the pairs that were there. */
static inline void count_unpaired(const struct turn *turn, uint32_t visited)
{
    const struct cell_shape shape = turn->shape;
    const struct cells cells = cells_of(turn->worker);
    for (size_t i = 0; i < turn->found.absent; i++)
        cells.before[cell_place(cell_at(shape, cells, cells.passed[i]))] = 0;
    for (size_t i = 0; i < visited; i++)
        count_dropped(turn->worker,
                      turn->gate->sin *
                          cells.before[cell_place(cell_at(shape, cells, cells.visits[i]))]);
}

static inline void clear_paired(const struct turn *turn)
{
    const struct cells cells = cells_of(turn->worker);
    for (size_t i = 0; i < turn->found.listed; i++) {
        cells.before[cell_place(cell_at(turn->shape, cells, cells.pairs[i].own))] = 0;
        cells.before[cell_place(cell_at(turn->shape, cells, cells.pairs[i].partner))] = 0;
    }
}

/* Takes the dead cells in `visits` out of every later gate. In a keyed window every cell is listed,
 * at the place before its index. */
ALWAYS_INLINE uint32_t unlist_dead(struct cell_shape shape, struct turn *turn, uint32_t count,
                                   uint64_t *row)
{
    const struct cells cells = cells_of(turn->worker);
    const bool track_dropped = turn->pass->track_dropped;
    (void)row;
    for (size_t i = 0; i < count; i++) {
        uint32_t index = cells.visits[i];
        const struct cell *cell = cell_at(shape, cells, index);
        uint64_t alive = 0 - (uint64_t)(cell->state != CELL_DEAD);
        cells.syndromes[index - 1] &= alive;
        cells.plane[index - 1] &= (uint32_t)alive;
        if (track_dropped && !alive)
            count_dropped(turn->worker, cell->coeff);
    }
    return count;
}
LOOP(unlist_dead)

/* Removes those of the cells in `visits` whose size is at most `limit`. */
static inline void drop_small(struct turn *turn, uint32_t count, double limit)
{
    const struct cell_shape shape = turn->shape;
    const struct cells cells = cells_of(turn->worker);
    uint32_t small = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t index = cells.visits[i];
        cells.visits[small] = index;
        small += fabs(cell_at(shape, cells, index)->coeff) <= limit;
    }
    for (size_t i = 0; i < small; i++)
        cell_at(shape, cells, cells.visits[i])->state = CELL_DEAD;
    unlist_dead_loop(turn, small);
}

static inline bool reserve_pairs(struct worker *worker, size_t count)
{
    return mem_block_reserve(worker->account, &worker->passed, count * sizeof(uint32_t)) &&
           mem_block_reserve(worker->account, &worker->pairs, 2 * count * sizeof(struct cell_pair));
}

static inline bool apply_rotation(struct turn *turn)
{
    const struct window_gate *gate = turn->gate;
    uint32_t visited = turn->visited;
    if (!reserve_pairs(turn->worker, visited))
        return false;
    if (gate->kind == STEP_TRANSFER)
        visited = keep_givers(turn, visited);
    uint32_t passed = scale_visits_loop(turn, visited);
    uint32_t count = gate->max_weight == ANY_WEIGHT ? passed : keep_light_loop(turn, passed);
    turn->worker->counts.offered += count;
    turn->worker->counts.too_heavy += passed - count;
    find_chains_loop(turn, count);
    find_partners_loop(turn, count);
    sort_partners_loop(turn, count);
    if (gate->kind == STEP_TRANSFER)
        transfer_to_listed(turn);
    else
        rotate_listed_loop(turn, turn->found.listed);
    if (turn->pass->track_dropped)
        clear_paired(turn);
    if (turn->found.listed < count) {
        if (!make_room(turn, count - turn->found.listed))
            return false;
        catch_up_loop(turn, count);
        uint32_t large = add_partners_loop(turn, rotate_unlisted_loop(turn, count));
        turn->worker->listed_count = list_partners_loop(turn, large);
    }
    if (turn->pass->track_dropped)
        count_unpaired(turn, visited);
    if (turn->pass->window->drop_small && step_scales(gate->kind))
        drop_small(turn, visited, gate->min_coeff);
    return true;
}

/* Multiplies the visited terms by a Clifford gate. Leaves those that fail the limits in `visits`,
 * and returns their number. */
ALWAYS_INLINE uint32_t move_visits(struct cell_shape shape, struct turn *turn, uint32_t count,
                                   uint64_t *row)
{
    const struct cells cells = cells_of(turn->worker);
    const struct window_gate gate = *turn->gate;
    size_t failed = 0;
    for (size_t i = 0; shape.keyed && i < count; i++) {
        uint32_t index = cells.visits[i];
        struct cell *cell = cell_at(shape, cells, index);
        double coeff = cell->coeff;
        row = cell_row(shape, cell);
        cell->coeff = coeff * signed_sine(shape, &gate, cell, row);
        cells.visits[failed] = index;
        failed += 1U ^ ((unsigned)(fabs(coeff) > gate.min_coeff) &
                        (unsigned)term_is_within(shape.format, row, gate.max_weight));
    }
    return (uint32_t)failed;
}
LOOP_BY_BASIS(move_visits)

/* Marks the failed terms dead, and puts those in `passed` that a partner may rescue. While no term
 * is overweight, one that has just become so cannot have a partner that passed. */
ALWAYS_INLINE uint32_t mark_failed(struct cell_shape shape, struct turn *turn, uint32_t count,
                                   uint64_t *row)
{
    const struct cells cells = cells_of(turn->worker);
    const uint32_t most = turn->gate->overweight ? ANY_WEIGHT : turn->gate->max_weight;
    size_t asking = 0;
    (void)row;
    for (size_t i = 0; shape.keyed && i < count; i++) {
        struct cell *cell = cell_at(shape, cells, cells.visits[i]);
        cell->state = CELL_DEAD;
        cells.passed[asking] = cells.visits[i];
        asking += term_is_within(shape.format, cell_row(shape, cell), most);
    }
    return (uint32_t)asking;
}
LOOP_BY_BASIS(mark_failed)

/* A term that fails is kept if its partner passed, which is if its partner is alive. */
static inline bool remove_failed(struct turn *turn, uint32_t failed)
{
    if (!reserve_pairs(turn->worker, failed))
        return false;
    const struct cell_shape shape = turn->shape;
    const struct cells cells = cells_of(turn->worker);
    uint32_t asking = mark_failed_loop(turn, failed);
    turn->worker->counts.offered += asking;
    turn->worker->counts.too_heavy += failed - asking;
    find_chains_loop(turn, asking);
    find_partners_loop(turn, asking);
    for (size_t i = 0; i < asking; i++) {
        struct cell_pair pair = cells.pairs[i];
        cell_at(shape, cells, pair.own)->state = CELL_DEAD + pair.own * (pair.partner != 0);
    }
    unlist_dead_loop(turn, failed);
    return true;
}

#endif
