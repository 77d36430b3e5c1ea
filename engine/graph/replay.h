/* Works out the value of a graph for given parameters, and its gradient. */
#ifndef EVENARM_ENGINE_GRAPH_REPLAY_H
#define EVENARM_ENGINE_GRAPH_REPLAY_H

#include "engine/graph/graph.h"

struct replay_request {
    const struct graph *graph;
    const struct problem *problem;
    const double *parameters;
    bool check_symmetry;
    double *gradient; /* one for each parameter, or NULL for the value alone */
};

/* Collective. */
bool graph_replay(const struct replay_request *request, double *energy, struct error *error);

#endif
