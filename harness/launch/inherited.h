/* The variables that launches inherit from the shell, job or step that evenarm was started in. */
#ifndef EVENARM_HARNESS_LAUNCH_INHERITED_H
#define EVENARM_HARNESS_LAUNCH_INHERITED_H

#include "harness/process/environment.h"
#include "harness/process/words.h"

/* Removes from this process's environment the variables that make it a rank of a launcher's job, as
 * under `srun --pty bash`. An MPI program would take them for its own, and only the first could
 * connect. Inside a Slurm step, also sets SLURM_OVERLAP, so that no srun waits for that step. */
void inherited_leave_step(void);

/* Removes from srun's environment the variables that would confine its step to a part of the job.
 * Adds SLURM_CPUS_PER_TASK to `rank_variables`, since programs take their thread count from it. */
void inherited_widen_step(struct environment *srun, int threads, struct text_list *rank_variables,
                          struct arena *arena);

/* The variables that tune MPI, its networks and OpenMP, as sorted "NAME=value" in `arena`. A value
 * that may be a secret is replaced by "(hidden)". */
struct text_list inherited_settings(const struct environment *environment, struct arena *arena);

#endif
