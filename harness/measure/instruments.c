#include "harness/measure/instruments.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void name_host(struct instruments *instruments)
{
    /* Slurm's name for the node is the one that the job's node list uses. But Hydra, the launcher
     * of MPICH and Intel MPI, hands the first node's name to every rank. */
    const char *node = getenv("MPI_LOCALRANKID") ? NULL : getenv("SLURMD_NODENAME");
    if (node && node[0])
        snprintf(instruments->host, sizeof instruments->host, "%s", node);
    else
        gethostname(instruments->host, sizeof instruments->host - 1);
}

static bool load_topology(struct instruments *instruments, struct error *error)
{
    if (hwloc_topology_init(&instruments->topology) != 0)
        return error_no_memory(error);
#if HWLOC_API_VERSION >= 0x00020500
    /* Or hwloc would visit every CPU, including those where other ranks are already running. */
    hwloc_topology_set_flags(instruments->topology, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
#endif
    if (hwloc_topology_load(instruments->topology) != 0 ||
        !cpus_of_thread(0, &instruments->allowed))
        return error_errno(error, STATUS_INCOMPLETE, "cannot read this machine's topology");
    instruments->can_pin = hwloc_topology_is_thissystem(instruments->topology);
    return true;
}

struct instruments *instruments_create(const char *own_folder, struct error *error)
{
    struct instruments *instruments = calloc(1, sizeof *instruments);
    if (!instruments) {
        error_format(error, STATUS_INCOMPLETE, "out of memory");
        return NULL;
    }
    name_host(instruments);
    instruments->meter = meter_create(own_folder, error);
    if (instruments->meter && load_topology(instruments, error))
        return instruments;
    instruments_destroy(instruments);
    return NULL;
}

void instruments_destroy(struct instruments *instruments)
{
    if (!instruments)
        return;
    meter_destroy(instruments->meter);
    if (instruments->topology)
        hwloc_topology_destroy(instruments->topology);
    digests_release(&instruments->digests);
    counters_destroy(instruments->counters);
    free(instruments);
}
