/* Problems as evenarm.problem/1, one term to a line. */
#ifndef EVENARM_ENGINE_PROBLEM_WRITE_H
#define EVENARM_ENGINE_PROBLEM_WRITE_H

#include "engine/problem/problem.h"
#include "schemas/util/buffer.h"

/* The format has no place for formulas, so the problem must have none. */
void problem_write(const struct problem *problem, struct buffer *text);

#endif
