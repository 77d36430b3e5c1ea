/* Reads problems and observables. A function that fails returns NULL or false, and fills `error`
 * with file, place and cause. Free a problem with problem_destroy(). */
#ifndef EVENARM_ENGINE_INPUT_LOAD_H
#define EVENARM_ENGINE_INPUT_LOAD_H

#include "engine/problem/problem.h"

/* Reads a file of evenarm.problem/1 or OpenQASM, told apart by content and file ending. */
struct problem *problem_load(const char *path, struct error *error);

/* Reads bytes in any encoding that problem_load() takes, and never opens a file. `name` stands for
 * them in messages. */
struct problem *problem_parse(const void *bytes, size_t size, const char *name,
                              struct error *error);

/* Both read a sum such as "0.5 Z0 Z1 - 2e-3 * X4 + 1". A line end separates terms as '+' does, and
 * '#' starts a comment. Operators that other programs print are read too, and so are FCIDUMP and
 * the JSON list of a problem file. They add to the problem's observable, or on failure leave it as
 * it was. A sum without any term is bad input. `name` stands for the text in messages. */
bool observable_parse(struct problem *problem, const char *text, const char *name,
                      struct error *error);
bool observable_load(struct problem *problem, const char *path, struct error *error);

/* Reads evenarm.problem/1 from UTF-8 text. `name` stands for its file in messages. */
struct problem *problem_json_parse(const char *text, const char *name, struct error *error);

/* Adds the terms of a list of {"term", "coeff"}, which may be the "observable" of an object. */
bool problem_json_parse_observable(struct problem *problem, const char *text, const char *name,
                                   struct error *error);

#endif
