/* The engine's rule, truncation included, applied word for word to a sorted list of terms.
 *
 * Each term carries two coefficients. The first, at the problem's own parameters, decides what
 * passes. The second follows those decisions at other parameters, with its derivatives, which is
 * what a replay of the graph must give. */
#ifndef EVENARM_TESTS_ENGINE_ORACLE_LITERAL_H
#define EVENARM_TESTS_ENGINE_ORACLE_LITERAL_H

#include "engine/kernels/step.h"

enum {
    LITERAL_MAX_PARAMETERS = 10,
};

/* A planted fault, to show that the checks are able to fail. */
enum literal_fault {
    LITERAL_SOUND,
    LITERAL_NO_CLIFFORD_RESCUE, /* at a Clifford, a term that fails dies whatever its partner does
                                 */
};

struct literal_term {
    uint16_t *bits;
    uint32_t count;
    double coeff;
    double replayed;
    double slopes[LITERAL_MAX_PARAMETERS];
};

struct literal {
    struct literal_term *terms;
    size_t count;
    double expectation;
    double energy;
    double gradient[LITERAL_MAX_PARAMETERS];
    double dropped_squares; /* of the sine parts that were not exchanged */
    double dropped_sizes;
};

struct literal literal_run(const struct problem *problem, const double *replay_parameters,
                           enum literal_fault fault);
/* What a run may have besides the problem's limits. Where the floor raises a sine or cosine, the
 * oracle takes the engine's number, which is a free choice. */
struct literal_rule {
    enum literal_fault fault;
    struct angle_floor floor;
    bool drop_small;
};

struct literal literal_run_by(const struct problem *problem, const double *replay_parameters,
                              struct literal_rule rule);
void literal_release(struct literal *literal);

/* NULL if the term is absent. */
struct literal_term *literal_find(const struct literal *literal, const uint16_t *bits,
                                  uint32_t count);

#endif
