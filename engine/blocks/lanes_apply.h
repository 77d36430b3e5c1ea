/* A gate, applied to eight cells at once. In a rotation, all new coefficients are worked out before
 * any is stored, so that a pair whose terms both passed gives the same values twice. */
#ifndef EVENARM_ENGINE_BLOCKS_LANES_APPLY_H
#define EVENARM_ENGINE_BLOCKS_LANES_APPLY_H

#include "engine/blocks/apply.h"
#include "engine/blocks/lanes.h"

/* For each cell in `passed`. The arrays lie in the worker's `pairs`, after room for the pairs. */
struct outcomes {
    double *own_coeffs;
    double *partner_coeffs;
    uint32_t *partners; /* at first a slot, then the start of its chain, and then a cell */
    uint32_t *partner_states;
};

enum {
    OUTCOME_BYTES = sizeof(struct cell_pair) + 2 * sizeof(double) + 2 * sizeof(uint32_t)
};

ALWAYS_INLINE struct outcomes outcomes_of(const struct turn *turn)
{
    size_t room = (size_t)turn->visited + LANES;
    double *coeffs = (double *)((struct cell_pair *)turn->worker->pairs.data + room);
    uint32_t *partners = (uint32_t *)(coeffs + 2 * room);
    return (struct outcomes){coeffs, coeffs + room, partners, partners + room};
}

/* As term_weight(). */
ALWAYS_INLINE lanes lanes_weight(struct cell_shape shape, struct lane_rows rows)
{
    lanes weight = {0};
#pragma GCC unroll 2
    for (size_t i = 0; i < shape.format.words; i += 2)
        weight += shape.format.basis == BASIS_PAULI
                      ? lanes_ones(rows.words[i] | rows.words[i + 1])
                      : lanes_ones(rows.words[i]) + lanes_ones(rows.words[i + 1]);
    return weight;
}

/* As term_is_within(). */
ALWAYS_INLINE __mmask8 lanes_within(struct cell_shape shape, struct lane_rows rows,
                                    uint32_t max_weight)
{
    lanes off = rows.words[0] | rows.words[2];
    if (shape.format.basis != BASIS_PAULI)
        off = (rows.words[0] ^ rows.words[1]) | (rows.words[2] ^ rows.words[3]);
    return lanes_below(lanes_weight(shape, rows), (uint64_t)max_weight + 1) | lanes_below(off, 1);
}

/* As term_phase(). */
ALWAYS_INLINE lanes lanes_phase(struct cell_shape shape, struct lane_rows rows)
{
    if (shape.format.basis == BASIS_MAJORANA) {
        lanes weight = lanes_weight(shape, rows);
        return weight * (weight - 1) / 2;
    }
    lanes count = lanes_ones(rows.words[0] & rows.words[1]);
    return shape.format.words > 2 ? count + lanes_ones(rows.words[2] & rows.words[3]) : count;
}

/* As signed_sine(). */
ALWAYS_INLINE __m512d lanes_sines(struct cell_shape shape, const struct window_gate *gate,
                                  struct lane_rows rows)
{
    lanes shared = {0};
#pragma GCC unroll 4
    for (size_t i = 0; i < shape.format.words; i++)
        shared ^= rows.words[i] & gate->generator.swaps[i];
    lanes phase = gate->generator.phase + lanes_phase(shape, rows) + 2 * lanes_ones(shared) -
                  lanes_phase(shape, lanes_xor(shape, rows, gate->generator.term));
    return (__m512d)((lanes)_mm512_set1_pd(gate->sin) ^ phase >> 1U << 63U);
}

/* Moves the visited terms that pass both limits to `passed`, with the slots of their partners, and
 * returns their number. The others stay in `visits`. */
ALWAYS_INLINE uint32_t sort_visits(struct cell_shape shape, struct turn *turn, uint32_t count,
                                   uint64_t *row)
{
    const struct cells cells = cells_of(turn->worker);
    const struct window_gate *gate = turn->gate;
    const __m512d min_coeff = _mm512_set1_pd(gate->min_coeff);
    uint32_t *slots = outcomes_of(turn).partners;
    uint32_t large = 0;
    uint32_t passed = 0;
    (void)row;
    store_indices(cells.visits + count, _mm256_setzero_si256());
    for (size_t i = 0; i < count; i += LANES) {
        const struct lane_items own = cells_in(shape, cells, cells.visits + i);
        __m256i indices = load_indices(cells.visits + i);
        __m512d given = _mm512_abs_pd((__m512d)load_pair(own, 0).first * gate->sin);
        __mmask8 marks =
            _mm512_mask_cmp_pd_mask(lanes_before(i, count), given, min_coeff, _CMP_GT_OQ);
        lanes hash = lanes_hash(shape, lanes_xor(shape, load_keys(shape, own), gate->key));
        large += ones(marks);
        if (gate->max_weight != ANY_WEIGHT)
            marks &=
                lanes_within(shape, lanes_xor(shape, load_rows(shape, own), gate->generator.term),
                             gate->max_weight);
        store_marked(cells.visits + i - passed, (__mmask8)~marks, indices);
        store_marked(slots + passed, marks, low_halves(hash >> cells.shift));
        passed += store_marked(cells.passed + passed, marks, indices);
    }
    for (size_t i = 0; i < passed; i++) {
        slots[i] = cells.slots[slots[i]];
        __builtin_prefetch(cell_at(shape, cells, slots[i]));
    }
    store_indices(slots + passed, _mm256_setzero_si256());
    store_indices(cells.passed + passed, _mm256_setzero_si256());
    turn->worker->counts.offered += passed;
    turn->worker->counts.too_heavy += large - passed;
    return passed;
}
NARROW_LOOP(sort_visits)

