/* A sweep: one graph, replayed for each row of values. */
#ifndef EVENARM_ENGINE_CLI_SWEEP_RUN_H
#define EVENARM_ENGINE_CLI_SWEEP_RUN_H

#include "engine/cli/session.h"
#include "engine/input/sweep.h"

/* On the first rank: reads and checks the rows, and settles the values that the graph is built at.
 * Those are the problem's own or, if it lacks some, the row whose gates branch most. */
bool sweep_prepare(struct sweep *sweep, struct run_state *session, const char *path,
                   struct error *error);

/* Follows core_build_graph(). Adds "sweep" to the result, and prints a CSV table row by row. Only
 * the first rank's `sweep` is read. */
bool sweep_run(const struct sweep *sweep, struct run_state *session, struct error *error);

#endif
