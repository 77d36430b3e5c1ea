/* Bounds on what the operator's terms may contain, carried forward gate by gate. They tell which
 * gates a window can leave out, and which can make no new term, so that rows stay as narrow as the
 * operator. Every rank holds the same bounds. */
#ifndef EVENARM_ENGINE_BLOCKS_REACH_H
#define EVENARM_ENGINE_BLOCKS_REACH_H

#include "engine/kernels/step.h"

/* About the terms that have one bit of the problem. A term is *hot* if it is large enough to pass
 * min_coeff at some rotation of the circuit. */
struct reach_bit {
    double norm; /* at least their 2-norm */
    bool present;
    bool hot;
};

struct reach {
    const struct problem *problem;
    double norm;  /* at least the operator's 2-norm; infinite once a transfer may have raised it */
    bool all_hot; /* any term may be hot, whatever its bits */
    struct mem_block bits;
};

/* Each includes those before it. */
enum gate_effect {
    EFFECT_NONE,
    EFFECT_SCALES, /* multiplies some coefficients, but no term passes */
    EFFECT_MIXES,
};

/* The caller releases `bits` from the scratch account. False if memory is short. */
bool reach_init(struct reach *reach, const struct operator_share *share);

/* Bounds an operator of which only its sites and its sum of squares are known. */
void reach_assume_all(struct reach *reach, const struct operator_share *share, double squares);

/* Starts again from two rows: the OR of all terms, and that of the hot ones. */
void reach_measure(struct reach *reach, const struct operator_share *share, const uint64_t *present,
                   const uint64_t *hot);

/* Moves the bounds past a step whose effect is known to be at most `most`. */
enum gate_effect reach_advance(struct reach *reach, uint32_t id, enum gate_effect most);

#endif
