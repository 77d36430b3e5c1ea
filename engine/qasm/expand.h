/* Turns a program's calls into Pauli rotations.
 *
 * Where a call, at any depth, comes to Cliffords alone, all its rotations but the first are exact.
 * The engine applies that one last, so the limits see terms only as the whole gate leaves them. */
#ifndef EVENARM_ENGINE_QASM_EXPAND_H
#define EVENARM_ENGINE_QASM_EXPAND_H

#include "engine/qasm/program.h"

/* Adds the inputs and the gates to an empty problem. */
bool program_expand(const struct program *program, struct problem *problem, struct error *error);

#endif
