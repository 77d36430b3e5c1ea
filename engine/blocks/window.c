#include "engine/blocks/window.h"

enum {
    ROWS_OF_GATE = 5, /* term, swaps, key, and generator_against() of the term and of the key */
    TERMS_FOR_TABLES = 512,
    TERMS_FOR_MATRICES = 2048,
    LINE_BYTES = 64,
};

void window_init(struct gate_window *window)
{
    window->rows = window->tables = (struct mem_block){0};
    gate_set gates = {0};
    window->from[WINDOW_GATES] = gates;
    for (uint32_t i = WINDOW_GATES; i-- > 0;) {
        gates[i / 64] |= UINT64_C(1) << i % 64;
        window->from[i] = gates;
    }
}

void window_release(struct gate_window *window, struct mem_account *account)
{
    mem_blocks_release(account, &window->rows, &window->tables);
}

static void set_limits(struct window_gate *gate, uint32_t id, struct operator_share *share)
{
    const struct problem *problem = share->problem;
    const struct circuit_gate *source = &problem->gates[step_id_gate(id)];
    struct step_factors factors =
        step_factors_at(problem, id, problem->parameters, (struct angle_floor){0});
    gate->kind = step_kind_at(problem, id);
    bool whole = gate->kind == STEP_CLIFFORD || gate->kind == STEP_NEGATE;
    gate->cos = whole ? round(factors.cos) : gate->kind == STEP_TRANSFER ? 1 : factors.cos;
    gate->sin = whole ? round(factors.sin) : gate->kind == STEP_DAMP ? 0 : factors.sin;
    gate->signed_sines[0] = gate->sin;
    gate->signed_sines[1] = -gate->sin;
    gate->sines = gate->signed_sines;
    gate->min_coeff = source->exact ? NO_MIN_COEFF : problem->truncation.min_coeff;
    gate->max_weight = source->exact ? ANY_WEIGHT : (uint32_t)problem->truncation.max_weight;
    gate->overweight = share->overweight;
    share->overweight |= source->exact;
}

/* The window's Clifford gates so far. */
struct clifford_frame {
    struct row_format format;
    uint32_t count;
    const uint64_t *terms[WINDOW_GATES];
    const uint64_t *againsts[WINDOW_GATES];
};

/* Takes a term, with its generator_against(), back to the window's start. */
static void take_back(const struct clifford_frame *frame, uint64_t *term, uint64_t *against)
{
    for (uint32_t i = frame->count; i-- > 0;) {
        if (term_overlap(frame->format, frame->terms[i], against)) {
            term_xor(frame->format, term, frame->terms[i], term);
            term_xor(frame->format, against, frame->againsts[i], against);
        }
    }
}

/* Replaces `against` by that of the letter that selects the terms of a channel's step. */
static void select_by_letter(const struct clifford_frame *frame, const struct site_map *map,
                             uint32_t id, uint64_t *letter, uint64_t *against)
{
    const struct problem *problem = map->problem;
    unsigned bits = step_channel_letter(problem, id);
    uint32_t x_bit = 2 * channel_site(problem, &problem->gates[step_id_gate(id)]);
    memset(letter, 0, frame->format.words * sizeof *letter);
    memset(against, 0, frame->format.words * sizeof *against);
    for (uint32_t i = 0; i < 2; i++)
        if (bits >> i & 1U)
            bit_set(against, site_map_bit(map, x_bit + 1 - i));
    take_back(frame, letter, against);
}

