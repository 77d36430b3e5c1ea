/* What each job asks of Slurm, and whether the site can grant it. Pure. */
#ifndef EVENARM_SCHEMAS_SITE_SLURM_REQUEST_H
#define EVENARM_SCHEMAS_SITE_SLURM_REQUEST_H

#include "schemas/campaign/campaign.h"
#include "schemas/site/site.h"

/* A 0 is left to Slurm. */
struct slurm_request {
    int nodes;     /* the least, for a range */
    int nodes_max; /* equal to `nodes` unless it is a range */
    int tasks;
    int tasks_per_node;
    int cpus_per_task;
    int threads; /* for OMP_NUM_THREADS */
    bool exclusive;
    int64_t seconds;      /* whole minutes, as Slurm counts */
    int64_t memory_bytes; /* on each node, or SITE_ALL_MEMORY */
    int64_t memory_per_cpu_bytes;
};

/* The one place that decides a cell's shape, time and memory. The allocation has room for each of
 * the cell's arms. A cell that cannot fit is bad input, at its place in the campaign. */
bool slurm_request_for_cell(const struct site *site, const struct campaign *campaign,
                            const struct campaign_cell *cell, struct slurm_request *request,
                            struct error *error);

/* For the other stages, which take part of one node. */
bool slurm_request_for_stage(const struct site *site, enum stage stage,
                             struct slurm_request *request, struct error *error);

/* How long before its time limit a cell's job should be done, given the seconds that it has. */
double slurm_request_time_margin(const struct site *site, double seconds);

#endif
