/* Operators that Qiskit and pytket print as lists, not as sums. */
#ifndef EVENARM_ENGINE_INPUT_PRINTED_OPERATOR_H
#define EVENARM_ENGINE_INPUT_PRINTED_OPERATOR_H

#include "engine/problem/problem.h"

bool printed_operator_is_text(const char *text);

/* Adds to the observable. On failure it may have added a part, and `*text` is at the fault. */
bool printed_operator_scan(struct problem *problem, const char **text, struct error *error);

#endif
