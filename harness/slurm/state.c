#include "harness/slurm/state.h"

#include "schemas/util/array.h"

#include <string.h>

struct job_state job_state_parse(const char *text)
{
    static const struct {
        const char *word;
        struct job_state state;
    } states[] = {
        {"PENDING", {JOB_WAITING, "pending"}},
        {"CONFIGURING", {JOB_WAITING, "starting"}},
        {"REQUEUED", {JOB_WAITING, "requeued"}},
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
