/* One `run` in progress, as its parts see it. Functions that take a session are collective. */
#ifndef EVENARM_ENGINE_CLI_SESSION_H
#define EVENARM_ENGINE_CLI_SESSION_H

#include "engine/cli/progress.h"
#include "engine/cli/request.h"

struct run_state {
    const struct ranks *ranks;
    struct request request;
    struct problem *problem;
    struct core *core;
    json_t *result;
    double *gradient; /* room for every parameter */
    struct progress progress;
    bool prints; /* this rank writes for people on standard output */
    bool notes;  /* and on standard error */
};

#endif
