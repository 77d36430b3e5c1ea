/* Computes what each job asks of Slurm, and checks it against the site's limits. It starts no
 * process and reads no file. */
#ifndef EVENARM_SCHEMAS_SITE_SLURM_REQUEST_H
#define EVENARM_SCHEMAS_SITE_SLURM_REQUEST_H

#include "schemas/campaign/campaign.h"
#include "schemas/site/site.h"

/* A field that is 0 is not requested, so Slurm chooses it. */
struct slurm_request {
    int nodes;     /* the least, for a range */
    int nodes_max; /* equal to `nodes` unless it is a range */
    int tasks;
    int tasks_per_node;
    int cpus_per_task;
    int threads; /* for OMP_NUM_THREADS */
    int gpus_per_node;
    bool exclusive;
    int64_t seconds;              /* whole minutes, as Slurm counts */
    int64_t memory_bytes;         /* on each node, or SITE_ALL_MEMORY */
    int64_t memory_per_cpu_bytes; /* for a cell, only if Slurm chooses the number of nodes */
    struct text_list sbatch;      /* the cell's raw options, which follow the site's */
};

/* The one place that decides a cell's shape, time and memory. The allocation has room for each of
 * the cell's arms. A cell that cannot fit is bad input, at its place in the campaign. */
bool slurm_request_for_cell(const struct site *site, const struct campaign *campaign,
                            const struct campaign_cell *cell, struct slurm_request *request,
                            struct error *error);

/* The request of a build, gates or report job, which takes part of one node. */
bool slurm_request_for_stage(const struct site *site, enum stage stage,
                             struct slurm_request *request, struct error *error);

/* The seconds to keep free at the end of a cell's job whose time limit is `seconds`. */
double slurm_request_time_margin(const struct site *site, double seconds);

#endif
