/* Slurm's many job states, as the few that matter. */
#ifndef EVENARM_HARNESS_SLURM_STATE_H
#define EVENARM_HARNESS_SLURM_STATE_H

#include <stdbool.h>

enum job_phase {
    JOB_UNKNOWN, /* nobody says; it must not be taken for any of the others */
    JOB_WAITING,
    JOB_RUNNING,
    JOB_ENDING, /* over, but its processes may still be alive */
    JOB_SUCCEEDED,
    JOB_FAILED,
};

struct job_state {
    enum job_phase phase;
    const char *label; /* static text for users, such as "out of memory" */
};

/* Reads a state as squeue or sacct prints it, such as "CANCELLED by 123". */
struct job_state job_state_parse(const char *text);

/* Waiting, running or ending. */
bool job_state_active(struct job_state state);

#endif
