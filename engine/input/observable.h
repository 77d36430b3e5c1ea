/* Observables as sums of terms: "0.5 Z0 Z1 - 2e-3 * X4 + 1". A line end separates terms as '+'
 * does, and '#' starts a comment. OpenFermion's "(0.5+0j) [Z0 Z1] +" is read too, and so is the
 * JSON list of a problem file. */
#ifndef EVENARM_ENGINE_INPUT_OBSERVABLE_H
#define EVENARM_ENGINE_INPUT_OBSERVABLE_H

#include "engine/problem/problem.h"

/* These add to the problem's observable, or on failure leave it as it was. A sum without any term
 * is bad input. `name` stands for the text in messages. */
bool observable_parse(struct problem *problem, const char *text, const char *name,
                      struct error *error);
bool observable_load(struct problem *problem, const char *path, struct error *error);

#endif
