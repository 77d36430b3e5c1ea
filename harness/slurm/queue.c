#include "harness/slurm/queue.h"

#include "harness/slurm/client.h"
#include "schemas/base/file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A controller that restarts or is swamped comes back; the jobs go on meanwhile. */
enum {
    SILENCE_SECONDS = 15 * 60
};

static bool survey_patiently(struct ledger *ledger, size_t *queued, FILE *messages,
                             struct error *error)
{
    double start = clock_seconds();
    for (bool first = true; !survey_jobs(ledger, queued, error); first = false) {
        if (error->status == STATUS_BAD_INPUT || clock_seconds() - start > SILENCE_SECONDS)
            return false;
        if (first)
            fprintf(messages, "Slurm gives no answer; still trying: %s\n", error->message);
        survey_pause(start);
    }
    return true;
}

static bool check_not_cancelled(const struct ledger *ledger, struct error *error)
{
    return !ledger_is_cancelled(ledger, ledger->submissions) ||
           error_set(error, STATUS_INCOMPLETE, "'evenarm cancel' stopped this submission");
}

static bool wait_for_room(struct ledger *ledger, int cap, FILE *messages, struct error *error)
{
    double start = clock_seconds();
    for (bool first = true;; first = false) {
        size_t queued = 0;
        if (!survey_patiently(ledger, &queued, messages, error) ||
            !check_not_cancelled(ledger, error))
            return false;
        if (queued < (size_t)cap)
            return true;
        if (first)
            fprintf(messages, "waiting for room: you have %zu in the queue, and the cap is %d\n",
                    queued, cap);
        survey_pause(start);
    }
}

static bool submit_job(struct ledger *ledger, struct job *job, const char *dependency,
                       struct error *error)
{
    char *script = path_join(ledger->folder, job_path(ledger->campaign, job, ".sbatch").text);
    bool ok = script ? slurm_submit(script, ledger->folder, dependency, &job->id, error)
                     : error_no_memory(error);
    free(script);
    if (!ok)
        return error_prefix(error,
                            "%s and the jobs after it are not queued, until you submit again",
                            job_stem(ledger->campaign, job).text);
    job->state = job_state_parse("PENDING");
    if (!ledger_write(ledger, error))
        return false;
    /* `cancel` leaves its mark and then looks at the queue, so one of the two sees this job. */
    if (check_not_cancelled(ledger, error))
        return true;
    slurm_cancel(&job->id, 1, error);
    return false;
}

bool queue_submit(struct ledger *ledger, const struct chain *chain, int cap, FILE *messages,
                  struct error *error)
{
    struct buffer dependency = {0};
    bool ok = true;
    for (size_t i = chain->first; ok && i < ledger->count; i++) {
        struct job *job = &ledger->jobs[i];
        struct job_text stem = job_stem(ledger->campaign, job);
        if (cap && !(ok = wait_for_room(ledger, cap, messages, error)))
            break;
        buffer_clear(&dependency);
        const struct job *blocker = chain_dependency(ledger, chain, i, &dependency);
        if (blocker)
            fprintf(messages, "%s: not submitted, because the %s job did not succeed\n", stem.text,
                    stage_names[blocker->stage]);
        else if (dependency.failed)
            ok = error_no_memory(error);
        else if ((ok = submit_job(ledger, job, buffer_text(&dependency), error)))
            fprintf(messages, "%s: submitted as job %" PRId64 "\n", stem.text, job->id);
    }
    buffer_release(&dependency);
    return ok;
}

bool queue_wait(struct ledger *ledger, FILE *messages, struct error *error)
{
    const char **shown = calloc(ledger->count + 1, sizeof *shown);
    if (!shown)
        return error_no_memory(error);
    bool ok = survey_patiently(ledger, NULL, messages, error);
    for (size_t i = 0; i < ledger->count; i++)
        shown[i] = ledger->jobs[i].state.label;
    if (ok && ledger_active_count(ledger))
        fputs("waiting for the jobs; Ctrl-C stops the waiting and leaves them queued\n", messages);
    double last_change = clock_seconds();
    while (ok && ledger_active_count(ledger)) {
        survey_pause(last_change);
        ok = survey_patiently(ledger, NULL, messages, error);
        for (size_t i = 0; ok && i < ledger->count; i++) {
            const struct job *job = &ledger->jobs[i];
            if (job->state.phase == JOB_ENDING || (shown[i] && !strcmp(shown[i], job->state.label)))
                continue;
            shown[i] = job->state.label;
            last_change = clock_seconds();
            fprintf(messages, "%s: %s\n", job_stem(ledger->campaign, job).text, shown[i]);
        }
    }
    free(shown);
    return ok;
}

/* The latest first: were a cell cancelled before its report, the report would start. */
static bool cancel_active(const struct ledger *ledger, size_t *count, struct error *error)
{
    int64_t *ids = calloc(ledger->count + 1, sizeof *ids);
    if (!ids)
        return error_no_memory(error);
    bool ok = true;
    for (size_t i = ledger->count; ok && i-- > 0;) {
        const struct job *job = &ledger->jobs[i];
        if (job->state.phase != JOB_WAITING && job->state.phase != JOB_RUNNING)
            continue;
        ids[(*count)++] = job->id;
        ok = ledger_is_cancelled(ledger, job->submission) ||
             ledger_mark_cancelled(ledger, job->submission, error);
    }
    ok = ok && (!*count || slurm_cancel(ids, *count, error));
    free(ids);
    return ok;
}

bool queue_cancel(struct ledger *ledger, size_t *cancelled, struct error *error)
{
    *cancelled = 0;
    if (!ledger->count)
        return true;
    bool submitting = ledger->jobs[ledger->count - 1].id == 0;
    if (submitting && !ledger_mark_cancelled(ledger, ledger->submissions, error))
        return false;
    if (!survey_jobs(ledger, NULL, error) || !cancel_active(ledger, cancelled, error) ||
        !survey_until_none(ledger, job_state_active, error))
        return false;
    size_t left = ledger_active_count(ledger);
    return !left || error_set(error, STATUS_INCOMPLETE,
                              "%zu of the cancelled jobs have not left the queue yet", left);
}
