#include "harness/slurm/words.h"

#include "schemas/base/array.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum {
    MINUTE = 60,
    HOUR = 60 * MINUTE,
    DAY = 24 * HOUR,
    MOST_DIGITS = 9,
};

/* Returns what follows the digits, or NULL. */
static const char *scan_field(const char *text, int64_t *value)
{
    size_t digits = 0;
    for (*value = 0; digits < MOST_DIGITS && isdigit((unsigned char)text[digits]); digits++)
        *value = *value * 10 + (text[digits] - '0');
    return digits ? text + digits : NULL;
}

bool slurm_time_parse(const char *text, int64_t *seconds)
{
    if (!strcasecmp(text, "UNLIMITED") || !strcasecmp(text, "INFINITE")) {
        *seconds = SLURM_UNLIMITED;
        return true;
    }
    int64_t days = 0;
    int64_t fields[3] = {0};
    size_t count = 1;
    text = scan_field(text, &fields[0]);
    bool has_days = text && *text == '-';
    if (has_days) {
        days = fields[0];
        text = scan_field(text + 1, &fields[0]);
    }
    while (text && *text == ':' && count < ARRAY_COUNT(fields))
        text = scan_field(text + 1, &fields[count++]);
    if (!text || *text)
        return false;
    if (has_days || count == 3)
        *seconds = days * DAY + fields[0] * HOUR + fields[1] * MINUTE + fields[2];
    else
        *seconds = fields[0] * MINUTE + fields[1];
    return true;
}

struct number_text slurm_time_format(int64_t seconds)
{
    struct number_text result;
    int length = 0;
    if (seconds >= DAY)
        length = snprintf(result.text, sizeof result.text, "%" PRId64 "-", seconds / DAY);
    snprintf(result.text + length, sizeof result.text - (size_t)length, "%02d:%02d:%02d",
             (int)(seconds % DAY / HOUR), (int)(seconds % HOUR / MINUTE), (int)(seconds % MINUTE));
    return result;
}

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
