#include "engine/blocks/reach.h"

/* Covers the rounding errors of a propagation. */
#define NORM_MARGIN 1.001

/* Smaller coefficients may vanish from a sum of squares. */
#define LEAST_NORM 1e-140

bool reach_init(struct reach *reach, const struct operator_share *share)
{
    *reach = (struct reach){.problem = share->problem};
    return mem_block_zeroed(&share->world->tracker.scratch, &reach->bits,
                            2 * sizeof(struct reach_bit) * share->problem->sites);
}

void reach_assume_all(struct reach *reach, const struct operator_share *share, double squares)
{
    struct reach_bit *bits = reach->bits.data;
    reach->norm = fmax(sqrt(squares), LEAST_NORM);
    for (uint32_t i = 0; i < 2 * share->site_map.count; i++)
        bits[2U * share->site_map.sites[i / 2] + i % 2] =
            (struct reach_bit){reach->norm, true, true};
}

void reach_measure(struct reach *reach, const struct operator_share *share, const uint64_t *present,
                   const uint64_t *hot)
{
    const struct site_map *map = &share->site_map;
    struct reach_bit *bits = reach->bits.data;
    reach->all_hot = false;
    for (uint32_t i = 0; i < 2 * map->count; i++) {
        uint32_t bit = 2U * map->sites[i / 2] + i % 2;
        bool found = bit_test(present, site_map_bit(map, bit));
        bits[bit] = (struct reach_bit){found ? reach->norm : 0, found,
                                       bit_test(hot, site_map_bit(map, bit))};
    }
}

/* Bounds the terms that anticommute with `term`. */
static struct reach_bit bound_against(const struct reach *reach, struct term term)
{
    const struct problem *problem = reach->problem;
    if (is_odd_majorana(problem, term))
        return (struct reach_bit){reach->norm, true, true};
    const struct reach_bit *bits = reach->bits.data;
    struct reach_bit bound = {.hot = reach->all_hot};
    for (uint32_t i = 0; i < term.count; i++) {
        struct reach_bit bit = bits[bit_against(problem->basis, problem->bits[term.first + i])];
        bound.norm += bit.norm;
        bound.present |= bit.present;
        bound.hot |= bit.hot;
    }
    bound.norm = fmin(bound.norm, reach->norm);
    return bound;
}

/* A channel adds no bit to any term. */
static enum gate_effect pass_channel(struct reach *reach, const struct circuit_gate *gate,
                                     enum step_kind kind)
{
    const struct reach_bit *bits =
        (struct reach_bit *)reach->bits.data + 2 * (size_t)channel_site(reach->problem, gate);
    if (kind == STEP_NOTHING || !(bits[0].present || bits[1].present))
        return EFFECT_NONE;
    if (kind == STEP_DAMP)
        return EFFECT_SCALES;
    reach->norm = INFINITY;
    reach->all_hot = true;
    return EFFECT_MIXES;
}

enum gate_effect reach_advance(struct reach *reach, uint32_t id, enum gate_effect most)
{
    const struct problem *problem = reach->problem;
    const struct circuit_gate *gate = &problem->gates[step_id_gate(id)];
    if (gate->channel != CHANNEL_NONE)
        return pass_channel(reach, gate, step_kind_at(problem, id));
    struct reach_bit against = bound_against(reach, gate->term);
    enum step_kind kind = against.present ? step_kind_of(gate) : STEP_NOTHING;
    if (kind == STEP_NOTHING)
        return EFFECT_NONE;
    if (kind == STEP_NEGATE || most == EFFECT_SCALES)
        return EFFECT_SCALES;
    double moved = fabs(sin(gate_angle(gate, problem->parameters))) * against.norm;
    double min_coeff = gate->exact ? NO_MIN_COEFF : problem->truncation.min_coeff;
    bool too_small = isfinite(reach->norm) && NORM_MARGIN * moved < min_coeff;
    if (kind == STEP_ROTATE && min_coeff >= 0 && (!against.hot || too_small))
        return EFFECT_SCALES;
    struct reach_bit *bits = reach->bits.data;
    for (uint32_t i = 0; i < gate->term.count; i++) {
        struct reach_bit *bit = &bits[problem->bits[gate->term.first + i]];
        *bit =
            (struct reach_bit){fmin(bit->norm + moved, reach->norm), true, bit->hot || against.hot};
    }
    /* An exact rotation can add two small terms up to a hot one. */
    reach->all_hot |= kind == STEP_ROTATE && gate->exact;
    return EFFECT_MIXES;
}
