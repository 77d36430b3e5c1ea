/* The records and allocations of a run folder. */
#include "schemas/run/run_folder.h"

#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/file.h"
#include "schemas/util/json.h"
#include "schemas/util/sort.h"

#include <dirent.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define CELL_PREFIX "c%04zu-"
#define ALLOCATION_MAX_BYTES (16 * MEBIBYTE)

struct launch_name launch_name(size_t cell, int rep, size_t arm, const char *allocation)
{
    struct launch_name name;
    snprintf(name.text, sizeof name.text, CELL_PREFIX "r%06d-a%02zu-%.40s", cell, rep, arm,
             allocation);
    return name;
}

static bool write_document(const struct run_folder *folder, const char *subfolder, const char *stem,
                           json_t *document, unsigned flags, struct error *error)
{
    SCOPED_FREE char *path = string_format("%s/%s/%s.json", folder->path, subfolder, stem);
    return checksum_write_file(path, document, flags, error);
}

static bool check_belongs(const struct run_folder *folder, const struct record *record,
                          const char *name, struct error *error)
{
    const struct campaign *campaign = folder->campaign;
    struct place place = {.file = name};
    if (strcmp(record->run, folder->id) != 0)
        return error_at(error, place, "it belongs to run %s, not to %s", record->run, folder->id);
    if (!campaign_find_cell(campaign, record->cell))
        return error_at(error, place, "the campaign has no cell \"%s\"", record->cell);
    if (!campaign_find_arm(campaign, record->arm))
        return error_at(error, place, "the campaign has no arm \"%s\"", record->arm);
    if (record->rep >= campaign->reps || (size_t)record->position >= campaign->arm_count)
        return error_at(error, place, "the campaign has no position %d in rep %d", record->position,
                        record->rep);
    return true;
}

bool run_folder_write_record(const struct run_folder *folder, const struct record *record,
                             bool durable, struct error *error)
{
    const struct campaign *campaign = folder->campaign;
    if (!check_belongs(folder, record, "a new record", error))
        return false;
    size_t cell = (size_t)(campaign_find_cell(campaign, record->cell) - campaign->cells);
    size_t arm = (size_t)(campaign_find_arm(campaign, record->arm) - campaign->arms);
    struct launch_name name = launch_name(cell, record->rep, arm, record->allocation);
    unsigned flags = durable ? FILE_KEEP_OLD | FILE_DURABLE : FILE_KEEP_OLD;
    return write_document(folder, "records", name.text, record_to_json(record), flags, error);
}

bool run_folder_write_allocation(const struct run_folder *folder,
                                 const struct allocation *allocation, struct error *error)
{
    return write_document(folder, "allocations", allocation->id, allocation_to_json(allocation), 0,
                          error);
}

/* Pipes and devices are left out: reading one might never end. */
static bool is_document(DIR *listing, const struct dirent *entry, const char *prefix)
{
    if (entry->d_name[0] == '.' || !text_ends_with(entry->d_name, ".json") ||
        strncmp(entry->d_name, prefix, strlen(prefix)) != 0)
        return false;
    struct stat status;
    return entry->d_type == DT_REG ||
           (fstatat(dirfd(listing), entry->d_name, &status, 0) == 0 && S_ISREG(status.st_mode));
}

static bool list(const struct run_folder *folder, const char *subfolder, const char *prefix,
                 struct arena *arena, struct text_list *paths, struct error *error)
{
    *paths = (struct text_list){0};
    const char *path = arena_printf(arena, "%s/%s", folder->path, subfolder);
    DIR *listing = opendir(path);
    if (!listing)
        return errno == ENOENT ||
               error_errno(error, STATUS_BAD_INPUT, "%s: cannot read the folder", path);
    SCOPED_FREE const char **found = NULL;
    size_t capacity = 0;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (is_document(listing, entry, prefix))
            ARRAY_PUSH(found, paths->count, capacity,
                       arena_printf(arena, "%s/%s", path, entry->d_name));
    closedir(listing);
    paths->items = arena_alloc(arena, paths->count + 1, sizeof *paths->items);
    for (size_t i = 0; i < paths->count; i++)
        paths->items[i] = found[i];
    sort_texts(paths->items, paths->count);
    return true;
}

bool run_folder_list_records(const struct run_folder *folder, struct arena *arena,
                             struct text_list *paths, struct error *error)
{
    return list(folder, "records", "", arena, paths, error);
}

bool run_folder_list_allocations(const struct run_folder *folder, struct arena *arena,
                                 struct text_list *paths, struct error *error)
{
    return list(folder, "allocations", "", arena, paths, error);
}

bool run_folder_list_cell_records(const struct run_folder *folder, const struct campaign_cell *cell,
                                  struct arena *arena, struct text_list *paths, struct error *error)
{
    char prefix[32] = "";
    if (cell) {
        /* By name, since `cell` may be a copy. */
        const struct campaign_cell *own = campaign_find_cell(folder->campaign, cell->name);
        if (!own)
            return error_set(error, STATUS_BAD_INPUT, "the run has no cell \"%s\"", cell->name);
        snprintf(prefix, sizeof prefix, CELL_PREFIX, (size_t)(own - folder->campaign->cells));
    }
    return list(folder, "records", prefix, arena, paths, error);
}

