/* Stands in for a graph that would take too much memory. The circuit is cut into segments, and the
 * operator at each cut is kept as a checkpoint. A replay propagates each segment again from its
 * checkpoint, builds its graph, replays that, and frees it.
 *
 * Segments always propagate at the parameters of the checkpoints, so that they make the same rows
 * every time, and their graphs join up to the graph of the whole circuit. Each checkpoint also has
 * the values of its rows at the parameters of the last replay. A replay at other parameters first
 * brings those up to date, which builds every segment once more. */
#ifndef EVENARM_ENGINE_GRAPH_CHECKPOINTS_H
#define EVENARM_ENGINE_GRAPH_CHECKPOINTS_H

#include "engine/graph/graph.h"

struct checkpoint_request {
    struct propagation
        propagation; /* of the whole circuit, without tapes; its share is not changed */
    const struct layout *layout;
    bool keep_all;
    bool check_symmetry;
    bool true_angles; /* the propagation's floor raises none */
    /* During replays, takes the place of the propagation's after_gate(), and of go_on(). */
    bool (*keep_replaying)(void *context, size_t done);
    void *context;
};

/* Starts as {0}, and must not move. */
struct checkpoints {
    size_t count;
    int64_t bytes;          /* on this rank */
    int64_t operator_bytes; /* the part of `bytes` in the account of the terms */

    struct checkpoint_request request;
    struct problem problem;      /* with the checkpoints' parameters and limits */
    struct operator_share share; /* of the segment that is being propagated */
    bool has_values;             /* at `value_parameters` */
    struct mem_block list;
    struct mem_block parameters;
    struct mem_block value_parameters;
};

/* The bytes that a checkpoint of this operator would take. */
int64_t checkpoint_bytes(const struct operator_share *share);

/* Collective. `cuts` are the numbers of gates applied before each of at least one checkpoint,
 * ascending, above 0 and below the number of gates. Call checkpoints_release() after a failure too.
 */
bool checkpoints_create(struct checkpoints *checkpoints, struct checkpoint_request request,
                        const size_t *cuts, size_t count, struct error *error);

/* Collective. As graph_replay(); `gradient` may be NULL. */
bool checkpoints_replay(struct checkpoints *checkpoints, const double *parameters, double *energy,
                        double *gradient, struct error *error);

void checkpoints_release(struct checkpoints *checkpoints);

#endif
