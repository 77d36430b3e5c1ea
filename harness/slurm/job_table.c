#include "harness/slurm/job_table.h"

#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/file.h"
#include "schemas/util/json.h"

#include <stdlib.h>
#include <string.h>

#define JOB_TABLE_FILE "slurm/jobs.json"
#define END_SUFFIX ".end.json"
#define CANCELLED_FILE "cancelled"

enum {
    JOB_TABLE_MAX_BYTES = 64 << 20,
    END_MAX_BYTES = 1 << 16,
    MOST_SUBMISSIONS = 1000000,
};

static size_t latest_index(const struct job_table *table, enum stage stage,
                           const struct campaign_cell *cell)
{
    return cell ? STAGE_COUNT + (size_t)(cell - table->campaign->cells) : stage;
}

void job_table_add(struct job_table *table, const struct job *job)
{
    ARRAY_RESERVE(table->jobs, table->capacity, table->count + 1);
    table->jobs[table->count++] = (struct job){
        .submission = job->submission,
        .stage = job->stage,
        .cell = job->cell,
        .name = arena_strdup(&table->arena, job->name),
        .id = job->id,
        .state = job_state_parse(""),
        .end = {.outcome = ENDED_UNKNOWN},
    };
    table->latest[latest_index(table, job->stage, job->cell)] = table->count;
    if (job->submission > table->submissions)
        table->submissions = job->submission;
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
    int stage_index = text_index(stage_names, stage);
    job->submission = (int)submission;
    job->stage = (enum stage)stage_index;
    job->cell = cell ? campaign_find_cell(campaign, cell) : NULL;
    job->id = id;
    return submission >= 1 && submission <= MOST_SUBMISSIONS && id >= 0 && stage_index >= 0 &&
           (job->stage == STAGE_CELL) == (job->cell != NULL) && job_name_is_ours(job->name);
}

static bool read_jobs(struct job_table *table, const char *path, struct error *error)
{
    if (!file_check_regular(path, error))
        return false;
    json_auto_t *document = json_read_file(path, JOB_TABLE_MAX_BYTES, error);
    if (!document || !json_check_schema(document, JOBS_SCHEMA, path, error))
        return false;
    const json_t *entries = json_object_get(document, "jobs");
    if (!json_is_array(entries))
        return error_set(error, STATUS_BAD_INPUT, "%s: \"jobs\" must be a list", path);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        struct job job = {0};
        if (!job_from_json(json_array_get(entries, i), table->campaign, &job))
            return error_set(
                error, STATUS_BAD_INPUT,
                "%s: entry %zu is not a job of this campaign; once none of its jobs is "
                "queued, the file can be removed without losing a record",
                path, i + 1);
        job_table_add(table, &job);
    }
    return true;
}

bool job_table_open(struct job_table *table, const char *folder, const struct campaign *campaign,
                    struct error *error)
{
    table->campaign = campaign;
    table->folder = folder;
    table->latest = arena_alloc(&table->arena, STAGE_COUNT + campaign->cell_count, sizeof(size_t));
    SCOPED_FREE char *path = path_join(folder, JOB_TABLE_FILE);
    return !file_exists(path) || read_jobs(table, path, error);
}

bool job_table_open_run(struct job_table *table, const char *folder, struct error *error)
{
    table->run = run_folder_open(folder, error);
    return table->run && job_table_open(table, folder, table->run->campaign, error);
}

void job_table_release(struct job_table *table)
{
    free(table->jobs);
    arena_release(&table->arena);
    run_folder_destroy(table->run);
}

bool job_table_write_file(const struct job_table *table, const char *name, const char *text,
                          unsigned flags, struct error *error)
{
    SCOPED_FREE char *path = path_join(table->folder, name);
    SCOPED_FREE char *parent = path_folder(path);
    return folder_make(parent, error) && file_write(path, text, strlen(text), flags, error);
}

bool job_table_write_json(const struct job_table *table, const char *name, json_t *document,
                          struct error *error)
{
    SCOPED_FREE char *path = path_join(table->folder, name);
    SCOPED_FREE char *parent = path_folder(path);
    if (folder_make(parent, error))
        return json_write_file(path, document, FILE_DURABLE, error);
    json_decref(document);
    return false;
}

bool job_table_write(const struct job_table *table, struct error *error)
{
    json_t *entries = json_array();
    for (size_t i = 0; i < table->count; i++) {
        const struct job *job = &table->jobs[i];
        json_t *entry =
            json_pack("{s:i, s:s, s:s*, s:s, s:I}", "submission", job->submission, "stage",
                      stage_names[job->stage], "cell", job->cell ? job->cell->name : NULL, "name",
                      job->name, "id", (json_int_t)job->id);
        json_array_append_new(entries, entry);
    }
    return job_table_write_json(table, JOB_TABLE_FILE,
                                json_pack("{s:s, s:o}", "schema", JOBS_SCHEMA, "jobs", entries),
                                error);
}

struct job *job_table_latest(const struct job_table *table, enum stage stage,
                             const struct campaign_cell *cell)
{
    size_t place = table->latest[latest_index(table, stage, cell)];
    return place ? &table->jobs[place - 1] : NULL;
}

size_t job_table_active_count(const struct job_table *table)
{
    size_t count = 0;
    for (size_t i = 0; i < table->count; i++)
        count += job_state_active(table->jobs[i].state);
    return count;
}

bool job_table_write_end(const struct job_table *table, const struct job *job, struct error *error)
{
    struct job_text name = job_path(table->campaign, job, END_SUFFIX);
    if (job->end.outcome != ENDED_UNKNOWN)
        return job_table_write_json(table, name.text,
                                    json_pack("{s:s, s:s, s:i, s:o}", "schema", JOB_END_SCHEMA,
                                              "outcome", job_outcome_names[job->end.outcome],
                                              "status", (int)job->end.status, "message",
                                              json_text_or_null(job->end.message)),
                                    error);
    SCOPED_FREE char *path = path_join(table->folder, name.text);
    return folder_remove(path, error);
}

void job_table_read_end(struct job_table *table, struct job *job)
{
    struct error ignored;
    SCOPED_FREE char *path =
        path_join(table->folder, job_path(table->campaign, job, END_SUFFIX).text);
    json_auto_t *document =
        file_check_regular(path, &ignored) ? json_read_file(path, END_MAX_BYTES, &ignored) : NULL;
    const char *outcome = NULL;
    const char *message = NULL;
    int status = 0;
    job->end = (struct job_end){.outcome = ENDED_UNKNOWN};
    if (!document || !json_check_schema(document, JOB_END_SCHEMA, path, &ignored) ||
        json_unpack(document, "{s:s, s:i, s:s}", "outcome", &outcome, "status", &status, "message",
                    &message) != 0 ||
        status < STATUS_OK || status > STATUS_INCOMPLETE)
        return;
    int known = text_index(job_outcome_names, outcome);
    job->end = (struct job_end){
        .outcome = known < 0 ? ENDED_UNKNOWN : (enum job_outcome)known,
        .status = (enum status)status,
        .message = arena_strdup(&table->arena, message),
    };
}

bool job_table_mark_cancelled(const struct job_table *table, int submission, struct error *error)
{
    return job_table_write_file(table, job_submission_path(submission, CANCELLED_FILE).text, "",
                                FILE_DURABLE, error);
}

bool job_table_is_cancelled(const struct job_table *table, int submission)
{
    SCOPED_FREE char *path =
        path_join(table->folder, job_submission_path(submission, CANCELLED_FILE).text);
    return file_exists(path);
}
