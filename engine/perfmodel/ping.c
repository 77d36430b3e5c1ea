#include "engine/perfmodel/ping.h"

#include "schemas/util/number.h"
#include "schemas/util/sort.h"

#include <stdlib.h>
#include <string.h>

enum {
    LONG_BYTES = 1 << 20,
    MOST_ROUNDS = 401,
    LEAST_ROUNDS = 5,
};

#define SECONDS_A_SIZE 0.2

/* The median time in which two ranks swap `bytes`, as the engine's exchanges do. Rank 0 says in the
 * first byte whether more is to come, so that a slow path does not take long. */
static double time_swap(MPI_Comm communicator, int partner, char *buffer, int bytes)
{
    double seconds[MOST_ROUNDS];
    double begin = clock_seconds();
    size_t count = 0;
    for (bool more = true; more; count++) {
        double start = clock_seconds();
        buffer[0] = (char)(count + 1 < MOST_ROUNDS &&
                           (count + 1 < LEAST_ROUNDS || start - begin < SECONDS_A_SIZE));
        MPI_Sendrecv(buffer, bytes, MPI_BYTE, partner, 0, buffer + LONG_BYTES, bytes, MPI_BYTE,
                     partner, 0, communicator, MPI_STATUS_IGNORE);
        seconds[count] = clock_seconds() - start;
        more = buffer[partner == 0 ? LONG_BYTES : 0];
    }
    return sort_median(seconds, count);
}

static void measure_path(MPI_Comm communicator, bool is_candidate, char *buffer,
                         struct network_path *path)
{
    int rank = 0;
    int count = 0;
    MPI_Comm_rank(communicator, &rank);
    MPI_Comm_size(communicator, &count);
    int chosen = is_candidate && rank > 0 ? rank : count;
    MPI_Allreduce(MPI_IN_PLACE, &chosen, 1, MPI_INT, MPI_MIN, communicator);
    if (chosen == count || (rank != 0 && rank != chosen))
        return;
    int partner = rank == 0 ? chosen : 0;
    path->latency = time_swap(communicator, partner, buffer, sizeof(double));
    path->bandwidth = LONG_BYTES / time_swap(communicator, partner, buffer, LONG_BYTES);
}

bool ping_measure(MPI_Comm communicator, struct network *network, struct error *error)
{
    char *buffer = malloc(2 * LONG_BYTES);
    int ready = buffer != NULL;
    MPI_Allreduce(MPI_IN_PLACE, &ready, 1, MPI_INT, MPI_MIN, communicator);
    if (!ready || !buffer) {
        free(buffer);
        return error_no_memory(error);
    }
    memset(buffer, 1, 2 * LONG_BYTES);
    int lowest = 0;
    MPI_Comm node;
    MPI_Comm_rank(communicator, &lowest);
    MPI_Comm_split_type(communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Allreduce(MPI_IN_PLACE, &lowest, 1, MPI_INT, MPI_MIN, node);
    MPI_Comm_free(&node);
    measure_path(communicator, lowest == 0, buffer, &network->within_node);
    measure_path(communicator, lowest != 0, buffer, &network->between_nodes);
    free(buffer);
    return true;
}
