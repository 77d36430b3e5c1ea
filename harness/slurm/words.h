/* Slurm's ways of writing times and job states. */
#ifndef EVENARM_HARNESS_SLURM_WORDS_H
#define EVENARM_HARNESS_SLURM_WORDS_H

#include "schemas/base/number.h"

#define SLURM_UNLIMITED INT64_MAX

/* Reads M, M:S, H:M:S, D-H, D-H:M, D-H:M:S, or a word for no limit. So "4:00" is four minutes. */
bool slurm_time_parse(const char *text, int64_t *seconds);

/* "HH:MM:SS" or "D-HH:MM:SS". */
struct number_text slurm_time_format(int64_t seconds);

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
