/* The passes over all cells of a bucket, before and after its gates, for eight cells at once. */
#ifndef EVENARM_ENGINE_BLOCKS_LANES_BUCKET_H
#define EVENARM_ENGINE_BLOCKS_LANES_BUCKET_H

#include "engine/blocks/lanes.h"

enum {
    LINK_GROUP = 8 * LANES /* cells that are hashed before they are linked */
};

/* Moves byte (k + turn) % 8 of word t to byte t of word k. */
ALWAYS_INLINE __m512i transpose_bytes(__m512i words, int turn)
{
    const int64_t each = 0x0101010101010101;
    const __m512i k =
        _mm512_set_epi64(7 * each, 6 * each, 5 * each, 4 * each, 3 * each, 2 * each, each, 0);
    __m512i byte = _mm512_add_epi8(k, _mm512_set1_epi8((char)turn)) & _mm512_set1_epi8(7);
    return _mm512_permutexvar_epi8(byte | _mm512_set1_epi64(0x3830282018100800), words);
}

/* Applies one of the window's maps. Rows of two words skip none, so that the maps can share their
 * transposed bytes. */
ALWAYS_INLINE lanes map_rows(struct cell_shape shape, const struct gate_window *window, size_t map,
                             struct lane_rows rows)
{
    const int turns = map == MAP_TAG ? TAG_BYTES : 8;
    __m512i sum = _mm512_setzero_si512();
#pragma GCC unroll 4
    for (size_t word = 0; word < shape.format.words; word++) {
        if (shape.format.words > 2 && !((unsigned)window->map_words[map] >> word & 1U))
            continue;
#pragma GCC unroll 8
        for (int turn = 0; turn < turns; turn++)
            sum ^= _mm512_gf2p8affine_epi64_epi8(
                transpose_bytes((__m512i)rows.words[word], turn),
                _mm512_loadu_si512(window->matrices[map].turns[word][turn]), 0);
    }
    return (lanes)transpose_bytes(sum, 0);
}

ALWAYS_INLINE struct lane_pair
lanes_syndromes(struct cell_shape shape, const struct gate_window *window, struct lane_rows keys)
{
    struct lane_pair gates = {map_rows(shape, window, 0, keys), {0}};
    if (window->gate_count > 64)
        gates.second = map_rows(shape, window, 1, keys);
    return gates;
}

/* As link_cells(). */
ALWAYS_INLINE uint32_t link_lanes(struct cell_shape shape, struct turn *turn, uint32_t count,
                                  uint64_t *row)
{
    const struct cells cells = cells_of(turn->worker);
    const double list_above = turn->pass->window->list_above;
    uint32_t large = 0;
    (void)row;
    for (uint32_t first = 1; first < count; first += LINK_GROUP) {
        uint32_t slots[LINK_GROUP];
        uint32_t length = count - first < LINK_GROUP ? count - first : LINK_GROUP;
        for (uint32_t i = 0; i < length; i += LANES) {
            const struct lane_items items = cells_from(shape, cells, first + i);
            __mmask8 marks = lanes_above((__m512d)load_pair(items, 0).first, list_above);
            store_indices(slots + i,
                          low_halves(lanes_hash(shape, load_keys(shape, items)) >> cells.shift));
            large += store_marked(cells.visits + large, marks & lanes_before(i, length),
                                  counting_from(first + i));
        }
#pragma GCC unroll 2
        for (uint32_t i = 0; i < length; i++) {
            uint32_t *slot = &cells.slots[slots[i]];
            cell_at(shape, cells, first + i)->next = *slot;
            *slot = first + i;
        }
    }
    return large;
}
NARROW_LOOP(link_lanes)

/* As list_syndromes(). */
ALWAYS_INLINE uint32_t list_syndrome_lanes(struct cell_shape shape, struct turn *turn,
                                           uint32_t count, uint64_t *row)
{
    const struct cells cells = cells_of(turn->worker);
    (void)row;
    store_indices(cells.listed + count, _mm256_setzero_si256());
    for (size_t i = 0; i < count; i += LANES) {
        struct lane_pair gates = lanes_syndromes(
            shape, turn->pass->window, load_keys(shape, cells_in(shape, cells, cells.listed + i)));
        store_pair((struct lane_items){(char *)(cells.syndromes + i), sizeof(gate_set), NULL},
                   gates.first, gates.second);
    }
    return count;
}
NARROW_LOOP(list_syndrome_lanes)

/* Does the work of scale_unlisted(), survey_cells() and route_cells() in one pass. */
ALWAYS_INLINE uint32_t settle_lanes(struct cell_shape shape, struct turn *turn, uint32_t count,
                                    uint64_t *row)
{
    const struct cells cells = cells_of(turn->worker);
    const struct window_pass *pass = turn->pass;
    const struct gate_window *window = pass->window;
    const bool scales = !shape.keyed && has_unlisted(turn);
    const __m512i sample_below = _mm512_set1_epi64((int64_t)pass->sample_below);
    struct chunk_cursor ahead = turn->worker->ahead;
    struct lane_rows present = {{{0}}};
    struct lane_rows hot = {{{0}}};
    (void)row;
    for (size_t first = 1; first < count; first += LANES) {
        const struct lane_items items = cells_from(shape, cells, first);
        const __mmask8 used = lanes_before(first, count);
        const struct lane_rows rows = load_rows(shape, items);
        const struct lane_pair head = load_pair(items, 0);
        __m512d coeffs = (__m512d)head.first;
        chunk_cursor_prefetch(&ahead, pass->pool);
        lanes tags = map_rows(shape, window, MAP_TAG, rows);
        if (scales)
            coeffs *=
                lanes_cosines(window, lanes_syndromes(shape, window, rows), head.second >> 32U);
        __mmask8 above = used & lanes_above(coeffs, pass->hot_above);
#pragma GCC unroll 4
        for (size_t i = 0; i < shape.format.words; i++) {
            present.words[i] |= lanes_kept(used, rows.words[i]);
            hot.words[i] |= lanes_kept(above, rows.words[i]);
        }
        __m512i mixed = _mm512_mul_epu32((__m512i)(tags ^ tags >> 32U), _mm512_set1_epi64(TAG_MIX));
        lanes buckets =
            (lanes)_mm512_mul_epu32(mixed, _mm512_set1_epi64(pass->next_buckets)) >> 32U;
        store_pair(items, (lanes)coeffs,
                   buckets | lanes_kept(above, (lanes){0} + (UINT64_C(1) << 32U)));
        uint32_t drawn =
            _mm512_mask_cmple_epu64_mask(used, (__m512i)lanes_hash(shape, rows), sample_below);
        for (; __builtin_expect(drawn != 0, 0); drawn &= drawn - 1)
            worker_offer_to_sample(
                turn->worker, shape.format.words,
                cell_row(shape, cell_at(shape, cells, first + lowest_one(drawn))));
    }
    uint64_t *seen = turn->worker->seen.data;
#pragma GCC unroll 4
    for (size_t i = 0; i < shape.format.words; i++) {
        seen[i] |= (uint64_t)_mm512_reduce_or_epi64((__m512i)present.words[i]);
        seen[shape.format.words + i] |= (uint64_t)_mm512_reduce_or_epi64((__m512i)hot.words[i]);
    }
    return count;
}
NARROW_LOOP(settle_lanes)

#endif
