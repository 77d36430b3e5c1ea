/* The exact answer for a few noisy qubits, from the density matrix and each channel's Kraus
 * operators. It shares no algebra with the engine. */
#ifndef EVENARM_TESTS_ENGINE_ORACLE_DENSITY_MATRIX_H
#define EVENARM_TESTS_ENGINE_ORACLE_DENSITY_MATRIX_H

#include "engine/problem/problem.h"

enum {
    DENSITY_MAX_SITES = 4
};

/* For a Pauli problem. Truncation is ignored. */
double density_matrix_value(const struct problem *problem, const double *parameters);

#endif
