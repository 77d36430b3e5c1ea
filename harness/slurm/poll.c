#include "collator/check/check.h"
#include "harness/run/cell_progress.h"
#include "harness/slurm/client.h"
#include "harness/slurm/slurm.h"
#include "schemas/util/alloc.h"

#include <inttypes.h>
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

enum {
    POLL_TIMEOUT_SECONDS = 120
};

static bool is_over(const struct job *job)
{
    return job->state.phase == JOB_SUCCEEDED || job->state.phase == JOB_FAILED;
}

/* sacct is asked once for each job, when squeue first omits it. A cluster may have no accounting,
 * so errors are ignored. */
static void list_accounted(const struct job_table *table, const struct job_listing *queue,
                           struct arena *arena, struct job_listing *accounted)
{
    SCOPED(buffer_release) struct buffer ids = {0};
    for (size_t i = 0; i < table->count; i++) {
        const struct job *job = &table->jobs[i];
        if (job->id && !job->forgotten && job->end.outcome != ENDED_COMPLETED && !is_over(job) &&
            job == job_table_latest(table, job->stage, job->cell) &&
            !job_listing_find(queue, job->name))
            buffer_printf(&ids, "%s%" PRId64, ids.length ? "," : "", job->id);
    }
    struct error ignored;
    if (!ids.length || !slurm_list_accounted(buffer_text(&ids), arena, accounted, &ignored))
        *accounted = (struct job_listing){0};
}

static void note_reason(struct job_table *table, struct job *job, const struct listed_job *listed)
{
    if (!listed || !strcmp(listed->reason, "None"))
        job->reason = NULL;
    else if (!job->reason || strcmp(job->reason, listed->reason) != 0)
        job->reason = arena_strdup(&table->arena, listed->reason);
}

/* `queue` is NULL if squeue gave no answer. */
static void update_job(struct job_table *table, struct job *job, const struct job_listing *queue,
                       const struct job_listing *accounted)
{
    const struct listed_job *listed = queue ? job_listing_find(queue, job->name) : NULL;
    if (!listed && is_over(job))
        return;
    const struct listed_job *account = job_listing_find(accounted, job->name);
    struct job_evidence evidence = {.answered = queue != NULL};
    if (listed) {
        job->id = listed->id;
        evidence.slurm = listed->state;
    } else if (account && !job_state_active(account->state)) {
        /* Accounting lags, and can hold a job as running for ever; only its endings count. */
        evidence.slurm = account->state;
    }
    if (!job_state_active(evidence.slurm)) {
        /* Read after the queue, so that a job that ended in between is not taken for lost. */
        if (job->end.outcome == ENDED_UNKNOWN || job_state_active(job->state))
            job_table_read_end(table, job);
        evidence.cancelled = job_table_is_cancelled(table, job->submission);
    }
    job->forgotten = queue && !listed && job->id;
    job->state = job_state_judge(job, evidence);
    note_reason(table, job, listed);
}

static bool all_completed(struct job_table *table)
{
    bool completed = true;
    for (size_t i = 0; i < table->count; i++) {
        struct job *job = &table->jobs[i];
        if (job->end.outcome == ENDED_UNKNOWN && job->state.phase == JOB_UNKNOWN)
            job_table_read_end(table, job);
        completed &= job->end.outcome == ENDED_COMPLETED && !job_state_active(job->state);
    }
    return completed;
}

bool poll_jobs(struct job_table *table, size_t *queued, struct error *error)
{
    SCOPED(arena_release) struct arena arena = {0};
    struct job_listing queue = {0};
    struct job_listing accounted = {0};
    bool settled = all_completed(table) && !queued;
    bool answered = !settled && slurm_list_queue(&arena, &queue, error);
    if (answered)
        list_accounted(table, &queue, &arena, &accounted);
    bool all_over = true;
    for (size_t i = 0; i < table->count; i++) {
        update_job(table, &table->jobs[i], answered ? &queue : NULL, &accounted);
        all_over &= is_over(&table->jobs[i]);
    }
    if (queued)
        *queued = queue.active_count;
    return answered || (all_over && !queued);
}

bool poll_until_none(struct job_table *table, bool (*unwanted)(struct job_state state),
                     struct error *error)
{
    double start = clock_seconds();
    while (poll_jobs(table, NULL, error)) {
        bool found = false;
        for (size_t i = 0; i < table->count; i++)
            found |= unwanted(table->jobs[i].state);
        if (!found || clock_seconds() - start > POLL_TIMEOUT_SECONDS)
            return true;
        poll_pause(start);
    }
    return false;
}

double poll_interval(double last_change)
{
    return fmin(fmax((clock_seconds() - last_change) / 10, 0.25), 30);
}

void poll_pause(double last_change)
{
    poll(NULL, 0, (int)(poll_interval(last_change) * 1000));
}

struct cell_progress *poll_cells(const struct job_table *table, const struct run_folder *folder,
                                 struct error *error)
{
    const struct campaign *campaign = table->campaign;
    struct evidence *evidence = folder ? evidence_read(folder, campaign, NULL, error) : NULL;
    if (folder && !evidence)
        return NULL;
    struct cell_progress *cells = xcalloc(campaign->cell_count, sizeof *cells);
    bool ok = true;
    for (size_t i = 0; ok && i < campaign->cell_count; i++) {
        cells[i].planned = campaign->reps;
        if (!evidence)
            continue;
        struct stopping *stopping =
            campaign->auto_reps ? check_create_stopping(campaign, i, error) : NULL;
        ok = (stopping || !campaign->auto_reps) &&
             run_cell_progress(folder, evidence, i, stopping, &cells[i], error);
        stopping_destroy(stopping);
    }
    evidence_destroy(evidence);
    if (ok)
        return cells;
    free(cells);
    return NULL;
}
