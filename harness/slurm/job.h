/* One Slurm job of a run, and the names that it goes by. */
#ifndef EVENARM_HARNESS_SLURM_JOB_H
#define EVENARM_HARNESS_SLURM_JOB_H

#include "schemas/campaign/campaign.h"
#include "schemas/site/site.h"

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

/* What a job says of its own end, which outlives Slurm's memory of it. */
enum job_outcome {
    ENDED_COMPLETED,
    ENDED_FAILED,
    ENDED_OUT_OF_TIME,
    ENDED_INTERRUPTED,
    ENDED_UNKNOWN, /* it has not ended, or was killed before it could say */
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

/* Names its files: "build", or "cell2-8x16". Of a cell's name it keeps only harmless characters. */
struct job_text job_stem(const struct campaign *campaign, const struct job *job);

/* "cell2-8x16.evenarm-3fa94c1e", where the token is its submission's. */
struct job_text job_name(const struct campaign *campaign, const struct job *job, uint32_t token);

/* Whether job_name() could have made it. A ledger that names any other job is refused. */
bool job_name_is_ours(const char *name);

/* Relative to the run folder: "slurm/001/" and `file`. */
struct job_text job_submission_path(int submission, const char *file);

/* The same for one of the job's own files, such as ".log". */
struct job_text job_path(const struct campaign *campaign, const struct job *job,
                         const char *suffix);

/* Everything that can be heard of a job. */
struct job_evidence {
    bool answered;          /* squeue did; otherwise `slurm` says nothing */
    struct job_state slurm; /* from squeue or else sacct; JOB_UNKNOWN if neither lists it */
    bool cancelled;         /* `evenarm cancel` was run on its submission */
};

/* Weighs that against the job's own `end`. */
struct job_state job_state_judge(const struct job *job, struct job_evidence evidence);

#endif
