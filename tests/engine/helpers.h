/* Short ways for the engine's tests to get a problem or a result. Any failure fails the test. */
#ifndef EVENARM_TESTS_ENGINE_HELPERS_H
#define EVENARM_TESTS_ENGINE_HELPERS_H

#include "engine/input/load.h"
#include "tests/support/support.h"

/* Ranks outnumber the cores, and a wait must not be able to hang the suite. With ob1, OpenMPI
 * starts without looking for a network. */
#define MPIRUN                                                                                   \
    "mpirun --oversubscribe --bind-to none --mca mpi_yield_when_idle 1 --mca pml ob1 --timeout " \
    "300"

/* scratch_enter(), and one thread for the programs that a test starts. */
void engine_scratch_enter(void);

/* Either format. The caller destroys the problem. `observable` may be NULL. */
struct problem *problem_of(const char *text, const char *observable);

/* The message with which `text` is refused as bad input. It is read as a file called "in". */
const char *refusal_of(const char *text);

/* The engine's expectation value, on one partition. */
double propagated(const struct problem *problem);

/* The result of `evenarm-engine run ARGUMENTS --json -`. */
json_t *engine_result(const char *format, ...) PRINTF_LIKE(1, 2);
double metric_of(const json_t *result, const char *name);

#endif
