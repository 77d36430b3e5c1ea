/* placement.c: which CPUs each rank of a host gets. It pins nothing, so it works on any topology.
 */
#ifndef EVENARM_HARNESS_MEASURE_PLACEMENT_H
#define EVENARM_HARNESS_MEASURE_PLACEMENT_H

#include "harness/meter/cpus.h"
#include "schemas/campaign/campaign.h"

#include <hwloc.h>

struct placement_request {
    enum pin_policy policy;
    int local_rank; /* among the `local_count` ranks of this host */
    int local_count;
    int threads; /* at least 1 */
};

struct placement {
    struct cpus cpus;    /* empty under PIN_OBSERVE */
    bool oversubscribed; /* the host has more threads than `allowed` has CPUs */
};

/* A thread gets a whole core while there are enough of them, then a hardware thread; after that the
 * ranks wrap around and share. Ranks overlap only then.  */
void placement_choose(hwloc_topology_t topology, const struct cpus *allowed,
                      struct placement_request request, struct placement *placement);

/* The CPUs of an hwloc set. */
struct cpus placement_cpus_of(hwloc_const_cpuset_t set);

#endif
