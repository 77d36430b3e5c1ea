#include "harness/measure/host_context.h"

#include "schemas/util/alloc.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void name_host(struct host_context *host)
{
    /* Slurm's name for the node is the one that the job's node list uses. But Hydra, the launcher
     * of MPICH and Intel MPI, hands the first node's name to every rank. */
    const char *node = getenv("MPI_LOCALRANKID") ? NULL : getenv("SLURMD_NODENAME");
    if (node && node[0])
        snprintf(host->name, sizeof host->name, "%s", node);
    else
        gethostname(host->name, sizeof host->name - 1);
}

static bool load_topology(struct host_context *host, struct error *error)
{
    if (hwloc_topology_init(&host->topology) != 0)
        return error_errno(error, STATUS_INCOMPLETE, "cannot read this machine's topology");
#if HWLOC_API_VERSION >= 0x00020500
    /* Otherwise hwloc runs on every CPU, including those where other ranks are already running. */
    hwloc_topology_set_flags(host->topology, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
#endif
    if (hwloc_topology_load(host->topology) != 0 || !cpus_of_thread(0, &host->allowed))
        return error_errno(error, STATUS_INCOMPLETE, "cannot read this machine's topology");
    host->can_pin = hwloc_topology_is_thissystem(host->topology);
    return true;
}

struct host_context *host_context_create(const char *own_folder, struct error *error)
{
    struct host_context *host = xcalloc(1, sizeof *host);
    name_host(host);
    host->meter = meter_create(own_folder, error);
    if (host->meter && load_topology(host, error))
        return host;
    host_context_destroy(host);
    return NULL;
}

void host_context_destroy(struct host_context *host)
{
    if (!host)
        return;
    meter_destroy(host->meter);
    if (host->topology)
        hwloc_topology_destroy(host->topology);
    digests_release(&host->digests);
    counters_destroy(host->counters);
    free(host);
}
