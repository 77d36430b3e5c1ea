/* One `run` in progress, as its parts see it. Functions that take a session are collective. */
#ifndef EVENARM_ENGINE_CLI_RUN_H
#define EVENARM_ENGINE_CLI_RUN_H

#include "engine/cli/progress.h"
#include "engine/cli/request.h"
#include "engine/input/sweep.h"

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

/* The convergence ladder: one propagation at each of several limits, to see the value settle. */

enum {
    LADDER_MAX_RUNGS = 32,
};

/* Rungs are paired from the two lists. A list of one serves every rung, and an absent one stands
 * for the problem's limit. With no list longer than one, harsher rungs are put before that one. */
struct ladder {
    struct truncation rungs[LADDER_MAX_RUNGS];
    size_t count;
};

bool ladder_plan(struct ladder *ladder, const char *max_weights, const char *min_coeffs,
                 const struct problem *problem, struct error *error);

/* Adds "ladder" to the result, and leaves the job and the problem at the last rung. */
bool ladder_run(const struct ladder *ladder, struct run_state *session, struct error *error);

/* On the first rank: reads and checks the rows, and settles the values that the graph is built at.
 * Those are the problem's own or, if it lacks some, the row whose gates branch most. */
bool sweep_prepare(struct sweep *sweep, struct run_state *session, const char *path,
                   struct error *error);

/* Follows core_build_graph(). Adds "sweep" to the result, and prints a CSV table row by row. Only
 * the first rank's `sweep` is read. */
bool sweep_run(const struct sweep *sweep, struct run_state *session, struct error *error);

/* Streams the terms, since the text may be larger than memory. A plain file takes its name only
 * once it is whole; "-" is standard output. */
bool operator_file_write(struct run_state *session, const char *path, struct error *error);

#endif
