/* Fermionic operators, multiplied out into terms. Site j's annihilation operator is
 * (m(2j) + i m(2j + 1)) / 2. A problem in the Pauli basis gets the Jordan-Wigner image.
 *
 * A function that returns false has filled `error`, and leaves the problem's gates and observable
 * as they were. */
#ifndef EVENARM_ENGINE_PROBLEM_FERMION_H
#define EVENARM_ENGINE_PROBLEM_FERMION_H

#include "engine/problem/problem.h"
#include "schemas/util/string_map.h"

#include <complex.h>

enum {
    FERMION_MAX_LADDERS = 12, /* in one product, which makes 2 to that power Majorana products */
    FERMION_MAX_MAJORANAS = 64,
    FERMION_MAX_TERMS = 20000000,
    FERMION_MAX_GATE_TERMS = 4096,
};

struct ladder_product {
    uint32_t count;
    struct ladder_operator {
        uint16_t site;
        bool creates;
    } factors[FERMION_MAX_LADDERS];
};

/* Starts as {0}. Equal terms are added up as they come. */
struct fermion_sum {
    struct string_map keys; /* a term's index is that in `terms` */
    struct fermion_term {
        struct term term; /* Majorana factors, in `bits` */
        double complex coeff;
        double magnitudes; /* of all that was added, to tell a cancelled term from a small one */
        size_t origin;
    } * terms;
    uint16_t *bits;
    size_t bit_count, term_capacity, bit_capacity;
    size_t origin; /* the caller's mark for what is added next, such as an offset in its text */
};

void fermion_sum_release(struct fermion_sum *sum);

/* Adds a plain product of up to FERMION_MAX_MAJORANAS Majorana operators, in any order. */
bool fermion_sum_add_majoranas(struct fermion_sum *sum, const uint16_t *factors, uint32_t count,
                               double complex coeff, struct error *error);
bool fermion_sum_add_ladders(struct fermion_sum *sum, const struct ladder_product *product,
                             double complex coeff, struct error *error);

/* The next two refuse a sum that is not Hermitian, and then set `origin` to that of a term at
 * fault. */
bool problem_add_fermion_observable(struct problem *problem, struct fermion_sum *sum,
                                    struct error *error);

/* Appends exp(-i * angle * sum / 2), whose terms must commute. `gate` gives all but the term. */
bool problem_add_fermion_gate(struct problem *problem, struct fermion_sum *sum,
                              struct circuit_gate gate, struct error *error);

/* Appends exp(angle * (T - T^dagger)) for the product T. */
bool problem_add_excitation(struct problem *problem, const struct ladder_product *product,
                            struct circuit_gate gate, struct error *error);

#endif
