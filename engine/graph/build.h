/* Makes the graph from the tapes of a propagation. */
#ifndef EVENARM_ENGINE_GRAPH_BUILD_H
#define EVENARM_ENGINE_GRAPH_BUILD_H

#include "engine/graph/graph.h"

/* Collective. `graph` is empty, `share` holds the evolved operator, and the tapes are used up.
 * With `keep_all` nothing is pruned. */
bool graph_build(struct graph *graph, const struct operator_share *share, struct tape *tapes,
                 bool keep_all, struct error *error);

#endif
