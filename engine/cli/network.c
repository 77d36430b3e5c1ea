/* `evenarm-engine network`: measures what `plan` needs to know of a cluster's messages. */
#include "schemas/util/network.h"
#include "engine/cli/command.h"
#include "schemas/util/alloc.h"
#include "schemas/util/number.h"
#include "schemas/util/sort.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const char help[] =
    "Measures latency, bandwidth and MPI's start-up, and prints them as the \"network\" of a "
    "site file. Start it with two ranks on each of two nodes to measure both paths.\v"
    "Examples:\n"
    "  srun -N 2 -n 4 --mpi=pmix evenarm-engine network >> my-cluster.yaml\n"
    "  mpirun -n 2 evenarm-engine network";

enum {
    LONG_BYTES = 1 << 20,
    MOST_ROUNDS = 401,
    LEAST_ROUNDS = 5,
};

#define SECONDS_PER_SIZE 0.2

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
                           (count + 1 < LEAST_ROUNDS || start - begin < SECONDS_PER_SIZE));
        MPI_Sendrecv(buffer, bytes, MPI_BYTE, partner, 0, buffer + LONG_BYTES, bytes, MPI_BYTE,
                     partner, 0, communicator, MPI_STATUS_IGNORE);
        seconds[count] = clock_seconds() - start;
        more = buffer[partner == 0 ? LONG_BYTES : 0];
    }
    return sort_median(seconds, count);
}

/* Collective. Measures the path from rank 0 to the lowest other rank that is a candidate, if any.
 */
static void measure_path(const struct ranks *ranks, bool is_candidate, char *buffer,
                         struct network_path *path)
{
    MPI_Comm communicator = ranks->communicator;
    int rank = ranks->rank;
    int chosen = is_candidate && rank > 0 ? rank : ranks->count;
    MPI_Allreduce(MPI_IN_PLACE, &chosen, 1, MPI_INT, MPI_MIN, communicator);
    if (chosen == ranks->count || (rank != 0 && rank != chosen))
        return;
    int partner = rank == 0 ? chosen : 0;
    path->latency = time_swap(communicator, partner, buffer, sizeof(double));
    path->bandwidth = LONG_BYTES / time_swap(communicator, partner, buffer, LONG_BYTES);
}

static void measure_paths(const struct ranks *ranks, struct network *network)
{
    int lowest_on_node = ranks->rank;
    MPI_Comm node;
    MPI_Comm_split_type(ranks->communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Allreduce(MPI_IN_PLACE, &lowest_on_node, 1, MPI_INT, MPI_MIN, node);
    MPI_Comm_free(&node);
    SCOPED_FREE char *buffer = memset(xmalloc(2 * LONG_BYTES), 1, 2 * LONG_BYTES);
    measure_path(ranks, lowest_on_node == 0, buffer, &network->within_node);
    measure_path(ranks, lowest_on_node != 0, buffer, &network->between_nodes);
}

static void print_path(const char *name, struct network_path path)
{
    if (path.bandwidth > 0)
        printf("  %s: {latency: %.2fus, bandwidth: %.0fkB}\n", name, fmax(1e6 * path.latency, 0.01),
               ceil(path.bandwidth / 1e3));
}

bool command_network(const struct ranks *ranks, int argc, char **argv, struct error *error)
{
    if (!command_parse(ranks, argc, argv, NULL, help, &(struct option_group){0}, NULL, error))
        return false;
    if (ranks->count < 2)
        return error_set(error, STATUS_BAD_INPUT,
                         "it takes two ranks or more; try 'mpirun -n 2 evenarm-engine network'");
    struct network network = {.startup_seconds = ranks->startup_seconds};
    MPI_Allreduce(MPI_IN_PLACE, &network.startup_seconds, 1, MPI_DOUBLE, MPI_MAX,
                  ranks->communicator);
    measure_paths(ranks, &network);
    if (ranks->rank != 0)
        return true;
    puts("network:");
    print_path("within_node", network.within_node);
    print_path("between_nodes", network.between_nodes);
    printf("  startup: %.0fms\n", ceil(1e3 * network.startup_seconds));
    return true;
}
