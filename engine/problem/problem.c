#include "engine/problem/problem.h"

#include "engine/problem/parameters.h"
#include "schemas/util/array.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct problem *problem_create(enum basis basis, int64_t sites, struct error *error)
{
    if (sites < 1 || sites > PROBLEM_MAX_SITES) {
        error_format(error, STATUS_BAD_INPUT, "a problem has 1 to %d sites, not %" PRId64,
                     PROBLEM_MAX_SITES, sites);
        return NULL;
    }
    struct problem *problem = calloc(1, sizeof *problem);
    if (problem) {
        problem->basis = basis;
        problem->sites = (uint32_t)sites;
        problem->truncation = (struct truncation){NO_MAX_WEIGHT, NO_MIN_COEFF};
        problem->occupied = calloc(problem->sites, sizeof *problem->occupied);
    }
    /* These two are never NULL, so that an empty term or set of values still has an address. */
    if (!problem || !problem->occupied || !problem_reserve_bits(problem, 1, error) ||
        !ARRAY_RESERVE(problem->parameters, problem->capacity.parameters, 1)) {
        problem_destroy(problem);
        (void)error_no_memory(error);
        return NULL;
    }
    return problem;
}

static bool copy_contents(struct problem *copy, const struct problem *problem, struct error *error)
{
    memcpy(copy->occupied, problem->occupied, problem->sites * sizeof *copy->occupied);
    copy->truncation = problem->truncation;
    copy->any_size = problem->any_size;
    copy->resets = problem->resets;
    if (!problem_reserve_bits(copy, problem->bit_count, error))
        return false;
    memcpy(copy->bits, problem->bits, problem->bit_count * sizeof *copy->bits);
    copy->bit_count = problem->bit_count;

    bool ok = true;
    for (size_t i = 0; ok && i < problem->gate_count; i++)
        ok = problem_add_gate(copy, problem->gates[i], error);
    for (size_t i = 0; ok && i < problem->observable_count; i++)
        ok = problem_add_observable(copy, problem->observable[i].term, problem->observable[i].coeff,
                                    error);
    for (size_t i = 0; ok && i < problem_input_count(problem); i++)
        ok = problem_add_input(copy, problem->input_names ? problem->input_names[i] : NULL, 0,
                               error);
    for (size_t i = 0; ok && i < problem->formula_count; i++)
        ok = problem_add_formula(copy, problem->formulas[i], error);
    if (ok)
        memcpy(copy->parameters, problem->parameters, problem->parameter_count * sizeof(double));
    return ok;
}

struct problem *problem_copy(const struct problem *problem, struct error *error)
{
    struct problem *copy = problem_create(problem->basis, problem->sites, error);
    if (copy && !copy_contents(copy, problem, error)) {
        problem_destroy(copy);
        return NULL;
    }
    return copy;
}

void problem_destroy(struct problem *problem)
{
    if (!problem)
        return;
    for (size_t i = 0; problem->input_names && i < problem_input_count(problem); i++)
        free(problem->input_names[i]);
    free(problem->input_names);
    free(problem->formulas);
    free(problem->parameters);
    free(problem->observable);
    free(problem->gates);
    free(problem->bits);
    free(problem->occupied);
    free(problem);
}

bool problem_reserve_bits(struct problem *problem, size_t count, struct error *error)
{
    if (problem->bit_count + count > PROBLEM_MAX_BITS && !problem->any_size)
        return error_set(error, STATUS_BAD_INPUT, "the terms hold more than %d factors in all",
                         PROBLEM_MAX_BITS);
    return ARRAY_RESERVE(problem->bits, problem->capacity.bits, problem->bit_count + count) ||
           error_no_memory(error);
}

bool problem_add_term(struct problem *problem, const uint16_t *bits, uint32_t count,
                      struct term *term, struct error *error)
{
    if (!problem_reserve_bits(problem, count, error))
        return false;
    *term = (struct term){problem->bit_count, count};
    for (uint32_t i = 0; i < count; i++)
        problem->bits[problem->bit_count++] = bits[i];
    return true;
}

bool problem_add_gate(struct problem *problem, struct circuit_gate gate, struct error *error)
{
    if (problem->gate_count == PROBLEM_MAX_GATES)
        return error_set(error, STATUS_BAD_INPUT, "more than %d gates", PROBLEM_MAX_GATES);
    if (!ARRAY_RESERVE(problem->gates, problem->capacity.gates, problem->gate_count + 1))
        return error_no_memory(error);
    problem->gates[problem->gate_count++] = gate;
    return true;
}

bool problem_add_observable(struct problem *problem, struct term term, double coeff,
                            struct error *error)
{
    if (!ARRAY_RESERVE(problem->observable, problem->capacity.observable,
                       problem->observable_count + 1))
        return error_no_memory(error);
    problem->observable[problem->observable_count++] = (struct observable_term){term, coeff};
    return true;
}

bool problem_add_channel(struct problem *problem, enum channel channel, int64_t site, double p,
                         struct error *error)
{
    if (problem->basis != BASIS_PAULI)
        return error_set(error, STATUS_BAD_INPUT,
                         "a channel acts on a qubit, so it needs the Pauli basis");
    if (site < 0 || site >= problem->sites)
        return error_set(error, STATUS_BAD_INPUT,
                         "site %" PRId64 " is out of range: the sites are 0 to %u", site,
                         problem->sites - 1);
    if (!(p >= 0 && p <= 1))
        return error_set(error, STATUS_BAD_INPUT, "a channel's probability is from 0 to 1, not %g",
                         p);
    struct circuit_gate gate = {
        .parameter = NO_PARAMETER, .channel = (uint8_t)channel, .factor = p};
    uint16_t z_bit = (uint16_t)(2 * site + 1);
    return problem_add_term(problem, &z_bit, 1, &gate.term, error) &&
           problem_add_gate(problem, gate, error);
}

bool problem_has_channels(const struct problem *problem)
{
    for (size_t i = 0; i < problem->gate_count; i++)
        if (problem->gates[i].channel != CHANNEL_NONE)
            return true;
    return false;
}

const char *channel_name(enum channel channel)
{
    static const char *const names[CHANNEL_COUNT] = {"none", "depolarizing", "bit_flip",
                                                     "phase_flip", "amplitude_damping"};
    return names[channel];
}

bool channel_find(const char *name, enum channel *channel, struct error *error)
{
    for (*channel = CHANNEL_DEPOLARIZING; *channel < CHANNEL_COUNT; ++*channel)
        if (strcmp(name, channel_name(*channel)) == 0)
            return true;
    return error_set(error, STATUS_BAD_INPUT,
                     "unknown channel \"%.60s\"; there are depolarizing, bit_flip, phase_flip and "
                     "amplitude_damping",
                     name);
}

const char *basis_name(enum basis basis)
{
    return basis == BASIS_PAULI ? "pauli" : "majorana";
}
