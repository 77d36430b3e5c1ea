/* Measures what messages cost between the ranks of a communicator. */
#ifndef EVENARM_ENGINE_PERFMODEL_PING_H
#define EVENARM_ENGINE_PERFMODEL_PING_H

#include "schemas/util/error.h"
#include "schemas/util/network.h"

#include <mpi.h>

/* Collective. Rank 0 gets the paths to the nearest rank on its own node and to the nearest on
 * another; one that does not exist is left as it was. */
bool ping_measure(MPI_Comm communicator, struct network *network, struct error *error);

#endif
