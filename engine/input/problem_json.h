/* The format evenarm.problem/1. */
#ifndef EVENARM_ENGINE_INPUT_PROBLEM_JSON_H
#define EVENARM_ENGINE_INPUT_PROBLEM_JSON_H

#include "engine/problem/problem.h"

/* `text` is decoded, and `name` stands for its file in messages. */
struct problem *problem_json_parse(const char *text, const char *name, struct error *error);

/* Adds the terms of a list of {"term", "coeff"}, which may be the "observable" of an object. */
bool problem_json_parse_observable(struct problem *problem, const char *text, const char *name,
                                   struct error *error);

#endif
