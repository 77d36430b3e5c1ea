#include "engine/kernels/step.h"

#include <string.h>

#define CLIFFORD_TOLERANCE 1e-12

enum {
    POWER_COUNT = MAX_PENDING_SCALES + 1
};

/* The letters, as the bits that they set on a site. */
enum {
    LETTER_X = 1,
    LETTER_Z = 2,
    LETTER_Y = 3,
};

/* Each of X, Y and Z anticommutes with the two others. So damping by all three letters scales every
 * factor twice, and damping by X and Y scales Z twice and the others once. */
static const struct {
    uint32_t count;
    uint8_t letters[3];
} channel_steps[CHANNEL_COUNT] = {
    [CHANNEL_NONE] = {1, {0}},
    [CHANNEL_DEPOLARIZING] = {3, {LETTER_X, LETTER_Y, LETTER_Z}},
    [CHANNEL_BIT_FLIP] = {1, {LETTER_X}},
    [CHANNEL_PHASE_FLIP] = {1, {LETTER_Z}},
    [CHANNEL_AMPLITUDE_DAMPING] = {3, {LETTER_X, LETTER_X, LETTER_Y}}, /* the first transfers */
};

enum step_kind step_kind_of(const struct circuit_gate *gate)
{
    if (gate->channel != CHANNEL_NONE && gate->factor == 0)
        return STEP_NOTHING;
    if (gate->channel != CHANNEL_NONE)
        return gate->channel == CHANNEL_AMPLITUDE_DAMPING ? STEP_TRANSFER : STEP_DAMP;
    if (gate->term.count == 0)
        return STEP_NOTHING;
    if (gate->parameter != NO_PARAMETER)
        return STEP_ROTATE;
    /* Near its zeros, a sine or cosine is the distance to them. */
    if (fabs(cos(gate->factor)) <= CLIFFORD_TOLERANCE)
        return STEP_CLIFFORD;
    if (fabs(sin(gate->factor)) <= CLIFFORD_TOLERANCE)
        return cos(gate->factor) < 0 ? STEP_NEGATE : STEP_NOTHING;
    return STEP_ROTATE;
}

double gate_angle(const struct circuit_gate *gate, const double *parameters)
{
    return gate->parameter == NO_PARAMETER ? gate->factor
                                           : gate->factor * parameters[gate->parameter];
}

uint32_t gate_step_count(const struct circuit_gate *gate)
{
    return channel_steps[gate->channel].count;
}

enum step_kind step_kind_at(const struct problem *problem, uint32_t id)
{
    enum step_kind kind = step_kind_of(&problem->gates[step_id_gate(id)]);
    return kind == STEP_TRANSFER && id >> STEP_PART_SHIFT > 0 ? STEP_DAMP : kind;
}

bool step_same_cosine(const struct problem *problem, uint32_t first, uint32_t second)
{
    const struct circuit_gate *one = &problem->gates[step_id_gate(first)];
    const struct circuit_gate *other = &problem->gates[step_id_gate(second)];
    return step_kind_at(problem, first) == step_kind_at(problem, second) &&
           one->channel == other->channel && one->parameter == other->parameter &&
           fabs(one->factor) == fabs(other->factor);
}

/* The size varies with the parameter and its factor, so that the terms of gates with unrelated
 * angles do not cancel. The sign follows the factor, so that those of related gates still do. */
static double raised_size(const struct circuit_gate *gate, struct angle_floor floor)
{
    double spread = fmod(gate->parameter * M_SQRT2 + fmod(fabs(gate->factor), 64) * M_E, 1);
    return copysign(floor.to * (1 + spread / 2), gate->factor);
}

struct step_factors step_factors_at(const struct problem *problem, uint32_t id,
                                    const double *parameters, struct angle_floor floor)
{
    const struct circuit_gate *gate = &problem->gates[step_id_gate(id)];
    if (gate->channel == CHANNEL_BIT_FLIP || gate->channel == CHANNEL_PHASE_FLIP)
        return (struct step_factors){.cos = 1 - 2 * gate->factor};
    if (gate->channel != CHANNEL_NONE)
        return (struct step_factors){sqrt(1 - gate->factor), gate->factor, false};
    double angle = gate_angle(gate, parameters);
    struct step_factors factors = {cos(angle), sin(angle), false};
    if (gate->parameter == NO_PARAMETER || gate->factor == 0)
        return factors;
    if (fabs(factors.sin) < floor.below)
        return (struct step_factors){factors.cos, factors.cos * raised_size(gate, floor), true};
    if (fabs(factors.cos) < floor.below)
        return (struct step_factors){-factors.sin * raised_size(gate, floor), factors.sin, true};
    return factors;
}

double step_hot_sin(const struct problem *problem, struct angle_floor floor)
{
    double most = 0;
    for (uint32_t i = 0; i < problem->gate_count; i++)
        if (!problem->gates[i].exact && step_kind_of(&problem->gates[i]) == STEP_ROTATE)
            most = fmax(most, fabs(step_factors_at(problem, i, problem->parameters, floor).sin));
    return most;
}

unsigned step_channel_letter(const struct problem *problem, uint32_t id)
{
    return channel_steps[problem->gates[step_id_gate(id)].channel].letters[id >> STEP_PART_SHIFT];
}

