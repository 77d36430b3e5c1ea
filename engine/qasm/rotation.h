/* The Pauli rotations that a gate comes to, as they are added to a problem. */
#ifndef EVENARM_ENGINE_QASM_ROTATION_H
#define EVENARM_ENGINE_QASM_ROTATION_H

#include "engine/qasm/program.h"

struct rotation {
    struct angle angle;
    uint32_t count;
    uint16_t bits[QASM_MAX_CONTROLS + 4]; /* ascending */
};

/* `letter` is 'X', 'Y' or 'Z', on a qubit that has none yet. */
void rotation_add_factor(struct rotation *rotation, uint16_t qubit, char letter);

/* Adds the rotation, unless it does nothing, or makes a Clifford together with one of the last few
 * gates from `first_gate` on. That reveals a Clifford that was written in halves, as Qiskit's ecr
 * is with rzx(pi/4) and rzx(-pi/4). */
bool rotation_append(const struct rotation *rotation, struct problem *problem, size_t first_gate,
                     struct error *error);

/* If the gates from `first_gate` on are all Cliffords, makes all but the first exact. */
void rotations_shield_clifford(struct problem *problem, size_t first_gate);

#endif
