/* The convergence ladder: one propagation at each of several limits, to see the value settle. */
#ifndef EVENARM_ENGINE_CLI_LADDER_H
#define EVENARM_ENGINE_CLI_LADDER_H

#include "engine/cli/session.h"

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

#endif
