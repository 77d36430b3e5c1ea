/* Whether a job will fit its memory limit. The functions that take a job or a communicator are
 * collective, and the first rank makes the estimate for all. */
#ifndef EVENARM_ENGINE_PERFMODEL_ADMISSION_H
#define EVENARM_ENGINE_PERFMODEL_ADMISSION_H

#include "engine/perfmodel/memory_model.h"

struct budget {
    int64_t bytes;      /* that one rank may allocate; 0 for no limit */
    const char *source; /* who set it, or NULL for the user */
    uint32_t nodes;     /* of the job */
};

/* `limit` if it is not 0. Otherwise what the cgroup or Slurm allows the poorest rank,
 * once a node's memory is shared out and the processes' own size is taken off. */
struct budget budget_find(MPI_Comm communicator, int64_t limit);

/* Before the run: refuses it, as incomplete, only if even the low end of the estimate is over the
 * budget. Pilots stop as soon as the answer is plain, and a run that cannot be estimated goes on.
 */
bool admission_check(struct core *core, struct task task, struct budget budget,
                     struct error *error);

/* The same decision and message, for a run that is only planned. */
bool admission_foresee(const struct pilot_series *series, const struct geometry *geometry,
                       int64_t limit, struct error *error);

/* After an operation failed: if it was for want of memory, puts the whole need and a geometry that
 * would fit into the first rank's `error`. That rank gives back its memory first. */
void admission_explain(struct core *core, struct task task, struct budget budget,
                       struct error *error);

#endif
