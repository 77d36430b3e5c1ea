/* Propagates the observable through the circuit, last gate first. */
#ifndef EVENARM_ENGINE_PROPAGATE_PROPAGATE_H
#define EVENARM_ENGINE_PROPAGATE_PROPAGATE_H

#include "engine/kernels/kernels.h"
#include "engine/propagate/tape.h"
#include "engine/propagate/trim.h"

struct propagation {
    struct operator_share *share;
    const struct kernels *kernels;
    struct tape *tapes;           /* one for each local partition, or NULL */
    struct dropped_sums *dropped; /* one for each local partition, or NULL */
    bool (*after_gate)(void *context, size_t gates_done); /* or NULL; false stops the run */
    void *context;

    /* All of these may be left zero. */
    struct angle_floor floor;
    bool resume;        /* start from the operator in the share, and not from the observable */
    bool drop_small;    /* remove each term that a gate leaves at or below min_coeff */
    uint64_t max_terms; /* after a gate that leaves more terms, raise min_coeff and remove some */
    double *raised_min_coeff; /* needed with max_terms; gets each new min_coeff */
    /* For one segment of the circuit: the gates that were applied before it, and those that it
     * leaves. A segment that resumes starts from the min_coeff in `raised_min_coeff`. */
    size_t gates_before;
    size_t gates_after;
    /* For a time series. `after_step` gets the value and the number of terms, over all ranks, after
     * every `step_gates` gates but the last. */
    size_t step_gates;
    void (*after_step)(void *context, double value, uint64_t terms);
};

/* Sets `tapes` to new ones, which `memory` holds. On failure the memory tracker has the cause. */
bool propagation_add_tapes(struct propagation *propagation, struct mem_block *memory);
void propagation_release_tapes(struct propagation *propagation, struct mem_block *memory);

/* Collective. Leaves the evolved operator in the share, frozen and without dead rows. */
bool propagate(const struct propagation *propagation, struct error *error);

#endif
