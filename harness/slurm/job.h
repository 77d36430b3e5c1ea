/* One Slurm job of a run: its state, its name and the paths of its files. No I/O. */
#ifndef EVENARM_HARNESS_SLURM_JOB_H
#define EVENARM_HARNESS_SLURM_JOB_H

#include "schemas/campaign/campaign.h"
#include "schemas/site/site.h"

#include <stdbool.h>

/* Slurm's many job states, reduced to the few that matter here. */
enum job_phase {
    JOB_UNKNOWN, /* no source reports a state; never treat it as another phase */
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

/* How a job ended, from its end file, which remains after Slurm has forgotten the job. */
enum job_outcome {
    ENDED_COMPLETED,
    ENDED_FAILED,
    ENDED_OUT_OF_TIME,
    ENDED_INTERRUPTED,
    ENDED_UNKNOWN, /* no end file: it is still running, or was killed */
};

/* "completed", "failed", "out of time", "interrupted", then NULL. */
extern const char *const job_outcome_names[];

struct job_end {
    enum job_outcome outcome;
    enum status status;
    const char *message;
};

struct job {
    int submission; /* which `evenarm submit` of this folder made it, from 1 */
    enum stage stage;
    const struct campaign_cell *cell; /* NULL for the other stages */
    /* Slurm reuses ids, so a job is known by its name, which no other job has. */
    const char *name;
    int64_t id; /* 0 until Slurm has accepted it */

    struct job_state state;
    const char *reason; /* why it waits, in Slurm's words; or NULL */
    bool forgotten;     /* by the controller, which keeps an ended job for some minutes */
    struct job_end end;
};

struct job_text {
    char text[96];
};

/* The base name of the job's files: "build", or "cell2-8x16". Only the letters and digits of a
 * cell's name are kept. */
struct job_text job_stem(const struct campaign *campaign, const struct job *job);

/* "cell2-8x16.evenarm-3fa94c1e", where the token is its submission's. */
struct job_text job_name(const struct campaign *campaign, const struct job *job, uint32_t token);

/* Whether job_name() could have made it. A job table that names any other job is refused. */
bool job_name_is_ours(const char *name);

/* Relative to the run folder: "slurm/001/" and `file`. */
struct job_text job_submission_path(int submission, const char *file);

/* The path of one of the job's files, such as ".log", relative to the run folder. */
struct job_text job_path(const struct campaign *campaign, const struct job *job,
                         const char *suffix);

/* What is known of a job apart from its end file. */
struct job_evidence {
    bool answered;          /* squeue answered; otherwise ignore `slurm` */
    struct job_state slurm; /* from squeue or else sacct; JOB_UNKNOWN if neither lists it */
    bool cancelled;         /* `evenarm cancel` was run on its submission */
};

/* Combines the squeue or sacct state with the job's end file. */
struct job_state job_state_judge(const struct job *job, struct job_evidence evidence);

#endif