static void set_rows(struct gate_window *window, const struct site_map *map, const uint32_t *ids)
{
    const struct row_format format = window->format;
    const size_t words = format.words;
    gate_set *syndromes = window->rows.data;
    uint64_t *rows = (uint64_t *)(syndromes + 64 * words);
    struct clifford_frame frame = {.format = format};
    memset(syndromes, 0, 64 * words * sizeof *syndromes);
    for (uint32_t i = 0; i < window->gate_count; i++, rows += ROWS_OF_GATE * words) {
        struct window_gate *gate = &window->gates[i];
        const struct circuit_gate *source = &map->problem->gates[step_id_gate(ids[i])];
        uint64_t *own_against = rows + 3 * words;
        uint64_t *against = rows + 4 * words;
        gate->generator = (struct generator){.term = rows, .swaps = rows + words};
        gate->key = rows + 2 * words;
        generator_set(&gate->generator, map, format, source->term);
        generator_against(map, format, source->term, own_against);
        memcpy(gate->key, rows, words * sizeof *rows);
        memcpy(against, own_against, words * sizeof *rows);
        take_back(&frame, gate->key, against);
        if (source->channel != CHANNEL_NONE)
            select_by_letter(&frame, map, ids[i], own_against, against);
        for (size_t word = 0; word < words; word++)
            for (uint64_t bits = against[word]; bits; bits &= bits - 1)
                bit_set((uint64_t *)&syndromes[64 * word + lowest_one(bits)], i);
        if (gate->kind == STEP_CLIFFORD) {
            frame.terms[frame.count] = rows;
            frame.againsts[frame.count++] = own_against;
        }
    }
    for (uint32_t i = 0; i < window->gate_count; i++)
        window_syndrome_by_bits(format, syndromes, window->gates[i].key,
                                &window->gates[i].syndrome);
    window->bit_syndromes = syndromes;
    window->keyed = frame.count > 0 || window->drop_small;
}

static void multiply_nibbles(struct gate_window *window)
{
    for (uint32_t i = 0; i < window->gate_count; i++) {
        double *products = window->nibble_cosines[i / NIBBLE_GATES];
        uint32_t bit = 1U << i % NIBBLE_GATES;
        products[0] = 1;
        for (uint32_t value = 0; value < bit; value++)
            products[value | bit] = products[value] * window->gates[i].cos;
    }
}

static void group_cosines(struct gate_window *window)
{
    window->group_count = 0;
    for (uint32_t i = 0; i < WINDOW_SCALE_GROUPS; i++) {
        window->groups[i].gates = (gate_set){0};
        window->groups[i].powers[0] = 1;
    }
    for (uint32_t i = 0; i < window->gate_count; i++) {
        struct scale_group *group = window->groups;
        const struct scale_group *end = group + window->group_count;
        while (group < end && group->cos != window->gates[i].cos)
            group++;
        if (group == end && ++window->group_count > WINDOW_SCALE_GROUPS)
            return;
        uint32_t count = ones(group->gates[0]) + ones(group->gates[1]);
        group->cos = window->gates[i].cos;
        group->powers[count + 1] = group->powers[count] * group->cos;
        group->gates[i / 64] |= UINT64_C(1) << i % 64;
    }
}

/* The margin covers the rounding of the product with the sine. */
double size_that_fails(double min_coeff, double sine)
{
    if (min_coeff < 0)
        return -1;
    return sine == 0 ? INFINITY : min_coeff / fabs(sine) * (1 - 1e-12);
}

static void choose_listing(struct gate_window *window, bool list_all)
{
    window->list_above = list_all || window->keyed ? -1 : INFINITY;
    for (uint32_t i = 0; i < window->gate_count; i++) {
        const struct window_gate *gate = &window->gates[i];
        if (gate->mixes)
            window->list_above =
                fmin(window->list_above, size_that_fails(gate->min_coeff, gate->sin));
    }
}

bool window_prepare(struct gate_window *window, const struct cut *cut, struct operator_share *share,
                    struct reach *reach, bool list_all, bool drop_small)
{
    uint32_t ids[WINDOW_GATES] = {0};
    window->gate_count = 0;
    window->drop_small = drop_small;
    for (uint32_t i = 0; i < cut->count; i++) {
        uint32_t id = cut->gates[i].id;
        enum gate_effect effect = reach_advance(reach, id, cut->gates[i].effect);
        if (effect == EFFECT_NONE)
            continue;
        ids[window->gate_count] = id;
        struct window_gate *gate = &window->gates[window->gate_count++];
        gate->mixes = effect == EFFECT_MIXES;
        set_limits(gate, id, share);
        if (gate->mixes && !operator_admit(share, share->problem->gates[step_id_gate(id)].term))
            return false;
    }
    window->format = share->format;
    size_t word_bytes =
        64 * sizeof(gate_set) + (size_t)window->gate_count * ROWS_OF_GATE * sizeof(uint64_t);
    if (!mem_block_reserve(&share->world->tracker.scratch, &window->rows,
                           share->format.words * word_bytes))
        return false;
    set_rows(window, &share->site_map, ids);
    group_cosines(window);
    if (!cosines_are_grouped(window))
        multiply_nibbles(window);
    choose_listing(window, list_all);
    return true;
}

