/* One gate, worked out into what the kernels need to apply it. */
#ifndef EVENARM_ENGINE_KERNELS_STEP_H
#define EVENARM_ENGINE_KERNELS_STEP_H

#include "engine/terms/operator.h"

#include <math.h>

enum step_kind {
    STEP_NOTHING,  /* the identity, or a fixed multiple of 2 pi */
    STEP_NEGATE,   /* a fixed odd multiple of pi */
    STEP_CLIFFORD, /* a fixed odd multiple of pi / 2 */
    STEP_ROTATE,
};

#define ANY_WEIGHT UINT32_MAX

struct step {
    enum step_kind kind;
    uint32_t gate;
    double cos;
    double sin;
    double min_coeff;    /* negative if everything passes */
    uint32_t max_weight; /* or ANY_WEIGHT */
    bool overweight;     /* as in struct operator_share */
    uint32_t tag;
    uint32_t phase; /* of i times the gate's term */

    double hot_sin;   /* the largest sine of any rotation to which min_coeff applies */
    double hot_limit; /* a row is hot if |hot_sin * c| exceeds this */

    /* Bits from here on are numbered as in a row; see site_map.h. */
    uint16_t *bits; /* the gate's own; the first tells the two ends of a pair apart */
    uint32_t bit_count;
    uint16_t *against; /* the bits that anticommute with the gate */
    uint32_t against_count;
    uint64_t *term;
    uint64_t *swaps; /* the bits that pass an odd number of the gate's factors in a product */

    const double *powers;       /* the pending cosine to the powers 0 to `most_pending` */
    const double *flush_powers; /* if not NULL, apply all pending scales with these first */
    uint32_t most_pending;

    struct mem_block memory;
};

enum step_kind step_kind_of(const struct circuit_gate *gate);

/* The angle of a gate for these parameters. */
double gate_angle(const struct circuit_gate *gate, const double *parameters);

bool step_init(struct step *step, const struct operator_share *share);
void step_release(struct step *step, const struct operator_share *share);

/* Collective. Sets the step to a gate, and moves the operator's tags past it. Call for every gate,
 * last first. A gate beyond the sites that the operator has reached becomes STEP_NOTHING.
 *
 * A Clifford gate G turns each anticommuting M into GM where it stands. XOR-ing tag(G) into the
 * tags of the bits that anticommute with G makes tag(GM) what tag(M) was, so no row changes its
 * owner. */
void step_advance(struct step *step, struct operator_share *share, uint32_t gate);

ALWAYS_INLINE bool step_is_hot(const struct step *step, double coeff)
{
    return fabs(step->hot_sin * coeff) > step->hot_limit;
}

/* Returns false if this gate needs no communication. */
bool step_has_offers(const struct step *step);

#endif
