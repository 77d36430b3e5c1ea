#include "schemas/record/record.h"

#include "schemas/record/result.h"
#include "schemas/util/json.h"
#include "schemas/util/json_struct.h"

#include <stdio.h>
#include <time.h>

const char *const launch_status_names[] = {"ok", "failed", "timeout", "refused", NULL};

static const struct json_member record_members[] = {
    MEMBER(record, run, TEXT, REQUIRED),
    MEMBER(record, allocation, TEXT, REQUIRED),
    MEMBER(record, cell, TEXT, REQUIRED),
    MEMBER(record, arm, TEXT, REQUIRED),
    MEMBER(record, rep, INT, REQUIRED),
    MEMBER(record, position, INT, REQUIRED),
    MEMBER(record, started, TEXT, OPTIONAL),
    MEMBER(record, cause, TEXT, OPTIONAL),
    MEMBER(record, exit_code, INT, ALWAYS),
    MEMBER(record, signal, INT, OPTIONAL),
    MEMBER(record, timeout_seconds, REAL, OPTIONAL),
    MEMBER(record, turn_seconds, REAL, OPTIONAL),
    MEMBER(record, turns, INT, OPTIONAL),
    MEMBER(record, log, TEXT, OPTIONAL),
    MEMBER(record, command, TEXTS, ALWAYS),
    MEMBER(record, launcher, TEXTS, OPTIONAL),
    MEMBER(record, settings, TEXTS, OPTIONAL),
    MEMBER(record, invocation, TEXT, OPTIONAL),
    MEMBER(record, commit, TEXT, OPTIONAL),
    MEMBER(record, identity, TEXT, OPTIONAL),
    MEMBER(record, loaded_hash, TEXT, OPTIONAL),
    MEMBER(record, nodes, INT, OPTIONAL),
    MEMBER(record, ranks, INT, OPTIONAL),
    MEMBER(record, threads, INT, OPTIONAL),
    MEMBER(record, pin, TEXT, OPTIONAL),
    MEMBER(record, pinned, BOOL, ALWAYS),
    MEMBER(record, overlap, BOOL, OPTIONAL),
    MEMBER(record, oversubscribed, BOOL, OPTIONAL),
    MEMBER(record, warnings, TEXTS, OPTIONAL),
    {0},
};

static const struct json_member file_members[] = {
    MEMBER(record_file, path, TEXT, REQUIRED),
    MEMBER(record_file, sha256, TEXT, OPTIONAL),
    MEMBER(record_file, md5, TEXT, OPTIONAL),
    MEMBER(record_file, search_path, TEXT, OPTIONAL),
    MEMBER(record_file, found_sha256, TEXT, OPTIONAL),
    {0},
};

static const struct json_member rank_members[] = {
    MEMBER(record_rank, rank, INT, REQUIRED),
    MEMBER(record_rank, host, TEXT, OPTIONAL),
    MEMBER(record_rank, requested, TEXT, OPTIONAL),
    MEMBER(record_rank, affinity, TEXT, OPTIONAL),
    MEMBER(record_rank, threads, TEXTS, OPTIONAL),
    MEMBER(record_rank, allowed, TEXT, OPTIONAL),
    MEMBER(record_rank, gpus, TEXT, OPTIONAL),
    MEMBER(record_rank, world_size, INT, OPTIONAL),
    MEMBER(record_rank, memory_limit_bytes, INT64, OPTIONAL),
    MEMBER(record_rank, identity, TEXT, OPTIONAL),
    MEMBER(record_rank, exit_code, INT, OPTIONAL),
    MEMBER(record_rank, signal, INT, OPTIONAL),
    MEMBER(record_rank, wall_seconds, REAL, ALWAYS),
    MEMBER(record_rank, user_seconds, REAL, ALWAYS),
    MEMBER(record_rank, system_seconds, REAL, ALWAYS),
    MEMBER(record_rank, peak_rss_bytes, INT64, OPTIONAL),
    MEMBER(record_rank, peak_reset, BOOL, OPTIONAL),
    MEMBER(record_rank, heap_peak_bytes, INT64, OPTIONAL),
    {0},
};

static void files_to_json(json_t *document, const char *key, struct record_files files)
{
    if (files.count)
        json_object_set_new(
            document, key,
            json_struct_to_array(file_members, files.items, files.count, sizeof *files.items));
}

