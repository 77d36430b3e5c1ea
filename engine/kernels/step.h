/* One gate, worked out into what the kernels need to apply it. */
#ifndef EVENARM_ENGINE_KERNELS_STEP_H
#define EVENARM_ENGINE_KERNELS_STEP_H

#include "engine/terms/generator.h"
#include "engine/terms/operator.h"

#include <math.h>

enum step_kind {
    STEP_NOTHING,  /* the identity, or a fixed multiple of 2 pi */
    STEP_NEGATE,   /* a fixed odd multiple of pi */
    STEP_CLIFFORD, /* a fixed odd multiple of pi / 2 */
    STEP_ROTATE,
    STEP_DAMP,     /* multiplies the rows that anticommute with one Pauli factor by `cos` */
    STEP_TRANSFER, /* each row with Z on one site adds `sin` times itself to that with I there */
};

/* A rotation is one step, and a channel up to three. A step's id is its gate's index, plus its
 * place among the gate's steps shifted by STEP_PART_SHIFT. */
enum {
    STEP_PART_SHIFT = 28
};

static inline uint32_t step_id(uint32_t gate, uint32_t part)
{
    return gate | part << STEP_PART_SHIFT;
}

static inline uint32_t step_id_gate(uint32_t id)
{
    return id & ((UINT32_C(1) << STEP_PART_SHIFT) - 1);
}

/* Near a multiple of pi / 2, a gate's sine or cosine is too small for its terms to pass min_coeff,
 * although they carry the derivative by its angle. While a graph is recorded, a sine or cosine
 * below `below` of a gate with a parameter is therefore raised to about `to`. That only decides
 * which terms the graph holds; a replay uses the true angles. {0} raises nothing. */
struct angle_floor {
    double below;
    double to;
};

struct step_factors {
    double cos;
    double sin;
    bool raised; /* by the floor */
};

#define ANY_WEIGHT UINT32_MAX

struct step {
    enum step_kind kind;
    uint32_t id;
    double cos;
    double sin;
    double min_coeff;    /* negative if everything passes */
    uint32_t max_weight; /* or ANY_WEIGHT */
    bool overweight;     /* as in struct operator_share */
    uint32_t tag;

    struct angle_floor floor;
    double hot_sin;   /* the largest sine of any rotation to which min_coeff applies */
    double hot_limit; /* the min_coeff in force; a row is hot if |hot_sin * c| exceeds it */

    /* Bits from here on are numbered as in a row; see site_map.h. */
    uint16_t *bits; /* the gate's own; the first tells the two ends of a pair apart */
    uint32_t bit_count;
    uint16_t *against; /* the bits that anticommute with the gate */
    uint32_t against_count;
    struct generator generator;

    const double *powers;       /* the pending cosine to the powers 0 to `most_pending` */
    const double *flush_powers; /* if not NULL, apply all pending scales with these first */
    uint32_t most_pending;

    struct mem_block memory;
};

/* For a channel, the kind of its first step. */
enum step_kind step_kind_of(const struct circuit_gate *gate);

/* The steps of a gate, in the order in which they act on the operator. */
uint32_t gate_step_count(const struct circuit_gate *gate);
enum step_kind step_kind_at(const struct problem *problem, uint32_t id);
struct step_factors step_factors_at(const struct problem *problem, uint32_t id,
                                    const double *parameters, struct angle_floor floor);

/* Whether the steps with these ids have the same cosine for all parameters. */
bool step_same_cosine(const struct problem *problem, uint32_t first, uint32_t second);

/* The factor with which the terms that a channel's step acts on anticommute: bit 0 is its X bit,
 * and bit 1 its Z bit. */
unsigned step_channel_letter(const struct problem *problem, uint32_t id);

/* The largest sine of any rotation to which min_coeff applies. */
double step_hot_sin(const struct problem *problem, struct angle_floor floor);

/* The kinds that a graph has layers for. */
static inline bool step_is_recorded(enum step_kind kind)
{
    return kind >= STEP_ROTATE;
}

static inline uint32_t gate_layer_count(const struct circuit_gate *gate)
{
    return step_is_recorded(step_kind_of(gate)) ? gate_step_count(gate) : 0;
}

/* The kinds that add to the pending scales. */
static inline bool step_scales(enum step_kind kind)
{
    return kind == STEP_ROTATE || kind == STEP_DAMP;
}

/* The angle of a gate for these parameters. */
double gate_angle(const struct circuit_gate *gate, const double *parameters);

bool step_init(struct step *step, const struct operator_share *share, struct angle_floor floor);
void step_release(struct step *step, const struct operator_share *share);

/* Collective. Sets the step to `id`, and moves the operator's tags past it. Call for every step of
 * every gate, last gate first. A gate beyond the sites that the operator has reached becomes
 * STEP_NOTHING.
 *
 * A Clifford gate G turns each anticommuting M into GM where it stands. XOR-ing tag(G) into the
 * tags of the bits that anticommute with G makes tag(GM) what tag(M) was, so no row changes its
 * owner. */
void step_advance(struct step *step, struct operator_share *share, uint32_t id);

ALWAYS_INLINE bool step_is_hot(const struct step *step, double coeff)
{
    return fabs(step->hot_sin * coeff) > step->hot_limit;
}

/* Returns false if this gate needs no communication. */
bool step_has_offers(const struct step *step);

#endif
