/* Problems in either format, told apart by their content. problem_load() is in problem.h. */
#ifndef EVENARM_ENGINE_INPUT_LOAD_H
#define EVENARM_ENGINE_INPUT_LOAD_H

#include "engine/problem/problem.h"

/* Reads bytes in any encoding that problem_load() takes, and never opens a file. `name` stands for
 * them in messages. */
struct problem *problem_parse(const void *bytes, size_t size, const char *name,
                              struct error *error);

#endif
