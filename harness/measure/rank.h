/* Measures one rank: pins it, runs it under the meter, and identifies it. A launch without a
 * launcher is one rank, measured by the harness itself; under a launcher, each `evenarm rank`
 * measures its own. */
#ifndef EVENARM_HARNESS_MEASURE_RANK_H
#define EVENARM_HARNESS_MEASURE_RANK_H

#include "harness/measure/host_context.h"
#include "harness/process/environment.h"
#include "schemas/campaign/campaign.h"
#include "schemas/record/record.h"

/* A warning in a rank's report. */
#define RANK_LEFT_RUNNING                                                                       \
    "left processes running in the background; they were killed, and their work is not timed. " \
    "Wait for them, or start a server in \"setup\""

/* What every rank of a launch is to do. */
struct rank_spec {
    struct text_list command;
    struct text_list exit_codes; /* as in a campaign's arm */
    const char *directory;
    const char *folder; /* the launch's own, seen by all ranks; made only when it is needed */
    enum pin_policy pin;
    int threads;
    int gpus;          /* to share among the ranks of each host; 0 leaves all visible */
    bool checks_world; /* see world.h */
    double timeout_seconds;
    double cpu_seconds; /* in an extra launch, the most that a rank of the timed one used */
    bool md5;
    bool dense_pss;            /* the campaign uses node_peak_pss_bytes */
    bool trace;                /* have the loader log what it loads */
    struct text_list patterns; /* of the loaded files that are part of the identity */
    const char *turn_socket;   /* NULL unless interleaved; see harness/meter/turn_protocol.h */
};

struct rank_place {
    int rank;
    int local_rank;
    int local_count;
};

/* Where a program's output goes. With NULL paths it goes to evenarm's own. */
struct rank_output {
    const char *out;
    const char *err;
    int64_t kept_bytes;
    int64_t limit_bytes;
};

/* A program that starts the measured one, and has no part in its identity. */
struct rank_profiler {
    const char *path;       /* absolute; NULL for none */
    struct text_list words; /* its argv, which the command follows */
};

struct rank_task {
    const struct rank_spec *rank_spec;
    struct rank_place place;
    struct rank_output output;
    struct environment *environment; /* the program's whole environment; tracing adds to it */
    struct rank_profiler profiler;
};

/* Fills `report`, in `arena`, as the record of a launch with this one rank, without the names of
 * run, cell and arm. A failed program is reported in its status. Returns false only for a failure
 * of evenarm itself, such as a full disk, or an interrupt. */
bool rank_measure(struct host_context *host, const struct rank_task *task, struct record *report,
                  struct arena *arena, struct error *error);

/* Sets a record's status, cause, exit code and signal from the meter's reading. `subject` names the
 * program in messages. Returns false on an interrupt, a log that cannot be written, or a process
 * that cannot be killed. */
bool rank_note_end(const struct meter_reading *reading, const struct meter_request *request,
                   const char *subject, struct record *record, struct arena *arena,
                   struct error *error);

/* placement.c: which CPUs each rank of a host gets. It only computes, on any hwloc topology. */

struct placement_request {
    enum pin_policy policy;
    int local_rank; /* among the `local_count` ranks of this host */
    int local_count;
    int threads; /* at least 1 */
};

struct placement {
    struct cpus cpus;    /* empty under PIN_OBSERVE */
    bool oversubscribed; /* the host has more threads than `allowed` has CPUs */
    bool shares_cores;   /* it has enough CPUs, but more threads than cores */
};

/* A thread gets a whole core while there are enough of them, then a hardware thread, with every
 * core used; after that the ranks wrap around and share. Ranks overlap only then. */
void placement_choose(hwloc_topology_t topology, const struct cpus *allowed,
                      struct placement_request request, struct placement *placement);

/* The CPUs of an hwloc set. */
struct cpus placement_cpus_of(hwloc_const_cpuset_t set);

#endif
