/* Puts jobs in Slurm's queue, follows them, and takes them out. `messages` receives progress. */
#ifndef EVENARM_HARNESS_SLURM_QUEUE_H
#define EVENARM_HARNESS_SLURM_QUEUE_H

#include "harness/slurm/chain.h"

#include <stdio.h>

/* Submits the chain's jobs, whose scripts are in place, and notes each id in the ledger. While the
 * user has `cap` jobs in the queue it waits for room; 0 is no cap. */
bool queue_submit(struct job_table *job_table, const struct chain *chain, int cap, FILE *messages,
                  struct error *error);

/* Returns once none of the ledger's jobs is in the queue. */
bool queue_wait(struct job_table *job_table, FILE *messages, struct error *error);

/* Cancels the ledger's jobs and no others, stops a `submit` that is waiting for room, and waits for
 * the jobs to leave the queue. */
bool queue_cancel(struct job_table *job_table, size_t *cancelled, struct error *error);

#endif
