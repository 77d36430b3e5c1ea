/* Propagates the observable through the circuit, last gate first. */
#ifndef EVENARM_ENGINE_PROPAGATE_PROPAGATE_H
#define EVENARM_ENGINE_PROPAGATE_PROPAGATE_H

#include "engine/kernels/kernels.h"
#include "engine/propagate/tape.h"

/* Sums over the sine parts that truncation dropped. */
struct dropped_sums {
    double squares;
    double magnitudes;
};

struct propagation {
    struct operator_share *share;
    const struct kernels *kernels;
    struct tape *tapes;           /* one for each local partition, or NULL */
    struct dropped_sums *dropped; /* one for each local partition, or NULL */
    bool (*after_gate)(void *context, size_t gates_done); /* or NULL; false stops the run */
    void *context;
};

/* Collective. Leaves the evolved operator in the share, frozen and without dead rows. */
bool propagate(const struct propagation *propagation, struct error *error);

#endif
