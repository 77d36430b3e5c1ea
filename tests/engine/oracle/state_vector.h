/* The exact answer for a few sites, from all 2^n amplitudes. Site j is bit j of an index.
 * Like the other oracles it shares no algebra with the engine, and aborts when memory is short. */
#ifndef EVENARM_TESTS_ENGINE_ORACLE_STATE_VECTOR_H
#define EVENARM_TESTS_ENGINE_ORACLE_STATE_VECTOR_H

#include "engine/problem/problem.h"

#include <complex.h>

/* The amplitudes after the circuit, for the caller to free. Truncation is ignored. */
double complex *state_vector_evolve(const struct problem *problem, const double *parameters);

/* The problem's observable in that state, which may come from elsewhere. */
double state_vector_measure(const struct problem *problem, const double complex *state);

double state_vector_value(const struct problem *problem, const double *parameters);

#endif
