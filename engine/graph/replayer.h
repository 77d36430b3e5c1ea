/* Applies a range of a graph's layers to its nodes. */
#ifndef EVENARM_ENGINE_GRAPH_REPLAYER_H
#define EVENARM_ENGINE_GRAPH_REPLAYER_H

#include "engine/graph/comm_plan.h"
#include "engine/graph/sweeps.h"

/* One local partition's state, and its part of the present layer. */
struct partition_state {
    double *nodes;
    double *saved; /* for each scaling of the shard, the value before it */
    const uint32_t *endpoints;
    const struct layer_core *core;
};

struct replayer {
    /* The caller sets these, and each partition's `nodes` and `saved`. */
    const struct replay_request *request;
    struct world *world;
    struct thread_pool *pool;
    size_t stride; /* doubles in a node */
    /* Takes the sinks' signs through the transposed layers, where it would otherwise take the
     * sources' coefficients through the layers. */
    bool transposed;
    bool back; /* undoes the layers, and adds their derivatives to `gradient` */
    double *gradient;

    bool transfers; /* the present layer does, and rotates nothing */
    struct rotation_terms rotation;
    struct powers powers;
    struct comm_plan comm;
    struct mem_block parts;
    struct mem_block slots;
    struct mem_block slopes; /* one for each task, so their sum is the same on any threads */
};

/* Sizes everything for the widest layer, so that nothing can fail once messages are under way. */
bool replayer_reserve(struct replayer *replayer);

static inline struct partition_state *replayer_part(const struct replayer *replayer, uint32_t local)
{
    return (struct partition_state *)replayer->parts.data + local;
}

/* Collective. */
bool replayer_run_layer(struct replayer *replayer, size_t layer, struct error *error);

void replayer_release(struct replayer *replayer);

#endif
