/* Decides which jobs a submission adds to a polled job table, and their dependencies. No I/O. */
#ifndef EVENARM_HARNESS_SLURM_CHAIN_H
#define EVENARM_HARNESS_SLURM_CHAIN_H

#include "harness/slurm/poll.h"

struct chain_needs {
    bool build;  /* some arm may be unbuilt */
    bool gates;  /* some gate has not passed */
    bool report; /* even if no job has run since the last one */
    const struct cell_progress *cells;
};

/* Jobs are held as indices into the job table, which stay valid as it grows. */
struct chain {
    size_t first;            /* the new jobs run from here to the table's end */
    size_t prerequisites[2]; /* the build and the gates, new or still queued, that cells wait for */
    size_t prerequisite_count;
};

/* Adds a job for each stage and cell that is neither done nor queued, then a report job. */
void chain_plan(struct job_table *table, struct chain_needs needs, uint32_t token,
                struct chain *chain);

/* Appends the value of sbatch's --dependency for one of the new jobs, which may be nothing. It
 * names only jobs that are in the queue, because Slurm does not wait for one that it has forgotten.
 * Returns a prerequisite that has ended badly, after which the job must not be submitted, or NULL.
 */
const struct job *chain_dependency(const struct job_table *table, const struct chain *chain,
                                   size_t index, struct buffer *dependency);

#endif
