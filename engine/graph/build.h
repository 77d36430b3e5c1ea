/* Makes the graph from the tapes of a propagation. */
#ifndef EVENARM_ENGINE_GRAPH_BUILD_H
#define EVENARM_ENGINE_GRAPH_BUILD_H

#include "engine/graph/graph.h"
#include "engine/propagate/propagate.h"

/* Collective. `graph` is empty, the propagation has run, and its tapes are used up. With `keep_all`
 * nothing is pruned. */
bool graph_build(struct graph *graph, const struct propagation *propagation, bool keep_all,
                 struct error *error);

#endif