/* Fills the 256 entries of one byte of a row, as far as its `bits` hold sites. */
static void fill_byte(struct gate_window *window, size_t byte, uint32_t bits, gate_set *syndromes,
                      uint32_t *tags)
{
    syndromes[0] = (gate_set){0};
    tags[0] = 0;
    for (uint32_t bit = 0; bit < bits; bit++) {
        const gate_set syndrome = window->bit_syndromes[8 * byte + bit];
        const uint32_t tag = window->bit_tags ? window->bit_tags[8 * byte + bit] : 0;
        for (uint32_t value = 0; value < 1U << bit; value++) {
            syndromes[value | 1U << bit] = syndromes[value] ^ syndrome;
            tags[value | 1U << bit] = tags[value] ^ tag;
        }
        if (syndrome[0] | syndrome[1])
            window->syndrome_bytes[byte / 8] = (uint8_t)(byte % 8 + 1);
        if (tag)
            window->tag_bytes[byte / 8] = (uint8_t)(byte % 8 + 1);
    }
}

/* Makes `image` what the map gives for this bit of a row. */
static void set_image(struct byte_matrices *map, size_t turns, size_t bit, uint64_t image)
{
    for (; image; image &= image - 1) {
        size_t out = lowest_one(image);
        size_t turn = (bit / 8 + 8 - out / 8) % turns;
        map->turns[bit / 64][turn][(bit / 8 + 8 - turn) % 8] |= UINT64_C(1)
                                                                << (8 * (7 - out % 8) + bit % 8);
    }
}

static void fill_matrices(struct gate_window *window, struct byte_matrices *maps)
{
    memset(maps, 0, (MAP_TAG + 1) * sizeof *maps);
    memset(window->map_words, 0, sizeof window->map_words);
    for (size_t bit = 0; bit < 64 * window->format.words; bit++) {
        const uint64_t images[] = {window->bit_syndromes[bit][0], window->bit_syndromes[bit][1],
                                   window->bit_tags ? window->bit_tags[bit] : 0};
        for (size_t map = 0; map <= MAP_TAG; map++) {
            set_image(&maps[map], map == MAP_TAG ? TAG_BYTES : 8, bit, images[map]);
            if (images[map])
                window->map_words[map] |= (uint8_t)(1U << bit / 64);
        }
    }
    window->matrices = maps;
}

bool window_set_tags(struct gate_window *window, const struct operator_share *share,
                     const uint32_t *bit_tags, uint64_t terms)
{
    size_t bytes = 8 * window->format.words;
    window->bit_tags = bit_tags;
    window->byte_syndromes = NULL;
    window->byte_tags = NULL;
    window->matrices = NULL;
    if (terms < TERMS_FOR_TABLES || window->format.words > WINDOW_TABLE_WORDS)
        return true;
    if (!mem_block_resize(&share->world->tracker.scratch, &window->tables,
                          WINDOW_TABLE_STRIDE * bytes * (sizeof(gate_set) + sizeof(uint32_t)) +
                              (MAP_TAG + 1) * sizeof(struct byte_matrices) + LINE_BYTES))
        return false;
    gate_set *syndromes = window->tables.data;
    uint32_t *tags = (uint32_t *)(syndromes + WINDOW_TABLE_STRIDE * bytes);
    memset(window->syndrome_bytes, 0, sizeof window->syndrome_bytes);
    memset(window->tag_bytes, 0, sizeof window->tag_bytes);
    for (size_t byte = 0; byte < bytes; byte++) {
        uint32_t first = (uint32_t)(byte / 16 * 64 + byte % 8 * 8);
        uint32_t places = share->site_map.count > first ? share->site_map.count - first : 0;
        fill_byte(window, byte, places < 8 ? places : 8, syndromes + WINDOW_TABLE_STRIDE * byte,
                  tags + WINDOW_TABLE_STRIDE * byte);
    }
    window->byte_syndromes = syndromes;
    window->byte_tags = tags;
    char *end = (char *)(tags + WINDOW_TABLE_STRIDE * bytes);
    if (terms >= TERMS_FOR_MATRICES)
        fill_matrices(window, (struct byte_matrices *)(end + -(uintptr_t)end % LINE_BYTES));
    return true;
}
