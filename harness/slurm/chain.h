/* Which jobs a submission adds to a surveyed ledger, and what each waits for. Pure. */
#ifndef EVENARM_HARNESS_SLURM_CHAIN_H
#define EVENARM_HARNESS_SLURM_CHAIN_H

#include "harness/slurm/poll.h"

struct chain_needs {
    bool build;  /* some arm may be unbuilt */
    bool gates;  /* some gate has not passed */
    bool report; /* even if no job has run since the last one */
    const struct cell_progress *cells;
};

/* Jobs are indices in the ledger, which keeps them valid as it grows. */
struct chain {
    size_t first;            /* the new jobs run from here to the ledger's end */
    size_t prerequisites[2]; /* the build and the gates, new or still queued, that cells wait for */
    size_t prerequisite_count;
};

/* Adds a job for each thing that is neither done nor in the queue, and a report after them. */
bool chain_plan(struct job_table *table, struct chain_needs needs, uint32_t token,
                struct chain *chain, struct error *error);

/* Appends the value of sbatch's --dependency for one of the new jobs, which may be nothing. It
 * names only jobs that are in the queue, because Slurm does not wait for one that it has forgotten.
 * Returns a prerequisite that has ended badly, after which the job must not be submitted, or NULL.
 */
const struct job *chain_dependency(const struct job_table *table, const struct chain *chain,
                                   size_t index, struct buffer *dependency);

#endif