static bool files_from_json(const json_t *array, const char *name, struct arena *arena,
                            struct record_files *files, struct error *error)
{
    if (!array)
        return true;
    files->items = json_struct_from_array(file_members, array, sizeof *files->items, name, arena,
                                          &files->count, error);
    return files->items != NULL;
}

json_t *record_to_json(const struct record *record)
{
    json_t *document = json_struct_to_json(RECORD_SCHEMA, record_members, record);
    json_object_set_new(document, "status", json_string(launch_status_names[record->status]));
    json_object_set_new(document, "files",
                        json_struct_to_array(file_members, record->files, record->file_count,
                                             sizeof *record->files));
    files_to_json(document, "loaded", record->loaded);
    files_to_json(document, "inputs", record->inputs);
    files_to_json(document, "unlisted_inputs", record->unlisted_inputs);
    json_object_set_new(document, "per_rank",
                        json_struct_to_array(rank_members, record->per_rank, record->per_rank_count,
                                             sizeof *record->per_rank));
    result_members_to_json(&(struct result){record->config, record->metrics}, document);
    heap_ledger_to_json(&record->heap, document);
    if (record->profile.attempted)
        json_object_set_new(document, "profile", profile_to_json(&record->profile));
    return document;
}

bool record_from_json(const json_t *document, const char *name, struct arena *arena,
                      struct record *record, struct error *error)
{
    struct place place = {.file = name};
    struct result result;
    *record = (struct record){0};
    if (!json_check_schema(document, RECORD_SCHEMA, name, error) ||
        !json_struct_from_json(record_members, document, name, arena, record, error))
        return false;
    int status =
        text_index(launch_status_names, json_string_value(json_object_get(document, "status")));
    if (status < 0)
        return error_at(error, place, "\"status\" must be ok, failed, timeout or refused");
    record->status = (enum launch_status)status;
    if (!result_members_from_json(document, name, arena, &result, error))
        return false;
    if (record->rep < 0 || record->position < 0)
        return error_at(error, place, "\"rep\" and \"position\" cannot be negative");
    record->config = result.config;
    record->metrics = result.metrics;
    record->files =
        json_struct_from_array(file_members, json_object_get(document, "files"),
                               sizeof *record->files, name, arena, &record->file_count, error);
    if (!record->files ||
        !files_from_json(json_object_get(document, "loaded"), name, arena, &record->loaded,
                         error) ||
        !files_from_json(json_object_get(document, "inputs"), name, arena, &record->inputs,
                         error) ||
        !files_from_json(json_object_get(document, "unlisted_inputs"), name, arena,
                         &record->unlisted_inputs, error))
        return false;
    record->per_rank = json_struct_from_array(rank_members, json_object_get(document, "per_rank"),
                                              sizeof *record->per_rank, name, arena,
                                              &record->per_rank_count, error);
    return record->per_rank && heap_ledger_from_json(document, name, arena, &record->heap, error) &&
           profile_from_json(json_object_get(document, "profile"), name, arena, &record->profile,
                             error);
}

struct rank_metrics record_rank_metrics(const struct record_rank *rank)
{
    return (struct rank_metrics){{
        metric_real("wall_seconds", rank->wall_seconds, REDUCTION_MAX),
        metric_real("user_seconds", rank->user_seconds, REDUCTION_MAX),
        metric_real("system_seconds", rank->system_seconds, REDUCTION_MAX),
        metric_integer("peak_rss_bytes", rank->peak_rss_bytes, REDUCTION_MAX),
    }};
}

bool record_read(const char *path, struct arena *arena, struct record *record, struct error *error)
{
    json_auto_t *document = json_read_file(path, RECORD_MAX_BYTES, error);
    return document && record_from_json(document, path, arena, record, error);
}

struct timestamp timestamp_of(struct timespec time)
{
    struct tm parts;
    struct timestamp stamp;
    gmtime_r(&time.tv_sec, &parts);
    size_t length = strftime(stamp.text, sizeof stamp.text, "%Y-%m-%dT%H:%M:%S", &parts);
    snprintf(stamp.text + length, sizeof stamp.text - length, ".%06dZ", (int)(time.tv_nsec / 1000));
    return stamp;
}

struct timestamp timestamp_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return timestamp_of(now);
}
