/* Decides whether a run will fit its memory budget. The functions that take a core or a
 * communicator are collective; rank 0 runs the pilots. A refusal has STATUS_INCOMPLETE. */
#ifndef EVENARM_ENGINE_PERFMODEL_ADMISSION_H
#define EVENARM_ENGINE_PERFMODEL_ADMISSION_H

#include "engine/perfmodel/model.h"

struct budget {
    int64_t bytes;      /* that one rank may allocate; 0 for no limit */
    const char *source; /* what set the limit, or NULL for --memory-limit */
    uint32_t nodes;     /* that the ranks run on */
};

/* The budget is `limit` unless that is 0. Otherwise it is the least, over the ranks, of a rank's
 * share of the cgroup's or Slurm's limit, minus the size of its process. */
struct budget budget_find(MPI_Comm communicator, int64_t limit);

/* Refuses the run if even the low end of its predicted memory is over the budget. A run that cannot
 * be predicted is admitted. */
bool admission_check(struct core *core, struct task task, struct budget budget,
                     struct error *error);

/* Gives the decision and message of admission_check() for a run that is only planned. */
bool admission_check_planned(const struct pilot_series *series, const struct geometry *geometry,
                             int64_t limit, struct error *error);

/* Call after an operation failed. If it exceeded the budget, rank 0 releases its operator and
 * graph, and rewrites `error` with the predicted need and a geometry that would fit. */
void admission_explain(struct core *core, struct task task, struct budget budget,
                       struct error *error);

/* Takes the place of admission_explain() in the library, and for runs that pilots cannot predict.
 * If the last operation exceeded the core's memory limit, this adds a min_coeff or max_terms that
 * should fit to `error` on every rank. It checks its allocations. */
void admission_add_limit(struct core *core, struct error *error);

#endif