/* As cells_find(). Replaces the chains by the cells, and returns the first two words of those. */
ALWAYS_INLINE struct lane_pair lanes_find(struct cell_shape shape, struct cells cells,
                                          uint32_t *chains, struct lane_rows keys, __m256i *found)
{
    *found = load_indices(chains);
    for (;;) {
        struct lane_pair head = load_pair(cells_in(shape, cells, chains), 0);
        struct lane_rows others = load_keys(shape, cells_in(shape, cells, chains));
        lanes differ = {0};
#pragma GCC unroll 4
        for (size_t i = 0; i < shape.format.words; i++)
            differ |= others.words[i] ^ keys.words[i];
        __mmask8 wrong = _mm512_test_epi64_mask((__m512i)differ, (__m512i)differ);
        if (shape.keyed)
            wrong |= lanes_below(head.second >> 32U ^ CELL_DEAD, 1);
        wrong = _mm256_mask_test_epi32_mask(wrong, *found, *found);
        if (!wrong)
            return head;
        *found = _mm512_mask_cvtepi64_epi32(*found, wrong, (__m512i)head.second);
        store_indices(chains, *found);
    }
}

/* The cosines that the partners of these listed cells lack before the current gate. */
ALWAYS_INLINE __m512d missed_cosines(const struct turn *turn, struct cells cells, lanes places,
                                     lanes partner_states)
{
    const struct gate_window *window = turn->pass->window;
    const gate_set *later = &window->from[turn->index];
    uint32_t indices[LANES];
    store_indices(indices, low_halves(places));
    struct lane_pair gates =
        load_pair((struct lane_items){(char *)cells.syndromes, sizeof(gate_set), indices}, 0);
    gates.first = (gates.first ^ turn->gate->syndrome[0]) & ~(*later)[0];
    gates.second = (gates.second ^ turn->gate->syndrome[1]) & ~(*later)[1];
    return lanes_cosines(window, gates, partner_states);
}

/* Works out the outcomes, and gives the absent partners the next indices. Their terms follow the
 * failed ones in `visits`. Puts the partners to list in `pairs`, and returns their number. */
ALWAYS_INLINE uint32_t find_outcomes(struct cell_shape shape, struct turn *turn, uint32_t count,
                                     uint64_t *row)
{
    const struct cells cells = cells_of(turn->worker);
    const struct outcomes outcomes = outcomes_of(turn);
    const struct window_gate *gate = turn->gate;
    const __m256i next = _mm256_set1_epi32((int)turn->index + 1);
    uint32_t *alone = cells.visits + turn->visited - count;
    uint32_t made = 0;
    uint32_t large = 0;
    (void)row;
    for (size_t i = 0; i < count; i += LANES) {
        const struct lane_items own = cells_in(shape, cells, cells.passed + i);
        const __mmask8 used = lanes_before(i, count);
        const __m256i indices = load_indices(cells.passed + i);
        struct lane_pair head = load_pair(own, 0);
        struct lane_rows keys = lanes_xor(shape, load_keys(shape, own), gate->key);
        __m512d sine = lanes_sines(shape, gate, load_rows(shape, own));
        __m256i partners;
        struct lane_pair other = lanes_find(shape, cells, outcomes.partners + i, keys, &partners);
        lanes states = other.second >> 32U;
        __m512d first = (__m512d)head.first;
        __m512d second = (__m512d)other.first;
        if (!shape.keyed)
            second *= missed_cosines(turn, cells,
                                     lanes_kept(used, (head.second >> 32U) - CELL_LISTED), states);
        __m512d coeff = second * gate->cos + first * sine;
        _mm512_storeu_pd(outcomes.own_coeffs + i, first * gate->cos - second * sine);
        _mm512_storeu_pd(outcomes.partner_coeffs + i, coeff);
        __mmask8 unlisted = used & lanes_below(states, CELL_LISTED);
        __mmask8 absent = _mm256_mask_testn_epi32_mask(used, partners, partners);
        partners = _mm256_mask_expand_epi32(partners, absent,
                                            counting_from(turn->worker->cell_count + made));
        store_indices(outcomes.partners + i, partners);
        store_indices(outcomes.partner_states + i,
                      _mm256_mask_mov_epi32(low_halves(states), unlisted, next));
        made += store_marked(alone + made, absent, indices);
        __mmask8 rising = unlisted & lanes_above(coeff, turn->pass->window->list_above);
        __m512i pairs =
            _mm512_cvtepu32_epi64(indices) | _mm512_slli_epi64(_mm512_cvtepu32_epi64(partners), 32);
        _mm512_storeu_si512(cells.pairs + large, _mm512_mask_compress_epi64(pairs, rising, pairs));
        large += ones(rising);
    }
    turn->found.absent = made;
    return large;
}
NARROW_LOOP(find_outcomes)

