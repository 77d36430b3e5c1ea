#include "harness/measure/host_context.h"

#include "schemas/util/alloc.h"
#include "schemas/util/memory_limit.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void name_host(struct host_context *host)
{
    /* Slurm's name for the node is the one that the job's node list uses. */
    const char *node = getenv("SLURMD_NODENAME");
    if (node && node[0])
        snprintf(host->name, sizeof host->name, "%s", node);
    else
        gethostname(host->name, sizeof host->name - 1);
}

static hwloc_topology_t read_topology(bool with_devices, struct error *error)
{
    hwloc_topology_t topology = NULL;
    if (hwloc_topology_init(&topology) == 0) {
#if HWLOC_API_VERSION >= 0x00020500
        /* Otherwise hwloc runs on every CPU, including those where other ranks are already running.
         */
        hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
#endif
#if HWLOC_API_VERSION >= 0x00020100
        /* hwloc reads the devices from /sys itself. This plugin adds their names, and leaks. */
        if (with_devices)
            hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST,
                                          "pci");
#endif
        if (with_devices)
            hwloc_topology_set_type_filter(topology, HWLOC_OBJ_PCI_DEVICE,
                                           HWLOC_TYPE_FILTER_KEEP_ALL);
        if (hwloc_topology_load(topology) == 0)
            return topology;
    }
    error_format_errno(error, STATUS_INCOMPLETE, "cannot read this machine's topology");
    if (topology)
        hwloc_topology_destroy(topology);
    return NULL;
}

hwloc_topology_t host_context_devices(struct host_context *host, struct error *error)
{
    if (!host->devices)
        host->devices = read_topology(true, error);
    return host->devices;
}

static bool load_topology(struct host_context *host, struct error *error)
{
    host->topology = read_topology(false, error);
    if (!host->topology)
        return false;
    if (!cpus_of_thread(0, &host->allowed))
        return error_errno(error, STATUS_INCOMPLETE, "cannot read this process's CPUs");
    host->can_pin = hwloc_topology_is_thissystem(host->topology);
    return true;
}

struct host_context *host_context_create(const char *own_folder, struct error *error)
{
    struct host_context *host = xcalloc(1, sizeof *host);
    name_host(host);
    host->memory_limit_bytes = memory_limit_find("").bytes;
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
    if (host->devices)
        hwloc_topology_destroy(host->devices);
    digests_release(&host->digests);
    counters_destroy(host->counters);
    free(host);
}
