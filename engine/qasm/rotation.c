#include "engine/qasm/program.h"

#include <math.h>
#include <string.h>

enum {
    MERGE_REACH = 24,    /* gates looked back over, which keeps loading linear */
    MERGE_MOST_BITS = 6, /* longer terms come from many controls, in their thousands */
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

static bool is_multiple(const struct circuit_gate *gate, double unit)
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

static uint32_t count_ys(const uint16_t *bits, uint32_t count)
{
    uint32_t ys = 0;
    for (uint32_t i = 1; i < count; i++)
        ys += bits[i] / 2 == bits[i - 1] / 2;
    return ys;
}

/* Replaces the rotation's term P with iQP, for a term Q that anticommutes with it. A term is
 * i^(its Ys) times its Xs times its Zs, so the sign comes from the Ys and from Q's Zs passing P's
 * Xs. */
static void turn(struct rotation *rotation, const uint16_t *bits, uint32_t count)
{
    struct rotation old = *rotation;
    uint32_t quarters = 1 + count_ys(bits, count) + count_ys(old.bits, old.count);
    rotation->count = 0;
    for (uint32_t i = 0, j = 0; i < old.count || j < count;) {
        bool from_old = j == count || (i < old.count && old.bits[i] <= bits[j]);
        bool from_new = i == old.count || (j < count && bits[j] <= old.bits[i]);
        if (from_old != from_new)
            rotation->bits[rotation->count++] = from_old ? old.bits[i] : bits[j];
        if (from_new && bits[j] % 2 == 1)
            for (uint32_t k = 0; k < old.count; k++)
                quarters += 2U * (old.bits[k] == bits[j] - 1);
        i += from_old;
        j += from_new;
    }
    quarters += 3 * count_ys(rotation->bits, rotation->count);
    rotation->angle.factor *= quarters % 4 == 0 ? 1 : -1;
}

/* Makes the rotation what it would have to be to stand before `gate`, if that is one rotation. */
static bool move_before(struct rotation *rotation, const struct circuit_gate *gate,
                        const uint16_t *bits)
{
    if (!anticommute(rotation, bits, gate->term.count))
        return true;
    if (!is_multiple(gate, M_PI_2) ||
        rotation->count + gate->term.count > ARRAY_COUNT(rotation->bits))
        return false;
    if (!is_multiple(gate, M_PI))
        turn(rotation, bits, gate->term.count);
    rotation->angle.factor *= cos(gate->factor) + sin(gate->factor) > 0 ? 1 : -1;
    return true;
}

static bool merge(struct rotation rotation, struct problem *problem, size_t first_gate)
{
    for (size_t i = problem->gate_count; i > first_gate && i + MERGE_REACH > problem->gate_count;) {
        struct circuit_gate *gate = &problem->gates[--i];
        const uint16_t *bits = problem->bits + gate->term.first;
        struct circuit_gate sum = {.parameter = gate->parameter,
                                   .factor = gate->factor + rotation.angle.factor};
        if (gate->term.count == rotation.count &&
            memcmp(bits, rotation.bits, rotation.count * sizeof *bits) == 0 &&
            is_multiple(&sum, M_PI_2)) {
            gate->factor = sum.factor;
            return true;
        }
        if (!move_before(&rotation, gate, bits))
            break;
    }
    return false;
}

bool rotation_append(const struct rotation *rotation, struct problem *problem, size_t first_gate,
                     struct error *error)
{
    struct circuit_gate gate = {.parameter = rotation->angle.parameter,
                                .factor = rotation->angle.factor};
    if (rotation->count == 0 || gate.factor == 0)
        return true;
    if (gate.parameter == NO_PARAMETER && rotation->count <= MERGE_MOST_BITS &&
        !is_multiple(&gate, M_PI_2) && merge(*rotation, problem, first_gate))
        return true;
    return problem_add_term(problem, rotation->bits, rotation->count, &gate.term, error) &&
           problem_add_gate(problem, gate, error);
}

void rotations_mark_exact(struct problem *problem, size_t first_gate)
{
    for (size_t i = first_gate; i < problem->gate_count; i++)
        if (!problem->gates[i].exact && !is_multiple(&problem->gates[i], M_PI_2))
            return;
    for (size_t i = first_gate + 1; i < problem->gate_count; i++)
        problem->gates[i].exact = true;
}
