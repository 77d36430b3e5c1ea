/* The Slurm jobs of a run, and their files in the run folder:
 *
 *     slurm/jobs.json          evenarm.jobs/1; only `submit` writes it, under slurm/lock
 *     slurm/001/site.yaml      the site of the first submission
 *     slurm/001/STEM.sbatch    a job's script, beside STEM.log
 *     slurm/001/STEM.end.json  evenarm.job-end/1; the job writes it last
 *     slurm/001/cancelled      left by `cancel`
 *
 * A job is entered before it is submitted, so that none is lost if `submit` dies in between. */
#ifndef EVENARM_HARNESS_SLURM_JOB_TABLE_H
#define EVENARM_HARNESS_SLURM_JOB_TABLE_H

#include "harness/slurm/job.h"
#include "schemas/run/run_folder.h"

#include <jansson.h>

#define JOBS_SCHEMA "evenarm.jobs/1"
#define JOB_END_SCHEMA "evenarm.job-end/1"

struct job_table {
    const struct campaign *campaign;
    const char *folder;
    struct run_folder *run; /* owned; set only by job_table_open_run() */
    struct job *jobs;       /* oldest first; job_table_add() may move them */
    size_t count;
    size_t capacity;
    size_t *latest;  /* for each stage, then each cell: 1 + the index of its newest job, or 0 */
    int submissions; /* the highest number among the jobs */
    struct arena arena;
};

/* Reads the job table in `folder`, or starts an empty one. `folder` and `campaign` must outlive it.
 * Every job's state is unknown until poll_jobs(). Start from `{0}`, and release it even on failure.
 */
bool job_table_open(struct job_table *table, const char *folder, const struct campaign *campaign,
                    struct error *error);
/* Like job_table_open(), with the campaign that is stored in the run folder. */
bool job_table_open_run(struct job_table *table, const char *folder, struct error *error);
void job_table_release(struct job_table *table);

/* Copies the job and its name. */
void job_table_add(struct job_table *table, const struct job *job);
bool job_table_write(const struct job_table *table, struct error *error);

/* The newest job of a stage, or of a cell in STAGE_CELL; NULL if there is none. */
struct job *job_table_latest(const struct job_table *table, enum stage stage,
                             const struct campaign_cell *cell);

/* How many jobs are in the queue, as of the last poll_jobs(). */
size_t job_table_active_count(const struct job_table *table);

/* Writes a file, named relative to the run folder, making its folder if need be. */
bool job_table_write_file(const struct job_table *table, const char *name, const char *text,
                          unsigned flags, struct error *error);

/* Like job_table_write_file(), but durable, and for a JSON document, which it releases. */
bool job_table_write_json(const struct job_table *table, const char *name, json_t *document,
                          struct error *error);

/* Writes `job->end` to the job's end file. ENDED_UNKNOWN removes the file, as a requeued job must.
 */
bool job_table_write_end(const struct job_table *table, const struct job *job, struct error *error);

/* Fills in `job->end`, with ENDED_UNKNOWN if the file is missing or damaged. */
void job_table_read_end(struct job_table *table, struct job *job);

bool job_table_mark_cancelled(const struct job_table *table, int submission, struct error *error);
bool job_table_is_cancelled(const struct job_table *table, int submission);

#endif
