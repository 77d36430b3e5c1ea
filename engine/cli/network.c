/* `evenarm-engine network`: measures what `plan` needs to know of a cluster's messages. */
#include "engine/cli/command.h"
#include "engine/perfmodel/ping.h"

#include <math.h>

static const struct argp argp = {
    .doc =
        "Measures latency, bandwidth and MPI's start-up, and prints them as the \"network\" of a "
        "site file. Start it with two ranks on each of two nodes to measure both paths.\v"
        "Examples:\n"
        "  srun -N 2 -n 4 --mpi=pmix evenarm-engine network >> my-cluster.yaml\n"
        "  mpirun -n 2 evenarm-engine network",
};

static void print_path(const char *name, struct network_path path)
{
    if (path.bandwidth > 0)
        printf("  %s: {latency: %.2fus, bandwidth: %.0fkB}\n", name, fmax(1e6 * path.latency, 0.01),
               ceil(path.bandwidth / 1e3));
}

static bool network_command(const struct ranks *ranks, int argc, char **argv, struct error *error)
{
    if (!command_parse(ranks, &argp, argc, argv, NULL, error))
        return false;
    if (ranks->count < 2)
        return error_set(error, STATUS_BAD_INPUT,
                         "it takes two ranks or more; try 'mpirun -n 2 evenarm-engine network'");
    struct network network = {.startup_seconds = ranks->startup_seconds};
    MPI_Allreduce(MPI_IN_PLACE, &network.startup_seconds, 1, MPI_DOUBLE, MPI_MAX,
                  ranks->communicator);
    if (!ping_measure(ranks->communicator, &network, error))
        return false;
    if (ranks->rank != 0)
        return true;
    puts("network:");
    print_path("within_node", network.within_node);
    print_path("between_nodes", network.between_nodes);
    printf("  startup: %.0fms\n", ceil(1e3 * network.startup_seconds));
    return true;
}

const struct engine_command command_network = {
    "network", "Measure latency and bandwidth, for a site file", true, network_command};
