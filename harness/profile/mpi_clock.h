/* The MPI clock: a library that is preloaded into a profiled launch, and times its calls of MPI. */
#ifndef EVENARM_HARNESS_PROFILE_MPI_CLOCK_H
#define EVENARM_HARNESS_PROFILE_MPI_CLOCK_H

#include <stdint.h>

#define MPI_CLOCK_LIBRARY "libevenarm-mpi-clock.so"

/* Names a file, to which each process appends one reading at the end of MPI_Finalize. */
#define MPI_CLOCK_VARIABLE "EVENARM_MPI_CLOCK_FILE"

struct mpi_clock_reading {
    int64_t rank;
    int64_t nanoseconds;     /* since the end of MPI_Init */
    int64_t mpi_nanoseconds; /* of those, with at least one thread in a call that may wait */
};

#endif