ALWAYS_INLINE uint32_t store_outcomes(struct cell_shape shape, struct turn *turn, uint32_t count,
                                      uint64_t *row)
{
    const struct cells cells = cells_of(turn->worker);
    const struct outcomes outcomes = outcomes_of(turn);
    const struct window_gate *gate = turn->gate;
    const double cosine = gate->cos;
    const size_t failed = turn->visited - count;
    uint32_t index = turn->worker->cell_count;
    (void)row;
    for (size_t i = 0; i < failed; i++)
        cell_at(shape, cells, cells.visits[i])->coeff *= cosine;
    for (size_t i = failed, end = failed + turn->found.absent; i < end; i++, index++) {
        struct cell *own = cell_at(shape, cells, cells.visits[i]);
        struct cell *partner = cell_at(shape, cells, index);
        if (shape.keyed)
            term_xor(shape.format, cell_row(shape, own), gate->generator.term,
                     cell_row(shape, partner));
        term_xor(shape.format, own->key, gate->key, partner->key);
        cells_link(shape, cells, index);
    }
    turn->worker->cell_count = index;
    for (size_t i = 0; i < count; i++) {
        struct cell *partner = cell_at(shape, cells, outcomes.partners[i]);
        cell_at(shape, cells, cells.passed[i])->coeff = outcomes.own_coeffs[i];
        partner->coeff = outcomes.partner_coeffs[i];
        partner->state = outcomes.partner_states[i];
    }
    return count;
}
NARROW_LOOP(store_outcomes)

/* As move_visits(). Unused lanes change the row of cell 0, which nothing reads. */
ALWAYS_INLINE uint32_t move_lanes(struct cell_shape shape, struct turn *turn, uint32_t count,
                                  uint64_t *row)
{
    const struct cells cells = cells_of(turn->worker);
    const struct window_gate *gate = turn->gate;
    const __m512d min_coeff = _mm512_set1_pd(gate->min_coeff);
    uint32_t failed = 0;
    (void)row;
    store_indices(cells.visits + count, _mm256_setzero_si256());
    for (size_t i = 0; shape.keyed && i < count; i += LANES) {
        uint32_t indices[LANES];
        memcpy(indices, cells.visits + i, sizeof indices);
        struct lane_items own = cells_in(shape, cells, indices);
        struct lane_pair head = load_pair(own, 0);
        struct lane_rows rows = load_rows(shape, own);
        __m512d coeffs = (__m512d)head.first;
        store_pair(own, (lanes)(coeffs * lanes_sines(shape, gate, rows)), head.second);
        rows = lanes_xor(shape, rows, gate->generator.term);
        own.data += sizeof(struct cell) + shape.format.words * sizeof(uint64_t);
#pragma GCC unroll 2
        for (size_t word = 0; word < shape.format.words; word += 2, own.data += sizeof(__m128i))
            store_pair(own, rows.words[word], rows.words[word + 1]);
        __mmask8 kept = _mm512_mask_cmp_pd_mask(lanes_within(shape, rows, gate->max_weight),
                                                _mm512_abs_pd(coeffs), min_coeff, _CMP_GT_OQ);
        failed += store_marked(cells.visits + failed, (__mmask8)(lanes_before(i, count) & ~kept),
                               load_indices(cells.visits + i));
    }
    return failed;
}
NARROW_LOOP(move_lanes)

static inline bool rotates_in_lanes(const struct turn *turn)
{
    const struct gate_window *window = turn->pass->window;
    return turn->shape.narrow && turn->gate->kind == STEP_ROTATE && turn->gate->mixes &&
           !window->drop_small && !turn->pass->track_dropped;
}

static inline bool rotate_in_lanes(struct turn *turn)
{
    struct worker *worker = turn->worker;
    size_t room = (size_t)turn->visited + LANES;
    if (!mem_block_reserve(worker->account, &worker->passed, room * sizeof(uint32_t)) ||
        !mem_block_reserve(worker->account, &worker->pairs, room * OUTCOME_BYTES))
        return false;
    uint32_t passed = sort_visits_loop(turn, turn->visited);
    uint32_t large = find_outcomes_loop(turn, passed);
    if (!make_room(turn, large))
        return false;
    store_outcomes_loop(turn, passed);
    worker->listed_count = list_partners_loop(turn, large);
    return true;
}

#endif
