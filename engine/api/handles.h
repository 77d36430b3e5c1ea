/* Private to the library: what api/problem.c and api/engine.c share. */
#ifndef EVENARM_ENGINE_API_HANDLES_H
#define EVENARM_ENGINE_API_HANDLES_H

#include "engine/api/evenarm-engine.h"
#include "engine/problem/problem.h"

struct evenarm_problem {
    struct problem *inner;
};

/* Passes on `ok`, and if it is false copies `cause` to the caller's `error`. */
bool api_return(bool ok, const struct error *cause, struct evenarm_error *error);

#endif
