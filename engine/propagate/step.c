#include "engine/propagate/step.h"

#include <math.h>

#define CLIFFORD_TOLERANCE 1e-12

enum step_kind step_kind_of(const struct gate *gate)
{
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

double gate_angle(const struct gate *gate, const double *parameters)
{
    return gate->parameter == NO_PARAMETER ? gate->factor
                                           : gate->factor * parameters[gate->parameter];
}

bool step_init(struct step *step, const struct operator_share *share)
{
    size_t words = share->shape.words;
    *step = (struct step){0};
    if (!block_resize(&share->world->ledger.scratch, &step->memory,
                      words * (2 * sizeof(uint64_t) + 64 * sizeof(uint16_t))))
        return false;
    step->term = step->memory.data;
    step->swaps = step->term + words;
    step->against = (uint16_t *)(step->swaps + words);
    return true;
}

void step_release(struct step *step, const struct operator_share *share)
{
    block_release(&share->world->ledger.scratch, &step->memory);
}

/* X anticommutes with Z on its site; bringing GM into order takes M's X past G's Z. */
static void describe_pauli(struct step *step, struct shape shape)
{
    for (uint32_t i = 0; i < step->bit_count; i++)
        step->against[i] = step->bits[i] ^ 1U;
    step->against_count = step->bit_count;
    for (size_t i = 0; i < shape.words; i++)
        step->swaps[i] = step->term[i] >> 1U & EVEN_BITS;
}

/* A factor anticommutes with every other factor, so with an even product if it is part of it, and
 * with an odd one if it is not. In GM it has to pass each higher factor of G. */
static void describe_majorana(struct step *step, struct shape shape)
{
    uint64_t odd = step->bit_count % 2 ? UINT64_MAX : 0;
    for (size_t i = 0; i < shape.words; i++)
        step->swaps[i] = step->term[i] ^ odd;
    step->against_count = term_list_bits(shape, step->swaps, step->against);

    uint64_t above = 0;
    for (size_t i = shape.words; i-- > 0;) {
        uint64_t parity = step->term[i];
        for (unsigned shift = 1; shift < 64; shift *= 2)
            parity ^= parity >> shift;
        step->swaps[i] = parity >> 1U ^ above;
        above ^= 0 - (parity & 1U);
    }
}

void step_advance(struct step *step, struct operator_share *share, uint32_t gate)
{
    const struct problem *problem = share->problem;
    const struct gate *source = &problem->gates[gate];
    step->gate = gate;
    step->kind = step_kind_of(source);
    if (step->kind == STEP_NOTHING)
        return;
    double angle = gate_angle(source, problem->parameters);
    step->cos = cos(angle);
    step->sin = step->kind == STEP_CLIFFORD ? round(sin(angle)) : sin(angle);
    step->min_coeff = source->exact ? NO_MIN_COEFF : problem->truncation.min_coeff;
    step->max_weight = source->exact ? ANY_WEIGHT : (uint32_t)problem->truncation.max_weight;
    step->overweight = share->overweight;
    step->tag = operator_tag(share, source->term);
    step->bits = problem->bits + source->term.first;
    step->bit_count = source->term.count;
    term_from_bits(share->shape, problem, source->term, step->term);
    step->phase = term_phase(share->shape, step->term) + 1;
    if (share->shape.basis == BASIS_PAULI)
        describe_pauli(step, share->shape);
    else
        describe_majorana(step, share->shape);

    share->overweight |= source->exact;
    if (step->kind == STEP_CLIFFORD)
        for (uint32_t i = 0; i < step->against_count; i++)
            ((uint32_t *)share->bit_tags.data)[step->against[i]] ^= step->tag;
}

bool step_has_offers(const struct step *step)
{
    if (step->kind != STEP_CLIFFORD)
        return step->kind == STEP_ROTATE;
    return step->min_coeff >= 0 || (step->overweight && step->max_weight != ANY_WEIGHT);
}
