/* Holds the core to an oracle or to stored values. Collective, like the core; a difference is
 * described in `error`. */
#ifndef EVENARM_TESTS_ENGINE_ORACLE_AGREEMENT_H
#define EVENARM_TESTS_ENGINE_ORACLE_AGREEMENT_H

#include "engine/core/core.h"
#include "tests/engine/oracle/literal.h"

enum {
    AGREEMENT_VARIANTS = 12, /* three layouts x two routings x pruned or not */
};

/* One of the variants, by any number, with the symmetry check on in some. */
struct core_options agreement_options(uint64_t variant, uint32_t partitions, uint32_t threads);

/* The value, every term of the evolved operator, the dropped norm, and the energy and gradient both
 * at the problem's parameters and away from them. */
bool agreement_with_literal(const struct problem *problem, const struct core_options *options,
                            enum literal_fault fault, MPI_Comm communicator, struct error *error);

/* The random problem of `seed`, with a variant and a number of partitions and threads that follow
 * from it too. */
bool agreement_on_seed(uint64_t seed, MPI_Comm communicator, struct error *error);

/* The random noisy circuit of `seed`: its time series, its terms one by one, its continuation and
 * its gradient, and then its value and gradient under limits. */
bool agreement_with_density_matrix(uint64_t seed, MPI_Comm communicator, struct error *error);

bool agreement_near(const char *what, double found, double expected, double tolerance,
                    struct error *error);

/* `reference` is a row with "value" and perhaps "gradient", "max_weight" and "min_coeff". */
bool agreement_with_reference(const char *path, const json_t *reference,
                              const struct core_options *options, MPI_Comm communicator,
                              struct error *error);

#endif
