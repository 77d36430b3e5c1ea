/* Runs a campaign as Slurm jobs: a build, the test gates, one job for each cell, and a report. A
 * function that returns false has filled `error`. Callers keep ownership of all arguments. */
#ifndef EVENARM_HARNESS_SLURM_SLURM_H
#define EVENARM_HARNESS_SLURM_SLURM_H

#include "collator/table/table.h"
#include "harness/slurm/job_table.h"
#include "schemas/record/prediction.h"
#include "schemas/run/evidence.h"
#include "schemas/site/slurm_request.h"

#include <stdio.h>

/* submit.c: queues the jobs that a campaign still needs. */

struct submit_options {
    const struct campaign *campaign;
    const struct site *site;
    const char *folder;
    bool no_precheck;                      /* do not ask Slurm whether it would run the jobs */
    const struct predictions *predictions; /* stored before the first job; may be NULL */
    FILE *messages;
};

/* A campaign that is refused leaves no folder and no job behind. Jobs that were queued before a
 * later failure stay, and submitting again adds the rest. */
bool submit_campaign(const struct submit_options *options, struct error *error);

/* Prints the scripts that submit_campaign() would submit, and writes nothing. It needs Slurm only
 * if the folder has jobs that may still be queued. */
bool submit_print_scripts(const struct submit_options *options, FILE *stream, struct error *error);

/* precheck.c: refuses, as bad input, jobs that could never run. Slurm itself accepts many such
 * requests and leaves them pending for ever. */

/* Checks every job of the campaign against the site file. Needs no Slurm. */
bool precheck_site(const struct site *site, const struct campaign *campaign, struct error *error);

/* Asks Slurm about one request, and compares its time with the partition's limit. */
bool precheck_request(const struct site_stage *stage, const struct slurm_request *request,
                      struct error *error);

/* precheck_request() for each distinct request of the campaign. */
bool precheck_cluster(const struct site *site, const struct campaign *campaign,
                      struct error *error);

/* poll.c: finds out what has become of a run's jobs and cells. */

/* Brings every job's state up to date: from squeue, from the job's end file, and from sacct
 * where there is accounting. `queued` receives the number of all the user's jobs in the queue; if
 * it is NULL, and every job is known to have completed, Slurm is not asked.
 *
 * False if a job may still be in the queue and squeue gave no answer. The states then come from the
 * files in the run folder alone. */
bool poll_jobs(struct job_table *table, size_t *queued, struct error *error);

/* Polls until no job is in an `unwanted` state, or for two minutes. */
bool poll_until_none(struct job_table *table, bool (*unwanted)(struct job_state state),
                     struct error *error);

/* The seconds between two polls: the longer nothing has changed, the less often Slurm is asked. */
double poll_interval(double last_change);

/* Sleeps for poll_interval(). */
void poll_pause(double last_change);

/* One for each of the campaign's cells, for the caller to free. `folder` is NULL if the run has not
 * begun. */
struct cell_progress *poll_cells(const struct job_table *table, const struct run_folder *folder,
                                 struct error *error);

/* chain.c: decides which jobs a submission adds to a polled job table, and their dependencies. */

struct chain_needs {
    bool build;  /* some arm may be unbuilt */
    bool gates;  /* some gate has not passed */
    bool report; /* even if no job has run since the last one */
    const struct cell_progress *cells;
};

/* Jobs are held as indices into the job table, which stay valid as it grows. */
struct chain {
    size_t first;            /* the new jobs run from here to the table's end */
    size_t prerequisites[2]; /* the build and the gates, new or still queued, that cells wait for */
    size_t prerequisite_count;
};

/* Adds a job for each stage and cell that is neither done nor queued, then a report job. */
void chain_plan(struct job_table *table, struct chain_needs needs, uint32_t token,
                struct chain *chain);

/* Appends the value of sbatch's --dependency for one of the new jobs, which may be nothing. It
 * names only jobs that are in the queue, because Slurm does not wait for one that it has forgotten.
 * Returns a prerequisite that has ended badly, after which the job must not be submitted, or NULL.
 */
const struct job *chain_dependency(const struct job_table *table, const struct chain *chain,
                                   size_t index, struct buffer *dependency);

/* queue.c: submits, follows and cancels jobs. `messages` receives progress. */

/* Submits the chain's jobs, whose scripts are in place, and notes each id in the job table. While
 * the user has `cap` jobs in the queue it waits for room; 0 is no cap. */
bool queue_submit(struct job_table *job_table, const struct chain *chain, int cap, FILE *messages,
                  struct error *error);

/* Returns once none of the table's jobs is in the queue. */
bool queue_wait(struct job_table *job_table, FILE *messages, struct error *error);

/* Cancels the table's jobs and no others, stops a `submit` that is waiting for room, and waits for
 * the jobs to leave the queue. */
bool queue_cancel(struct job_table *job_table, size_t *cancelled, struct error *error);

/* status.c: the state of a run's jobs and cells, as a table and as JSON. Does no I/O. */

#define STATUS_SCHEMA "evenarm.status/1"

struct run_status {
    const struct job_table *job_table; /* after poll_jobs() */
    const struct cell_progress *cells;
    bool answered; /* poll_jobs() succeeded */
};

/* Fills an empty table: a row for each cell, and for each other stage that has had a job. */
void run_status_to_table(const struct run_status *status, struct table *table);

/* A new evenarm.status/1 document. */
json_t *run_status_to_json(const struct run_status *status);

/* work.c: what a job does once Slurm has started it. */

/* What the report job leaves in the run folder, beside results.db. */
#define REPORT_TEXT_FILE "report.txt"
#define REPORT_HTML_FILE "report.html"
#define REPORT_VERDICT_FILE "verdict.json"

struct job_work_options {
    const char *folder;
    int submission;
    enum stage stage;
    const char *cell; /* for STAGE_CELL */
    FILE *messages;
};

/* Does the stage's work and records how it ended. False whenever the job must count as failed,
 * which for the report includes a verdict that is not a pass. */
bool job_work_run(const struct job_work_options *options, struct error *error);

#endif