bool step_init(struct step *step, const struct operator_share *share, struct angle_floor floor)
{
    const struct problem *problem = share->problem;
    size_t words = site_map_words(problem->sites);
    *step = (struct step){.floor = floor, .hot_limit = problem->truncation.min_coeff};
    if (!mem_block_zeroed(&share->world->tracker.scratch, &step->memory,
                          2 * (POWER_COUNT * sizeof(double) +
                               words * (sizeof(uint64_t) + 64 * sizeof(uint16_t)))))
        return false;
    *(double *)step->memory.data = 1;
    step->powers = step->memory.data;
    step->generator.term = (uint64_t *)((double *)step->memory.data + 2 * POWER_COUNT);
    step->generator.swaps = step->generator.term + words;
    step->bits = (uint16_t *)(step->generator.swaps + words);
    step->against = step->bits + 64 * words;
    step->hot_sin = step_hot_sin(problem, floor);
    return true;
}

void step_release(struct step *step, const struct operator_share *share)
{
    mem_block_release(&share->world->tracker.scratch, &step->memory);
}

/* Collective, but it communicates only for a gate on the edge of the sites reached so far. */
static bool may_touch_rows(const struct operator_share *share, struct term term)
{
    const struct problem *problem = share->problem;
    uint32_t placed = 0;
    for (uint32_t i = 0; i < term.count; i++)
        placed += site_map_has(&share->site_map, problem->bits[term.first + i]);
    if (placed == term.count || is_odd_majorana(problem, term))
        return true;
    if (placed == 0)
        return false;
    int64_t columns = 0;
    for (uint32_t i = 0; i < term.count && !mem_tracker_failed(&share->world->tracker); i++) {
        uint32_t bit = bit_against(problem->basis, problem->bits[term.first + i]);
        for (uint32_t local = 0;
             site_map_has(&share->site_map, bit) && local < share->world->partitions; local++) {
            const struct term_table *table = operator_term_table(share, local);
            columns += table->column_count > 0 &&
                       term_table_column(table, site_map_bit(&share->site_map, bit));
        }
    }
    world_sum_integers(share->world, &columns, 1);
    return columns > 0;
}

static void find_against(struct step *step, struct operator_share *share, struct term term)
{
    const struct problem *problem = share->problem;
    const struct site_map *site_map = &share->site_map;
    bool odd = is_odd_majorana(problem, term);
    step->against_count = 0;
    for (uint32_t i = 0; i < (odd ? 2 * problem->sites : term.count); i++) {
        uint32_t bit = odd ? i : bit_against(problem->basis, problem->bits[term.first + i]);
        if (odd && (!site_map_has(site_map, bit) ||
                    bit_test(step->generator.term, site_map_bit(site_map, bit))))
            continue;
        step->against[step->against_count++] = site_map_bit(site_map, bit);
        if (step->kind == STEP_CLIFFORD)
            ((uint32_t *)share->bit_tags.data)[bit] ^= step->tag;
    }
}

/* Extends the table of powers for this gate. Two tables alternate, so that the old one stays valid
 * until the scales pending under it are applied. */
static void count_pending_scale(struct step *step)
{
    double *tables = step->memory.data;
    double *powers = step->powers == tables ? tables : tables + POWER_COUNT;
    bool scales = step_scales(step->kind);
    if (step->most_pending > 0 &&
        (!scales || step->cos != powers[1] || step->most_pending == MAX_PENDING_SCALES)) {
        step->flush_powers = powers;
        step->powers = powers = powers == tables ? tables + POWER_COUNT : tables;
        step->most_pending = 0;
    }
    powers[0] = 1;
    if (scales) {
        powers[step->most_pending + 1] = powers[step->most_pending] * step->cos;
        step->most_pending++;
    }
}

static void find_against_channel(struct step *step, const struct operator_share *share,
                                 const struct circuit_gate *gate)
{
    unsigned letter = step_channel_letter(share->problem, step->id);
    uint32_t x_bit = 2 * channel_site(share->problem, gate);
    step->against_count = 0;
    if (letter & LETTER_X)
        step->against[step->against_count++] = site_map_bit(&share->site_map, x_bit + 1);
    if (letter & LETTER_Z)
        step->against[step->against_count++] = site_map_bit(&share->site_map, x_bit);
}

void step_advance(struct step *step, struct operator_share *share, uint32_t id)
{
    const struct problem *problem = share->problem;
    const struct circuit_gate *source = &problem->gates[step_id_gate(id)];
    step->id = id;
    step->flush_powers = NULL;
    step->kind = step_kind_at(problem, id);
    if (step->kind == STEP_NOTHING || !may_touch_rows(share, source->term)) {
        step->kind = STEP_NOTHING;
        return;
    }
    operator_admit(share, source->term);
    struct step_factors factors = step_factors_at(problem, id, problem->parameters, step->floor);
    step->cos = factors.cos;
    step->sin = step->kind == STEP_CLIFFORD ? round(factors.sin) : factors.sin;
    step->min_coeff = source->exact ? NO_MIN_COEFF : step->hot_limit;
    step->max_weight = source->exact ? ANY_WEIGHT : (uint32_t)problem->truncation.max_weight;
    step->overweight = share->overweight;
    share->overweight |= source->exact;
    step->tag = operator_tag(share, source->term);
    generator_set(&step->generator, &share->site_map, share->format, source->term);
    step->bit_count = term_list_bits(share->format, step->generator.term, step->bits);
    if (source->channel == CHANNEL_NONE)
        find_against(step, share, source->term);
    else
        find_against_channel(step, share, source);
    count_pending_scale(step);
}

bool step_has_offers(const struct step *step)
{
    if (step->kind != STEP_CLIFFORD)
        return step->kind == STEP_ROTATE || step->kind == STEP_TRANSFER;
    return step->min_coeff >= 0 || (step->overweight && step->max_weight != ANY_WEIGHT);
}
