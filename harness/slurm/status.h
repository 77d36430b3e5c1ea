/* Where a run stands, for people and for scripts. Pure. */
#ifndef EVENARM_HARNESS_SLURM_STATUS_H
#define EVENARM_HARNESS_SLURM_STATUS_H

#include "collator/table/table.h"
#include "harness/slurm/poll.h"

#define STATUS_SCHEMA "evenarm.status/1"

struct run_status {
    const struct job_table *job_table; /* surveyed */
    const struct cell_progress *cells;
    bool answered; /* poll_jobs() succeeded */
};

/* Fills an empty table: a row for each cell, and for each other stage that has had a job. */
void run_status_to_table(const struct run_status *status, struct table *table);

/* NULL when memory is short. */
json_t *run_status_to_json(const struct run_status *status);

#endif
