/* Which GPUs each rank of a host sees. It only computes, on any hwloc topology with PCI devices. */
#ifndef EVENARM_HARNESS_MEASURE_GPUS_H
#define EVENARM_HARNESS_MEASURE_GPUS_H

#include "harness/meter/cpus.h"
#include "harness/process/environment.h"
#include "schemas/util/arena.h"

#include <hwloc.h>

struct gpu_request {
    int gpus; /* to share among the host's ranks */
    int local_rank;
    int local_count;
    const struct cpus *cpus; /* of each of those ranks; empty for one that is not pinned */
};

/* Shares the host's GPUs evenly, giving each rank those nearest to its CPUs, and names this rank's
 * in the vendor's variable. Only GPUs that `environment` leaves visible are used. Returns how many
 * were shared: fewer than requested if the host has no more. */
int gpus_choose(hwloc_topology_t topology, struct gpu_request request,
                struct environment *environment, struct arena *arena);

/* The list of GPUs that `environment` makes visible, such as "0,1"; NULL if it has no list. */
const char *gpus_visible(const struct environment *environment);

#endif
