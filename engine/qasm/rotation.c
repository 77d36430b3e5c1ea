#include "engine/qasm/rotation.h"

#include <math.h>
#include <string.h>

enum {
    MERGE_REACH = 8, /* gates looked back over, which keeps loading linear */
};

static void add_bit(struct rotation *rotation, uint16_t bit)
{
    uint32_t at = rotation->count++;
    for (; at > 0 && rotation->bits[at - 1] > bit; at--)
        rotation->bits[at] = rotation->bits[at - 1];
    rotation->bits[at] = bit;
}

void rotation_add_factor(struct rotation *rotation, uint16_t qubit, char letter)
{
    if (letter != 'Z')
        add_bit(rotation, (uint16_t)(2 * qubit));
    if (letter != 'X')
        add_bit(rotation, (uint16_t)(2 * qubit + 1));
}

static bool is_multiple(const struct gate *gate, double unit)
{
    return gate->parameter == NO_PARAMETER && fabs(remainder(gate->factor, unit)) <= 1e-12;
}

static bool anticommute(const struct rotation *rotation, const uint16_t *bits, uint32_t count)
{
    bool odd = false;
    for (uint32_t i = 0; i < rotation->count; i++)
        for (uint32_t j = 0; j < count; j++)
            odd ^= (rotation->bits[i] ^ bits[j]) == 1;
    return odd;
}

/* A rotation moves back past one that it commutes with, and past a Pauli by changing its sign. */
static bool merge(const struct rotation *rotation, struct problem *problem, size_t first_gate)
{
    double angle = rotation->angle.factor;
    for (size_t i = problem->gate_count; i > first_gate && i + MERGE_REACH > problem->gate_count;) {
        struct gate *gate = &problem->gates[--i];
        const uint16_t *bits = problem->bits + gate->term.first;
        if (gate->parameter == NO_PARAMETER && gate->term.count == rotation->count &&
            memcmp(bits, rotation->bits, rotation->count * sizeof *bits) == 0 &&
            !is_multiple(gate, M_PI_2) && isfinite(gate->factor + angle)) {
            gate->factor += angle;
            return true;
        }
        if (!anticommute(rotation, bits, gate->term.count))
            continue;
        if (!is_multiple(gate, M_PI))
            return false;
        angle *= is_multiple(gate, 2 * M_PI) ? 1 : -1;
    }
    return false;
}

bool rotation_append(const struct rotation *rotation, struct problem *problem, size_t first_gate,
                     struct error *error)
{
    struct gate gate = {.parameter = rotation->angle.parameter, .factor = rotation->angle.factor};
    if (rotation->count == 0 || gate.factor == 0)
        return true;
    if (gate.parameter == NO_PARAMETER && !is_multiple(&gate, M_PI_2) &&
        merge(rotation, problem, first_gate))
        return true;
    return problem_add_term(problem, rotation->bits, rotation->count, &gate.term, error) &&
           problem_add_gate(problem, gate, error);
}

void rotations_shield_clifford(struct problem *problem, size_t first_gate)
{
    for (size_t i = first_gate; i < problem->gate_count; i++)
        if (!problem->gates[i].exact && !is_multiple(&problem->gates[i], M_PI_2))
            return;
    for (size_t i = first_gate + 1; i < problem->gate_count; i++)
        problem->gates[i].exact = true;
}
