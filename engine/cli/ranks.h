/* The processes that run this command together: those of a launcher, or this one alone.
 * Only the first rank reads and writes files, so no other needs to see them. */
#ifndef EVENARM_ENGINE_CLI_RANKS_H
#define EVENARM_ENGINE_CLI_RANKS_H

#include "engine/problem/problem.h"

#include <mpi.h>

struct ranks {
    MPI_Comm communicator; /* MPI_COMM_NULL when alone */
    int rank;
    int count;
    double startup_seconds; /* that MPI took to start */
};

#define RANKS_ALONE ((struct ranks){MPI_COMM_NULL, 0, 1, 0})

/* Starts MPI if a launcher started this process, or as EVENARM_MPI=0 or 1 says. `ranks` must be
 * RANKS_ALONE. */
bool ranks_start(struct ranks *ranks, struct error *error);
void ranks_stop(struct ranks *ranks);

/* The rest are collective. */

/* True if every rank is `ok`. Otherwise all get the error of the first that is not. */
bool ranks_agree(const struct ranks *ranks, bool ok, struct error *error);

/* Both broadcast from the first rank. ranks_share_problem() gives each other rank a new problem,
 * without the inputs' names, which that rank must destroy. */
void ranks_share(const struct ranks *ranks, void *bytes, size_t size);
void ranks_share_problem(const struct ranks *ranks, struct problem **shared);

#endif
