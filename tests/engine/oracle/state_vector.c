#include "tests/engine/oracle/state_vector.h"

#include "tests/engine/oracle/memory.h"

#include <math.h>

/* A term takes each basis state to one other, times a phase. */
struct image {
    size_t index;
    double complex phase;
};

static struct image apply_pauli(const uint16_t *bits, uint32_t count, size_t index)
{
    struct image image = {index, 1};
    for (uint32_t i = 0; i < count; i++) {
        size_t mask = (size_t)1 << (bits[i] / 2U);
        if (bits[i] % 2 == 0)
            image.index ^= mask;
        else if (index & mask)
            image.phase = -image.phase;
        if (i > 0 && bits[i] / 2 == bits[i - 1] / 2)
            image.phase *= I; /* Y = iXZ */
    }
    return image;
}

static struct image apply_majorana(const uint16_t *bits, uint32_t count, size_t index)
{
    struct image image = {index, 1};
    for (uint32_t i = count; i-- > 0;) {
        size_t mask = (size_t)1 << (bits[i] / 2U);
        if (__builtin_parityl(image.index & (mask - 1)))
            image.phase = -image.phase;
        if (bits[i] % 2 == 1)
            image.phase *= image.index & mask ? -I : I;
        image.index ^= mask;
    }
    for (uint32_t turns = count * (count - 1) / 2 % 4; turns > 0; turns--)
        image.phase *= I;
    return image;
}

static struct image apply_term(const struct problem *problem, struct term term, size_t index)
{
    const uint16_t *bits = problem->bits + term.first;
    return problem->basis == BASIS_PAULI ? apply_pauli(bits, term.count, index)
                                         : apply_majorana(bits, term.count, index);
}

double complex *state_vector_evolve(const struct problem *problem, const double *parameters)
{
    size_t size = (size_t)1 << problem->sites;
    double complex *state = oracle_alloc(size, sizeof *state);
    double complex *turned = oracle_alloc(size, sizeof *turned);
    size_t start = 0;
    for (uint32_t site = 0; site < problem->sites; site++)
        start |= (size_t)problem->occupied[site] << site;
    state[start] = 1;
    for (size_t g = 0; g < problem->gate_count; g++) {
        const struct circuit_gate *gate = &problem->gates[g];
        double half =
            gate->factor * (gate->parameter == NO_PARAMETER ? 1 : parameters[gate->parameter]) / 2;
        for (size_t i = 0; i < size; i++) {
            struct image image = apply_term(problem, gate->term, i);
            turned[image.index] = image.phase * state[i];
        }
        double cosine = cos(half);
        double sine = sin(half);
        for (size_t i = 0; i < size; i++)
            state[i] = cosine * state[i] - I * sine * turned[i];
    }
    free(turned);
    return state;
}

double state_vector_measure(const struct problem *problem, const double complex *state)
{
    double value = 0;
    for (size_t t = 0; t < problem->observable_count; t++) {
        for (size_t i = 0; i < (size_t)1 << problem->sites; i++) {
            struct image image = apply_term(problem, problem->observable[t].term, i);
            value += problem->observable[t].coeff *
                     creal(conj(state[image.index]) * image.phase * state[i]);
        }
    }
    return value;
}

double state_vector_value(const struct problem *problem, const double *parameters)
{
    double complex *state = state_vector_evolve(problem, parameters);
    double value = state_vector_measure(problem, state);
    free(state);
    return value;
}
