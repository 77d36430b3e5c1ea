/* Terms as text: "I", "X0 Y3 Z12" or "m0 m1 m6 m7". */
#ifndef EVENARM_ENGINE_PROBLEM_TERM_H
#define EVENARM_ENGINE_PROBLEM_TERM_H

#include "engine/problem/problem.h"
#include "schemas/util/buffer.h"

/* Reads the factors at `*text`, in the problem's basis, stores them, and moves `*text` past them;
 * on failure it is left at the fault. A term ends with its line. Pauli factors may come in any
 * order, joined by nothing, blanks, '*' or '@', and a site may be written Z3, Z_3, Z(3) or Z[3]. */
bool term_scan(struct problem *problem, const char **text, struct term *term, struct error *error);

/* Like term_scan(), for a text that holds one term and nothing else. */
bool term_parse(struct problem *problem, const char *text, struct term *term, struct error *error);

void term_format(enum basis basis, const uint16_t *bits, uint32_t count, struct buffer *text);

#endif
