/* evenarm.allocation/1: one stay on a machine, that is one `evenarm run` or one Slurm job.
 * A text that is not known is NULL, and a count 0. */
#ifndef EVENARM_SCHEMAS_RECORD_ALLOCATION_H
#define EVENARM_SCHEMAS_RECORD_ALLOCATION_H

#include "schemas/util/arena.h"
#include "schemas/util/text.h"

#include <jansson.h>

#define ALLOCATION_SCHEMA "evenarm.allocation/1"

/* How a warning of load begins. Its figures differ in each allocation, and a report shows one. */
#define ALLOCATION_BUSY "the machine was busy"

/* The node that the harness ran on. */
struct machine {
    const char *host;
    const char *system; /* the distribution */
    const char *kernel;
    const char *architecture;
    const char *cpu;
    const char *governor;
    const char *boost;    /* "on" or "off" */
    const char *topology; /* in hwloc's synthetic notation */
    const char *cpus;     /* those that the harness was allowed, such as "0-27" */
    int packages;
    int numa_nodes;
    int cores;
    int hardware_threads;
    int64_t memory_bytes;
    const char *mpi; /* the launcher's version line */
    struct text_list modules;
    double load; /* the one-minute average at the start */
};

struct allocation {
    const char *id; /* see id_create(); required, like `run` */
    const char *run;
    const char *started;
    const char *finished; /* NULL while it runs, and if it was killed */
    const char *version;  /* evenarm's */
    const char *site;
    const char *job;       /* the scheduler's id */
    const char *node_list; /* as the scheduler gives it */
    struct machine machine;
    struct text_list counters; /* the events that could be counted */
    struct text_list warnings; /* drift, a busy machine, missing counters: for the report */
};

/* NULL when memory is short. */
json_t *allocation_to_json(const struct allocation *allocation);

/* The allocation lives in `arena`. */
bool allocation_from_json(const json_t *document, const char *name, struct arena *arena,
                          struct allocation *allocation, struct error *error);
bool allocation_read(const char *path, struct arena *arena, struct allocation *allocation,
                     struct error *error);

#endif
