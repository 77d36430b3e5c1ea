/* Finds out what has become of a run's jobs and cells. */
#ifndef EVENARM_HARNESS_SLURM_POLL_H
#define EVENARM_HARNESS_SLURM_POLL_H

#include "harness/slurm/job_table.h"
#include "schemas/run/pairing.h"

/* Brings every job's state up to date: from squeue, from the job's end file, and from sacct
 * where there is accounting. `queued` receives the number of all the user's jobs in the queue; if
 * it is NULL, and every job is known to have completed, Slurm is not asked.
 *
 * False if a job may still be in the queue and squeue gave no answer. The states then come from the
 * files in the run folder alone. */
bool poll_jobs(struct job_table *table, size_t *queued, struct error *error);

/* Polls until no job is in an `unwanted` state, or for two minutes. */
bool poll_until_none(struct job_table *table, bool (*unwanted)(struct job_state state),
                     struct error *error);

/* Sleeps between two polls: the longer nothing has changed, the less often Slurm is asked. */
void poll_pause(double last_change);

struct cell_progress {
    int done;
    int planned; /* under `reps: auto`, the cap until the cell is complete */
    bool complete;
};

/* One for each of the campaign's cells, for the caller to free. `folder` is NULL if the run has not
 * begun. */
struct cell_progress *poll_cells(const struct job_table *table, const struct run_folder *folder,
                                 struct error *error);

#endif
