/* evenarm.allocation/1: the machine and times of one `evenarm run` or one Slurm job. An unknown
 * text is NULL, and an unknown count is 0. */
#ifndef EVENARM_SCHEMAS_RECORD_ALLOCATION_H
#define EVENARM_SCHEMAS_RECORD_ALLOCATION_H

#include "schemas/util/arena.h"
#include "schemas/util/text.h"

#include <jansson.h>

#define ALLOCATION_SCHEMA "evenarm.allocation/1"

enum warning_kind {
    WARNING_OTHER,
    WARNING_BUSY, /* its figures differ between allocations, so a report shows only the first */
    WARNING_DRIFT,
    WARNING_CELL, /* a step, a warm-up or a check of a cell failed */
};

extern const char *const warning_kind_names[];

enum stop_reason {
    STOP_UNKNOWN, /* none was recorded, as after `kill -9` */
    STOP_REPS,    /* it went through its fixed number of reps */
    STOP_DECIDED, /* this and the next two are of `reps: auto` */
    STOP_MAX_REPS,
    STOP_MAX_TIME,
    STOP_FAILURES,
    STOP_EQUAL_ARMS,
    STOP_DEADLINE, /* the job's time was running out */
    STOP_INTERRUPT,
};

/* Why an allocation stopped measuring a cell. */
struct cell_stop {
    const char *cell;
    enum stop_reason reason;
    int reps;           /* that counted by then, with those of earlier allocations */
    int launches;       /* the records that this allocation wrote */
    double max_seconds; /* the `max_time` in force, or 0 */
};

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
    struct text_list counters;      /* the events that could be counted */
    struct text_list warnings;      /* drift, a busy machine, missing counters: for the report */
    struct text_list warning_kinds; /* one for each warning; see allocation_warning_kind() */
    struct cell_stop *stops;
    size_t stop_count;
};

enum warning_kind allocation_warning_kind(const struct allocation *allocation, size_t index);

/* Returns a new JSON object. */
json_t *allocation_to_json(const struct allocation *allocation);

/* The allocation's texts live in `arena`. A damaged document is bad input. */
bool allocation_from_json(const json_t *document, const char *name, struct arena *arena,
                          struct allocation *allocation, struct error *error);
bool allocation_read(const char *path, struct arena *arena, struct allocation *allocation,
                     struct error *error);

#endif
