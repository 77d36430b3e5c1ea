#include "harness/slurm/ledger.h"

#include "schemas/base/array.h"
#include "schemas/base/file.h"
#include "schemas/base/json.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LEDGER_FILE "slurm/jobs.json"
#define END_SUFFIX ".end.json"
#define CANCELLED_FILE "cancelled"

enum {
    LEDGER_MAX_BYTES = 64 << 20,
    END_MAX_BYTES = 1 << 16,
    MOST_SUBMISSIONS = 1000000,
};

/* The index of `name` among `names`, or that of their final NULL. */
static size_t index_of(const char *name, const char *const *names)
{
    size_t index = 0;
    while (names[index] && strcmp(names[index], name) != 0)
        index++;
    return index;
}

static size_t slot_of(const struct ledger *ledger, enum stage stage,
                      const struct campaign_cell *cell)
{
    return cell ? STAGE_COUNT + (size_t)(cell - ledger->campaign->cells) : stage;
}

bool ledger_add(struct ledger *ledger, const struct job *job, struct error *error)
{
    const char *name = arena_strdup(&ledger->arena, job->name);
    if (!name || !ARRAY_RESERVE(ledger->jobs, ledger->capacity, ledger->count + 1))
        return error_no_memory(error);
    ledger->jobs[ledger->count++] = (struct job){
        .submission = job->submission,
        .stage = job->stage,
        .cell = job->cell,
        .name = name,
        .id = job->id,
        .state = job_state_parse(""),
        .end = {.outcome = ENDED_UNHEARD},
    };
    ledger->latest[slot_of(ledger, job->stage, job->cell)] = ledger->count;
    if (job->submission > ledger->submissions)
        ledger->submissions = job->submission;
    return true;
}

static bool job_from_json(json_t *entry, const struct campaign *campaign, struct job *job)
{
    json_int_t submission = 0;
    json_int_t id = 0;
    const char *stage = NULL;
    const char *cell = NULL;
    if (json_unpack(entry, "{s:I, s:s, s?s, s:s, s:I}", "submission", &submission, "stage", &stage,
                    "cell", &cell, "name", &job->name, "id", &id) != 0)
        return false;
    job->submission = (int)submission;
    job->stage = (enum stage)index_of(stage, stage_names);
    job->cell = cell ? campaign_find_cell(campaign, cell) : NULL;
    job->id = id;
    return submission >= 1 && submission <= MOST_SUBMISSIONS && id >= 0 &&
           job->stage != STAGE_COUNT && (job->stage == STAGE_CELL) == (job->cell != NULL) &&
           job_name_is_ours(job->name);
}

static bool read_jobs(struct ledger *ledger, const char *path, struct error *error)
{
    json_t *document = json_read_file(path, LEDGER_MAX_BYTES, error);
    bool ok = document && json_check_schema(document, JOBS_SCHEMA, path, error);
    const json_t *entries = json_object_get(document, "jobs");
    if (ok && !json_is_array(entries))
        ok = error_set(error, STATUS_BAD_INPUT, "%s: \"jobs\" must be a list", path);
    for (size_t i = 0; ok && i < json_array_size(entries); i++) {
        struct job job = {0};
        if (job_from_json(json_array_get(entries, i), ledger->campaign, &job))
            ok = ledger_add(ledger, &job, error);
        else
            ok = error_set(error, STATUS_BAD_INPUT,
                           "%s: entry %zu is not a job of this campaign; once none of its jobs is "
                           "queued, the file can be removed without losing a record",
                           path, i + 1);
    }
    json_decref(document);
    return ok;
}

struct ledger *ledger_open(const char *folder, const struct campaign *campaign, struct error *error)
{
    struct ledger *ledger = calloc(1, sizeof *ledger);
    char *path = path_join(folder, LEDGER_FILE);
    if (ledger) {
        ledger->campaign = campaign;
        ledger->folder = folder;
        ledger->latest =
            arena_alloc(&ledger->arena, STAGE_COUNT + campaign->cell_count, sizeof(size_t));
    }
    bool ok = ledger && path && ledger->latest
                  ? !file_exists(path) || read_jobs(ledger, path, error)
                  : error_no_memory(error);
    free(path);
    if (ok)
        return ledger;
    ledger_destroy(ledger);
    return NULL;
}

void ledger_destroy(struct ledger *ledger)
{
    if (!ledger)
        return;
    free(ledger->jobs);
    arena_release(&ledger->arena);
    free(ledger);
}

