#include "harness/slurm/client.h"
#include "harness/slurm/slurm.h"
#include "schemas/util/alloc.h"
#include "schemas/util/file.h"

#include <inttypes.h>
#include <string.h>

/* How long to retry an unresponsive controller. Jobs keep running while it restarts. */
enum {
    RETRY_SECONDS = 15 * 60
};

static bool poll_with_retries(struct job_table *table, size_t *queued, FILE *messages,
                              struct error *error)
{
    double start = clock_seconds();
    for (bool first = true; !poll_jobs(table, queued, error); first = false) {
        if (error->status == STATUS_BAD_INPUT || clock_seconds() - start > RETRY_SECONDS)
            return false;
        if (first)
            fprintf(messages, "Slurm gives no answer; still trying: %s\n", error->message);
        poll_pause(start);
    }
    return true;
}

static bool check_not_cancelled(const struct job_table *table, struct error *error)
{
    return !job_table_is_cancelled(table, table->submissions) ||
           error_set(error, STATUS_INCOMPLETE, "'evenarm cancel' stopped this submission");
}

static bool wait_for_room(struct job_table *table, int cap, FILE *messages, struct error *error)
{
    double start = clock_seconds();
    for (bool first = true;; first = false) {
        size_t queued = 0;
        if (!poll_with_retries(table, &queued, messages, error) ||
            !check_not_cancelled(table, error))
            return false;
        if (queued < (size_t)cap)
            return true;
        if (first)
            fprintf(messages, "waiting for room: you have %zu in the queue, and the cap is %d\n",
                    queued, cap);
        poll_pause(start);
    }
}

static bool submit_job(struct job_table *table, struct job *job, const char *dependency,
                       struct error *error)
{
    SCOPED_FREE char *script =
        path_join(table->folder, job_path(table->campaign, job, ".sbatch").text);
    if (!slurm_submit(script, table->folder, dependency, &job->id, error))
        return error_prefix(error,
                            "%s and the jobs after it are not queued, until you submit again",
                            job_stem(table->campaign, job).text);
    job->state = job_state_parse("PENDING");
    if (!job_table_write(table, error))
        return false;
    /* `cancel` writes its marker file and then lists the queue. So either it sees this job, or this
     * check sees the marker. */
    if (check_not_cancelled(table, error))
        return true;
    slurm_cancel(&job->id, 1, error);
    return false;
}

bool queue_submit(struct job_table *table, const struct chain *chain, int cap, FILE *messages,
                  struct error *error)
{
    for (size_t i = chain->first; i < table->count; i++) {
        struct job *job = &table->jobs[i];
        struct job_text stem = job_stem(table->campaign, job);
        if (cap && !wait_for_room(table, cap, messages, error))
            return false;
        SCOPED(buffer_release) struct buffer dependency = {0};
        const struct job *blocker = chain_dependency(table, chain, i, &dependency);
        if (blocker)
            fprintf(messages, "%s: not submitted, because the %s job did not succeed\n", stem.text,
                    stage_names[blocker->stage]);
        else if (submit_job(table, job, buffer_text(&dependency), error))
            fprintf(messages, "%s: submitted as job %" PRId64 "\n", stem.text, job->id);
        else
            return false;
    }
    return true;
}

bool queue_wait(struct job_table *table, FILE *messages, struct error *error)
{
    SCOPED_FREE const char **shown = xcalloc(table->count, sizeof *shown);
    bool ok = poll_with_retries(table, NULL, messages, error);
    for (size_t i = 0; i < table->count; i++)
        shown[i] = table->jobs[i].state.label;
    if (ok && job_table_active_count(table))
        fputs("waiting for the jobs; Ctrl-C stops the waiting and leaves them queued\n", messages);
    double last_change = clock_seconds();
    while (ok && job_table_active_count(table)) {
        poll_pause(last_change);
        ok = poll_with_retries(table, NULL, messages, error);
        for (size_t i = 0; ok && i < table->count; i++) {
            const struct job *job = &table->jobs[i];
            if (job->state.phase == JOB_ENDING || (shown[i] && !strcmp(shown[i], job->state.label)))
                continue;
            shown[i] = job->state.label;
            last_change = clock_seconds();
            fprintf(messages, "%s: %s\n", job_stem(table->campaign, job).text, shown[i]);
        }
    }
    return ok;
}

/* The latest first: were a cell cancelled before its report, the report would start. */
static bool cancel_active(const struct job_table *table, size_t *count, struct error *error)
{
    SCOPED_FREE int64_t *ids = xcalloc(table->count, sizeof *ids);
    for (size_t i = table->count; i-- > 0;) {
        const struct job *job = &table->jobs[i];
        if (job->state.phase != JOB_WAITING && job->state.phase != JOB_RUNNING)
            continue;
        ids[(*count)++] = job->id;
        if (!job_table_is_cancelled(table, job->submission) &&
            !job_table_mark_cancelled(table, job->submission, error))
            return false;
    }
    return !*count || slurm_cancel(ids, *count, error);
}

bool queue_cancel(struct job_table *table, size_t *cancelled, struct error *error)
{
    *cancelled = 0;
    if (!table->count)
        return true;
    bool submitting = table->jobs[table->count - 1].id == 0;
    if (submitting && !job_table_mark_cancelled(table, table->submissions, error))
        return false;
    if (!poll_jobs(table, NULL, error) || !cancel_active(table, cancelled, error) ||
        !poll_until_none(table, job_state_active, error))
        return false;
    size_t left = job_table_active_count(table);
    return !left || error_set(error, STATUS_INCOMPLETE,
                              "%zu of the cancelled jobs have not left the queue yet", left);
}
