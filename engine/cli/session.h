/* One `run` in progress, as its modes (plain operations, a sweep, a ladder) see it. */
#ifndef EVENARM_ENGINE_CLI_SESSION_H
#define EVENARM_ENGINE_CLI_SESSION_H

#include "engine/cli/progress.h"
#include "engine/cli/request.h"

struct session {
    const struct ranks *ranks;
    const struct request *request;
    struct problem *problem;
    struct job *job;
    json_t *result;
    double *gradient; /* room for every parameter */
    struct progress progress;
    bool prints; /* this rank writes for people on standard output */
};

#endif
