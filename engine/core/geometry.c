/* How many threads and partitions each rank gets. */
#include "engine/core/state.h"

#include <omp.h>
#include <sched.h>
#include <stdlib.h>

/* Small partitions keep a gate's join in the cache, and even out the threads. */
enum {
    PARTITIONS_A_THREAD = 16
};

/* Ranks that were bound to a whole socket, or to nothing, share its CPUs out among them. */
static uint32_t own_cpus(const struct world *world)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        CPU_ZERO(&allowed);
    int sharers[CPU_SETSIZE];
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++)
        sharers[cpu] = CPU_ISSET(cpu, &allowed);
    if (world->ranks > 1) {
        MPI_Comm node;
        MPI_Comm_split_type(world->communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
        MPI_Allreduce(MPI_IN_PLACE, sharers, CPU_SETSIZE, MPI_INT, MPI_SUM, node);
        MPI_Comm_free(&node);
    }
    int most = 1;
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &allowed) && sharers[cpu] > most)
            most = sharers[cpu];
    /* OpenMP still knows the whole set after OMP_PROC_BIND has narrowed this thread to one CPU. */
    int cpus = omp_get_num_procs() / most;
    return cpus > 1 ? (uint32_t)cpus : 1;
}

static uint32_t default_threads(const struct world *world)
{
    uint32_t threads = own_cpus(world);
    if (getenv("OMP_NUM_THREADS"))
        threads = (uint32_t)omp_get_max_threads();
    threads = (uint32_t)-world_max(world, -(double)threads);
    return threads < CORE_MAX_THREADS ? threads : CORE_MAX_THREADS;
}

uint32_t core_default_partitions(uint32_t ranks, uint32_t threads)
{
    uint32_t partitions = 1;
    while (partitions < PARTITIONS_A_THREAD * threads &&
           (uint64_t)ranks * partitions * 2 <= CORE_MAX_WORLD)
        partitions *= 2;
    return partitions;
}

bool core_divide(struct world *world, const struct core_options *options, struct error *error)
{
    if (options->threads > CORE_MAX_THREADS)
        return error_set(error, STATUS_BAD_INPUT, "%u threads are more than the limit of %d",
                         options->threads, CORE_MAX_THREADS);
    uint32_t threads = options->threads ? options->threads : default_threads(world);
    uint32_t partitions =
        options->partitions ? options->partitions : core_default_partitions(world->ranks, threads);
    if ((uint64_t)world->ranks * partitions > CORE_MAX_WORLD)
        return error_set(error, STATUS_BAD_INPUT,
                         "%u ranks of %u partitions are more than the limit of %d in all",
                         world->ranks, partitions, CORE_MAX_WORLD);
    world_divide(world, partitions, threads);
    return true;
}
