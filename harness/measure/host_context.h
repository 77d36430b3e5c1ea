/* What one process needs in order to measure launches on its host. It is kept between launches. */
#ifndef EVENARM_HARNESS_MEASURE_HOST_CONTEXT_H
#define EVENARM_HARNESS_MEASURE_HOST_CONTEXT_H

#include "harness/measure/counters.h"
#include "harness/measure/digest.h"
#include "harness/meter/meter.h"

#include <hwloc.h>

struct host_context {
    char name[256];
    hwloc_topology_t topology;
    bool can_pin;               /* false if the topology is not this machine's */
    struct cpus allowed;        /* the CPUs that this process may use */
    int64_t memory_limit_bytes; /* see memory_limit_find(); 0 for none */
    hwloc_topology_t devices;   /* see host_context_devices() */
    struct meter *meter;
    struct digests digests;
    struct event_counters
        *counters; /* NULL unless events are counted; set by the caller, owned here */
};

/* `own_folder` holds evenarm and its meter. Returns NULL on failure. */
struct host_context *host_context_create(const char *own_folder, struct error *error);
void host_context_destroy(struct host_context *host);

/* The topology with its PCI devices, which takes longer to read and so is read on first use. The
 * context owns it. NULL on failure. */
hwloc_topology_t host_context_devices(struct host_context *host, struct error *error);

#endif
