/* Slurm's commands, as functions. Text that they return lives in `arena`. A missing command is bad
 * input; one that fails or gives no answer is STATUS_INCOMPLETE, with what it printed. */
#ifndef EVENARM_HARNESS_SLURM_CLIENT_H
#define EVENARM_HARNESS_SLURM_CLIENT_H

#include "harness/slurm/job.h"
#include "schemas/util/arena.h"
#include "schemas/util/slurm_time.h"

#include <stdint.h>

/* listing.c: the output of squeue and sacct, parsed. */

struct listed_job {
    int64_t id;
    struct job_state state;
    const char *reason;
    const char *name;
};

struct job_listing {
    struct listed_job *jobs; /* sorted by name */
    size_t count;
    size_t active_count;
};

/* Reads "id|state|reason|name" from each line, into `arena`. Other lines are passed over, since the
 * name of one of the user's other jobs may hold anything.  */
void job_listing_parse(const char *text, struct arena *arena, struct job_listing *listing);

/* The newest job of that name, or NULL. */
const struct listed_job *job_listing_find(const struct job_listing *listing, const char *name);

/* client.c: the commands. */

/* Every job of the user's that the controller still remembers, ended or not. */
bool slurm_list_queue(struct arena *arena, struct job_listing *listing, struct error *error);

/* Asks sacct about the comma-separated `ids`. Fails on a cluster without accounting. */
bool slurm_list_accounted(const char *ids, struct arena *arena, struct job_listing *listing,
                          struct error *error);

/* The longest time that a job may ask of `partition`, which is NULL for the default one. */
bool slurm_partition_time(const char *partition, int64_t *seconds, struct error *error);

/* Asks whether Slurm would take a script of these #SBATCH lines. A refusal is bad input. */
bool slurm_test_request(const char *directives, struct error *error);

/* `dependency` is as sbatch takes it, or "". Slurm cancels the job if it can never be met. */
bool slurm_submit(const char *script, const char *folder, const char *dependency, int64_t *id,
                  struct error *error);

/* Cancels the jobs in the order given. */
bool slurm_cancel(const int64_t *ids, size_t count, struct error *error);

/* The seconds left to the job that this process runs in, or SLURM_UNLIMITED. */
bool slurm_time_left(int64_t *seconds, struct error *error);

/* What an exclusive job can have of a node. */
struct slurm_node {
    int cpus; /* hardware threads, on most clusters */
    int cores;
    int64_t memory_bytes;
};

/* The node that this process runs on, in an exclusive job. */
bool slurm_describe_own_node(struct slurm_node *node, struct error *error);

#endif
