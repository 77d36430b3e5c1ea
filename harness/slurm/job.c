#include "harness/slurm/job.h"

#include "schemas/util/array.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define NAME_MARK ".evenarm-"

enum {
    SLUG_LENGTH = 32,
    TOKEN_DIGITS = 8,
};

const char *const job_outcome_names[] = {"completed", "failed", "out of time", "interrupted", NULL};

struct job_text job_stem(const struct campaign *campaign, const struct job *job)
{
    struct job_text stem = {0};
    if (!job->cell) {
        snprintf(stem.text, sizeof stem.text, "%s", stage_names[job->stage]);
        return stem;
    }
    int length = snprintf(stem.text, sizeof stem.text, "cell%td-", job->cell - campaign->cells + 1);
    for (size_t i = 0; i < SLUG_LENGTH && job->cell->name[i]; i++) {
        char character = job->cell->name[i];
        if (isalnum((unsigned char)character))
            stem.text[length++] = character;
        else if (stem.text[length - 1] != '-')
            stem.text[length++] = '-';
    }
    if (stem.text[length - 1] == '-')
        stem.text[length - 1] = '\0';
    return stem;
}

struct job_text job_name(const struct campaign *campaign, const struct job *job, uint32_t token)
{
    struct job_text name;
    snprintf(name.text, sizeof name.text, "%.64s" NAME_MARK "%08" PRIx32,
             job_stem(campaign, job).text, token);
    return name;
}

bool job_name_is_ours(const char *name)
{
    const char *mark = strstr(name, NAME_MARK);
    const char *token = mark ? mark + strlen(NAME_MARK) : "";
    return strlen(token) == TOKEN_DIGITS && strspn(token, "0123456789abcdef") == TOKEN_DIGITS;
}

struct job_text job_submission_path(int submission, const char *file)
{
    struct job_text path;
    snprintf(path.text, sizeof path.text, "slurm/%03d/%.76s", submission, file);
    return path;
}

struct job_text job_path(const struct campaign *campaign, const struct job *job, const char *suffix)
{
    struct job_text file;
    snprintf(file.text, sizeof file.text, "%.64s%s", job_stem(campaign, job).text, suffix);
    return job_submission_path(job->submission, file.text);
}

struct job_state job_state_parse(const char *text)
{
    static const struct {
        const char *word;
        struct job_state state;
    } states[] = {
        {"PENDING", {JOB_WAITING, "pending"}},
        {"CONFIGURING", {JOB_WAITING, "starting"}},
        {"POWER_UP_NODE", {JOB_WAITING, "starting"}},
        {"REQUEUED", {JOB_WAITING, "requeued"}},
        {"EXPEDITING", {JOB_WAITING, "requeued"}},
        {"REQUEUE_FED", {JOB_WAITING, "requeued"}},
        {"REQUEUE_HOLD", {JOB_WAITING, "held"}},
        {"RESV_DEL_HOLD", {JOB_WAITING, "held"}},
        {"SPECIAL_EXIT", {JOB_WAITING, "held"}},
        {"RUNNING", {JOB_RUNNING, "running"}},
        {"RESIZING", {JOB_RUNNING, "running"}},
        {"SIGNALING", {JOB_RUNNING, "running"}},
        {"STOPPED", {JOB_RUNNING, "suspended"}},
        {"SUSPENDED", {JOB_RUNNING, "suspended"}},
        {"COMPLETING", {JOB_ENDING, "ending"}},
        {"STAGE_OUT", {JOB_ENDING, "ending"}},
        {"COMPLETED", {JOB_SUCCEEDED, "completed"}},
        {"FAILED", {JOB_FAILED, "failed"}},
        {"CANCELLED", {JOB_FAILED, "cancelled"}},
        {"REVOKED", {JOB_FAILED, "cancelled"}},
        {"TIMEOUT", {JOB_FAILED, "timed out"}},
        {"DEADLINE", {JOB_FAILED, "timed out"}},
        {"OUT_OF_MEMORY", {JOB_FAILED, "out of memory"}},
        {"NODE_FAIL", {JOB_FAILED, "node failed"}},
        {"BOOT_FAIL", {JOB_FAILED, "node failed"}},
        {"PREEMPTED", {JOB_FAILED, "preempted"}},
    };
    size_t length = strcspn(text, " +");
    for (size_t i = 0; i < ARRAY_COUNT(states); i++)
        if (strlen(states[i].word) == length && !strncmp(states[i].word, text, length))
            return states[i].state;
    return (struct job_state){JOB_UNKNOWN, "unknown"};
}

bool job_state_active(struct job_state state)
{
    return state.phase == JOB_WAITING || state.phase == JOB_RUNNING || state.phase == JOB_ENDING;
}

struct job_state job_state_judge(const struct job *job, struct job_evidence evidence)
{
    enum job_outcome outcome = job->end.outcome;
    struct job_state slurm = evidence.slurm;
    /* Slurm may have requeued a job that has already written its end file. */
    if (job_state_active(slurm))
        return slurm;
    if (outcome == ENDED_COMPLETED)
        return (struct job_state){JOB_SUCCEEDED, job_outcome_names[outcome]};
    /* Slurm's state is more exact: it tells cancellation and out of memory from other failures. */
    if (slurm.phase == JOB_FAILED && outcome != ENDED_OUT_OF_TIME)
        return slurm;
    if (evidence.cancelled && evidence.answered &&
        (outcome == ENDED_INTERRUPTED || outcome == ENDED_UNKNOWN))
        return (struct job_state){JOB_FAILED, "cancelled"};
    if (outcome != ENDED_UNKNOWN)
        return (struct job_state){JOB_FAILED, job_outcome_names[outcome]};
    if (slurm.phase == JOB_SUCCEEDED)
        return slurm;
    if (!evidence.answered)
        return (struct job_state){JOB_UNKNOWN, "unknown"};
    return (struct job_state){JOB_UNKNOWN, job->id ? "gone" : "not submitted"};
}