/* Only one file can have the right name, so a copy never competes with its original. */
static bool check_name(const char *path, const char *stem, struct error *error)
{
    const char *name = strrchr(path, '/') + 1;
    size_t length = strlen(stem);
    if (strncmp(name, stem, length) == 0 && strcmp(name + length, ".json") == 0)
        return true;
    return error_at(error, (struct place){.file = path},
                    "its content is that of %s.json, so it is a copy or was edited", stem);
}

/* Each of these metrics is the largest of the ranks' figures. */
static bool check_ranks_agree(const struct record *record, struct place place, struct error *error)
{
    struct rank_metrics own = {0};
    double largest[RANK_METRIC_COUNT] = {0};
    for (size_t i = 0; i < record->per_rank_count; i++) {
        const struct record_rank *rank = &record->per_rank[i];
        own = record_rank_metrics(rank);
        if (rank->exit_code || rank->signal)
            return error_at(error, place, "its status is ok, but rank %d failed", rank->rank);
        for (size_t j = 0; j < RANK_METRIC_COUNT; j++)
            largest[j] = fmax(largest[j], own.items[j].real);
    }
    for (size_t i = 0; record->per_rank_count && i < RANK_METRIC_COUNT; i++) {
        const struct metric *metric = metrics_find(&record->metrics, own.items[i].name);
        if (metric && metric->real != largest[i])
            return error_at(error, place, "its %s is %.9g, but \"per_rank\" gives %.9g",
                            own.items[i].name, metric->real, largest[i]);
    }
    return true;
}

/* What holds of every record that evenarm 0.1.0 wrote. */
static bool check_consistent(const struct record *record, const char *path, struct error *error)
{
    struct place place = {.file = path};
    if (record->status != LAUNCH_OK)
        return true;
    if (record->cause || record->exit_code || record->signal)
        return error_at(error, place, "its status is ok, but it has a cause, exit code or signal");
    return check_ranks_agree(record, place, error);
}

static bool was_edited(const struct run_folder *folder, const char *allocation,
                       enum checksum_state state)
{
    return state == CHECKSUM_WRONG ||
           (state == CHECKSUM_ABSENT && !run_folder_predates_checksums(folder, allocation));
}

bool run_folder_read_record(const struct run_folder *folder, const char *path, struct arena *arena,
                            struct stored_record *stored, struct error *error)
{
    const struct campaign *campaign = folder->campaign;
    struct record *record = &stored->record;
    *stored = (struct stored_record){0};
    json_auto_t *document = checksum_read_file(path, RECORD_MAX_BYTES, &stored->file, error);
    if (!document || !record_from_json(document, path, arena, record, error))
        return false;
    stored->beyond_plan = record->rep >= campaign->reps && strcmp(record->run, folder->id) == 0;
    if (!check_belongs(folder, record, path, error))
        return false;
    stored->cell = (size_t)(campaign_find_cell(campaign, record->cell) - campaign->cells);
    stored->arm = (size_t)(campaign_find_arm(campaign, record->arm) - campaign->arms);
    stored->edited = was_edited(folder, record->allocation, stored->file.state);
    struct launch_name name =
        launch_name(stored->cell, record->rep, stored->arm, record->allocation);
    if (!check_name(path, name.text, error))
        return false;
    if (stored->edited || stored->file.state == CHECKSUM_RIGHT)
        return true;
    return check_consistent(record, path, error);
}

json_t *run_folder_read_allocation(const struct run_folder *folder, const char *path,
                                   struct arena *arena, struct allocation *allocation,
                                   struct error *error)
{
    struct place place = {.file = path};
    struct checksum_file file;
    json_auto_t *document = checksum_read_file(path, ALLOCATION_MAX_BYTES, &file, error);
    if (!document || !allocation_from_json(document, path, arena, allocation, error))
        return NULL;
    if (strcmp(allocation->run, folder->id) != 0)
        error_format_at(error, place, "it is of another run");
    else if (was_edited(folder, allocation->id, file.state))
        error_format_at(error, place, "it was edited after it was written");
    else if (check_name(path, allocation->id, error))
        return json_incref(document);
    return NULL;
}

static bool visit_one(const struct run_folder *folder, const char *path,
                      struct record_visitor visitor, struct error *error)
{
    SCOPED(arena_release) struct arena arena = {0};
    struct stored_record stored;
    struct error why;
    if (run_folder_read_record(folder, path, &arena, &stored, &why))
        return visitor.record(visitor.context, &stored.record, error);
    if (why.status != STATUS_BAD_INPUT)
        return error_set(error, why.status, "%s", why.message);
    if (visitor.damaged)
        visitor.damaged(visitor.context, &why);
    return true;
}

bool run_folder_visit_records(const struct run_folder *folder, const struct campaign_cell *cell,
                              struct record_visitor visitor, struct error *error)
{
    SCOPED(arena_release) struct arena arena = {0};
    struct text_list paths;
    bool ok = run_folder_list_cell_records(folder, cell, &arena, &paths, error);
    for (size_t i = 0; ok && i < paths.count; i++)
        ok = visit_one(folder, paths.items[i], visitor, error);
    return ok;
}
