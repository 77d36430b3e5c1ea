#include "harness/measure/host_context.h"

#include "schemas/util/alloc.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void name_host(struct host_context *host_context)
{
    /* Slurm's name for the node is the one that the job's node list uses. But Hydra, the launcher
     * of MPICH and Intel MPI, hands the first node's name to every rank. */
    const char *node = getenv("MPI_LOCALRANKID") ? NULL : getenv("SLURMD_NODENAME");
    if (node && node[0])
        snprintf(host_context->host, sizeof host_context->host, "%s", node);
    else
        gethostname(host_context->host, sizeof host_context->host - 1);
}

static bool load_topology(struct host_context *host_context, struct error *error)
{
    if (hwloc_topology_init(&host_context->topology) != 0)
        return error_errno(error, STATUS_INCOMPLETE, "cannot read this machine's topology");
#if HWLOC_API_VERSION >= 0x00020500
    /* Otherwise hwloc runs on every CPU, including those where other ranks are already running. */
    hwloc_topology_set_flags(host_context->topology, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
#endif
    if (hwloc_topology_load(host_context->topology) != 0 ||
        !cpus_of_thread(0, &host_context->allowed))
        return error_errno(error, STATUS_INCOMPLETE, "cannot read this machine's topology");
    host_context->can_pin = hwloc_topology_is_thissystem(host_context->topology);
    return true;
}

struct host_context *host_context_create(const char *own_folder, struct error *error)
{
    struct host_context *host_context = xcalloc(1, sizeof *host_context);
    name_host(host_context);
    host_context->meter = meter_create(own_folder, error);
    if (host_context->meter && load_topology(host_context, error))
        return host_context;
    host_context_destroy(host_context);
    return NULL;
}

void host_context_destroy(struct host_context *host_context)
{
    if (!host_context)
        return;
    meter_destroy(host_context->meter);
    if (host_context->topology)
        hwloc_topology_destroy(host_context->topology);
    digests_release(&host_context->digests);
    counters_destroy(host_context->counters);
    free(host_context);
}