bool ledger_write_file(const struct ledger *ledger, const char *name, const char *text,
                       unsigned flags, struct error *error)
{
    char *path = path_join(ledger->folder, name);
    char *parent = path ? path_folder(path) : NULL;
    bool ok = parent
                  ? folder_make(parent, error) && file_write(path, text, strlen(text), flags, error)
                  : error_no_memory(error);
    free(parent);
    free(path);
    return ok;
}

bool ledger_write_json(const struct ledger *ledger, const char *name, json_t *document,
                       struct error *error)
{
    char *text = document ? json_dumps(document, JSON_INDENT(2)) : NULL;
    bool ok =
        text ? ledger_write_file(ledger, name, text, FILE_DURABLE, error) : error_no_memory(error);
    free(text);
    json_decref(document);
    return ok;
}

bool ledger_write(const struct ledger *ledger, struct error *error)
{
    json_t *entries = json_array();
    for (size_t i = 0; i < ledger->count; i++) {
        const struct job *job = &ledger->jobs[i];
        json_t *entry =
            json_pack("{s:i, s:s, s:s*, s:s, s:I}", "submission", job->submission, "stage",
                      stage_names[job->stage], "cell", job->cell ? job->cell->name : NULL, "name",
                      job->name, "id", (json_int_t)job->id);
        if (json_array_append_new(entries, entry) != 0) {
            json_decref(entries);
            return error_no_memory(error);
        }
    }
    return ledger_write_json(ledger, LEDGER_FILE,
                             json_pack("{s:s, s:o}", "schema", JOBS_SCHEMA, "jobs", entries),
                             error);
}

struct job *ledger_latest(const struct ledger *ledger, enum stage stage,
                          const struct campaign_cell *cell)
{
    size_t place = ledger->latest[slot_of(ledger, stage, cell)];
    return place ? &ledger->jobs[place - 1] : NULL;
}

size_t ledger_active_count(const struct ledger *ledger)
{
    size_t count = 0;
    for (size_t i = 0; i < ledger->count; i++)
        count += job_state_active(ledger->jobs[i].state);
    return count;
}

bool ledger_write_end(const struct ledger *ledger, const struct job *job, struct error *error)
{
    struct job_text name = job_path(ledger->campaign, job, END_SUFFIX);
    if (job->end.outcome != ENDED_UNHEARD)
        return ledger_write_json(ledger, name.text,
                                 json_pack("{s:s, s:s, s:i, s:o}", "schema", JOB_END_SCHEMA,
                                           "outcome", job_outcome_names[job->end.outcome], "status",
                                           (int)job->end.status, "message",
                                           json_text_or_null(job->end.message)),
                                 error);
    char *path = path_join(ledger->folder, name.text);
    bool ok = path ? folder_remove(path, error) : error_no_memory(error);
    free(path);
    return ok;
}

void ledger_read_end(struct ledger *ledger, struct job *job)
{
    struct error ignored;
    char *path = path_join(ledger->folder, job_path(ledger->campaign, job, END_SUFFIX).text);
    json_t *document = path ? json_read_file(path, END_MAX_BYTES, &ignored) : NULL;
    const char *outcome = NULL;
    const char *message = NULL;
    int status = 0;
    job->end = (struct job_end){.outcome = ENDED_UNHEARD};
    if (document && json_check_schema(document, JOB_END_SCHEMA, path, &ignored) &&
        json_unpack(document, "{s:s, s:i, s:s}", "outcome", &outcome, "status", &status, "message",
                    &message) == 0 &&
        status >= STATUS_OK && status <= STATUS_INCOMPLETE)
        job->end = (struct job_end){
            .outcome = (enum job_outcome)index_of(outcome, job_outcome_names),
            .status = (enum status)status,
            .message = arena_strdup(&ledger->arena, message),
        };
    json_decref(document);
    free(path);
}

bool ledger_mark_cancelled(const struct ledger *ledger, int submission, struct error *error)
{
    return ledger_write_file(ledger, submission_path(submission, CANCELLED_FILE).text, "",
                             FILE_DURABLE, error);
}

bool ledger_is_cancelled(const struct ledger *ledger, int submission)
{
    char *path = path_join(ledger->folder, submission_path(submission, CANCELLED_FILE).text);
    bool cancelled = path && file_exists(path);
    free(path);
    return cancelled;
}
