/* run.json is written last, so a folder without it holds no run yet, whatever a killed start left
 * there. */
#include "schemas/run/run_folder.h"

#include "schemas/record/prediction.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/file.h"
#include "schemas/util/json.h"
#include "schemas/util/json_struct.h"
#include "schemas/util/string_map.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#define RUN_FILE "run.json"
#define CAMPAIGN_FILE "campaign.yaml"
#define RUN_MAX_BYTES (16 * MEBIBYTE)

static const char *const subfolders[] = {"allocations", "records", "logs"};

static const struct json_member run_members[] = {
    MEMBER(run_folder, id, TEXT, REQUIRED),
    MEMBER(run_folder, created, TEXT, REQUIRED),
    MEMBER(run_folder, version, TEXT, REQUIRED),
    MEMBER(run_folder, origin, TEXT, REQUIRED),
    MEMBER(run_folder, campaign_text, TEXT, OPTIONAL),
    MEMBER(run_folder, raised_from, INT, OPTIONAL),
    MEMBER(run_folder, unchecked_allocations, TEXTS, OPTIONAL),
    {0},
};

struct id id_create(void)
{
    struct timestamp now = timestamp_now();
    struct id id;
    size_t length = 0;
    for (const char *next = now.text; *next != 'Z'; next++)
        if (*next != '-' && *next != ':')
            id.text[length++] = *next;
    uint32_t random = 0;
    if (getrandom(&random, sizeof random, 0) != sizeof random)
        random = (uint32_t)getpid();
    snprintf(id.text + length, sizeof id.text - length, "-%08x", random);
    return id;
}

/* Only regular files are read: a FIFO would block the reader for ever. */
static bool check_plain_file(const char *path, const char *folder, struct error *error)
{
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
        return true;
    return error_set(error, STATUS_BAD_INPUT,
                     "%s is not a run folder: it has no %s; name the --out folder of a run", folder,
                     strrchr(path, '/') + 1);
}

bool run_folder_predates_checksums(const struct run_folder *folder, const char *allocation)
{
    for (size_t i = 0; i < folder->unchecked_allocations.count; i++)
        if (strcmp(folder->unchecked_allocations.items[i], allocation) == 0)
            return true;
    return !folder->campaign_text;
}

static bool has_checksum(const char *path)
{
    struct checksum_file file;
    struct error ignored;
    json_auto_t *document = checksum_read_file(path, RECORD_MAX_BYTES, &file, &ignored);
    return document && file.state != CHECKSUM_ABSENT;
}

/* run.json gets its checksum before any other file does. So if it has none, and an allocation or
 * the last record has one, it was removed. */
static bool is_as_written(const struct run_folder *folder, enum checksum_state state)
{
    if (state != CHECKSUM_ABSENT || folder->campaign_text)
        return state == CHECKSUM_RIGHT;
    SCOPED(arena_release) struct arena arena = {0};
    struct text_list paths;
    struct error ignored; /* whoever reads the records reports it */
    run_folder_list_allocations(folder, &arena, &paths, &ignored);
    for (size_t i = 0; i < paths.count; i++)
        if (has_checksum(paths.items[i]))
            return false;
    run_folder_list_records(folder, &arena, &paths, &ignored);
    return paths.count == 0 || !has_checksum(paths.items[paths.count - 1]);
}

static bool read_campaign(struct run_folder *folder, const char *path, struct error *error)
{
    SCOPED_FREE char *text = text_read(path, YAML_MAX_BYTES, NULL, error);
    if (!text)
        return false;
    const char *frozen = folder->campaign_text ? folder->campaign_text : text;
    if (strcmp(frozen, text) != 0)
        folder->edited_text = arena_strdup(&folder->arena, text);
    folder->campaign = campaign_parse(frozen, strlen(frozen), path, folder->origin, error);
    return folder->campaign != NULL;
}

static bool read_run(struct run_folder *folder, const char *path, struct error *error)
{
    SCOPED_FREE char *absolute = realpath(path, NULL);
    if (!absolute)
        return error_errno(error, STATUS_BAD_INPUT, "%s: cannot open the run folder", path);
    folder->path = arena_strdup(&folder->arena, absolute);
    const char *run_path = arena_printf(&folder->arena, "%s/" RUN_FILE, path);
    const char *campaign_path = arena_printf(&folder->arena, "%s/" CAMPAIGN_FILE, path);
    if (!check_plain_file(run_path, path, error) || !check_plain_file(campaign_path, path, error))
        return false;

    struct checksum_file file;
    json_auto_t *document = checksum_read_file(run_path, RUN_MAX_BYTES, &file, error);
    if (!document || !json_check_schema(document, RUN_SCHEMA, run_path, error) ||
        !json_struct_from_json(run_members, document, run_path, &folder->arena, folder, error))
        return false;
    if (!is_as_written(folder, file.state))
        return error_at(error, (struct place){.file = run_path},
                        "it was edited after it was written; undo the edit, or measure again in "
                        "another folder");
    return read_campaign(folder, campaign_path, error);
}

struct run_folder *run_folder_open(const char *path, struct error *error)
{
    struct run_folder *folder = xcalloc(1, sizeof *folder);
    if (read_run(folder, path, error))
        return folder;
    run_folder_destroy(folder);
    return NULL;
}

void run_folder_destroy(struct run_folder *folder)
{
    if (!folder)
        return;
    campaign_destroy(folder->campaign);
    arena_release(&folder->arena);
    free(folder);
}

static bool holds_text(const char *path, const struct campaign *campaign)
{
    struct error ignored;
    SCOPED_FREE char *text = file_read(path, YAML_MAX_BYTES, NULL, &ignored);
    return text && strcmp(text, campaign->text) == 0;
}

/* A start that was killed leaves at most the campaign; anything else is the user's. */
static bool check_unused(const char *path, const char *frozen_path, const struct campaign *campaign,
                         struct error *error)
{
    DIR *listing = opendir(path);
    if (!listing)
        return error_errno(error, STATUS_BAD_INPUT, "%s: cannot read the folder", path);
    bool unused = true;
    for (const struct dirent *entry; unused && (entry = readdir(listing));) {
        const char *name = entry->d_name;
        if (name[0] == '.' || strcmp(name, "lost+found") == 0 ||
            (strcmp(name, CAMPAIGN_FILE) == 0 && holds_text(frozen_path, campaign)))
            continue;
        unused = error_set(error, STATUS_BAD_INPUT,
                           "%s holds \"%s\" but no run; give --out a new or an empty folder", path,
                           name);
    }
    closedir(listing);
    return unused;
}

static bool freeze(const char *path, const struct campaign *campaign, struct error *error)
{
    return file_write(path, campaign->text, campaign->text_length, FILE_DURABLE, error);
}

static bool write_run(const char *path, const struct run_folder *run, struct error *error)
{
    return checksum_write_file(path, json_struct_to_json(RUN_SCHEMA, run_members, run),
                               FILE_DURABLE, error);
}

bool folder_hide_from_git(const char *path, struct error *error)
{
    static const char rule[] = "# Written by evenarm. Remove this file to commit the folder.\n*\n";
    SCOPED_FREE char *ignore = path_join(path, ".gitignore");
    return file_exists(ignore) || file_write(ignore, rule, strlen(rule), 0, error);
}

struct run_paths {
    const char *folder;
    const char *run;
    const char *campaign;
};

static bool start(struct run_paths paths, const struct campaign *campaign, struct error *error)
{
    struct id id = id_create();
    struct timestamp now = timestamp_now();
    struct run_folder run = {.id = id.text,
                             .created = now.text,
                             .version = EVENARM_VERSION,
                             .origin = campaign->folder,
                             .campaign_text = campaign->text};
    return folder_make(paths.folder, error) &&
           check_unused(paths.folder, paths.campaign, campaign, error) &&
           folder_hide_from_git(paths.folder, error) && freeze(paths.campaign, campaign, error) &&
           write_run(paths.run, &run, error);
}

/* Whether the run launched and queued nothing, as after a failed build. Any file not listed here,
 * such as a Slurm job's, may mean that work is in progress. */
static bool never_began(struct run_folder *folder)
{
    static const char *const own[] = {
        CAMPAIGN_FILE, RUN_FILE, RUN_BUILDS_FILE,  "sources",          "allocations",
        "records",     "logs",   PREDICTIONS_FILE, PREDICTIONS_INPUTS, NULL};
    struct text_list records;
    struct text_list allocations;
    struct error ignored;
    DIR *listing = opendir(folder->path);
    if (!listing)
        return false;
    bool only_own = true;
    for (const struct dirent *entry; only_own && (entry = readdir(listing));)
        only_own = entry->d_name[0] == '.' || text_index(own, entry->d_name) >= 0;
    closedir(listing);
    return only_own && run_folder_list_records(folder, &folder->arena, &records, &ignored) &&
           run_folder_list_allocations(folder, &folder->arena, &allocations, &ignored) &&
           records.count + allocations.count == 0;
}

static bool remove_builds_file(struct run_folder *folder, struct error *error)
{
    return folder_remove(arena_printf(&folder->arena, "%s/" RUN_BUILDS_FILE, folder->path), error);
}

static bool add_allocation_id(void *ids, const struct record *record, struct error *error)
{
    (void)error;
    string_map_add(ids, record->allocation);
    return true;
}

/* Before anything is added to a folder of evenarm 0.1.0, notes which allocations it wrote. */
static bool list_unchecked(struct run_folder *folder, struct error *error)
{
    SCOPED(string_map_release) struct string_map ids = {0};
    struct arena *arena = &folder->arena;
    struct text_list paths;
    struct record_visitor visitor = {.record = add_allocation_id, .context = &ids};
    if (!run_folder_list_allocations(folder, arena, &paths, error) ||
        !run_folder_visit_records(folder, NULL, visitor, error))
        return false;
    for (size_t i = 0; i < paths.count; i++) {
        const char *name = strrchr(paths.items[i], '/') + 1;
        string_map_add(&ids, arena_strndup(arena, name, strlen(name) - strlen(".json")));
    }
    const char **items = arena_alloc(arena, ids.count + 1, sizeof *items);
    for (size_t i = 0; i < ids.count; i++)
        items[i] = arena_strdup(arena, ids.texts[i]);
    folder->unchecked_allocations = (struct text_list){items, ids.count};
    return true;
}

static bool note_raised_reps(struct run_folder *old, const struct campaign *campaign,
                             struct error *error)
{
    if (old->raised_from || campaign->auto_reps || campaign->reps <= old->campaign->reps)
        return true;
    struct text_list records;
    if (!run_folder_list_records(old, &old->arena, &records, error))
        return false;
    old->raised_from = records.count ? old->campaign->reps : 0;
    return true;
}

static bool update(struct run_paths paths, struct run_folder *old, const struct campaign *campaign,
                   struct error *error)
{
    if (!old->campaign_text && !list_unchecked(old, error))
        return false;
    if (!note_raised_reps(old, campaign, error))
        return false;
    bool changed = !text_equal(old->campaign_text, campaign->text);
    old->campaign_text = campaign->text;
    /* Running the frozen campaign.yaml itself keeps `origin`, so its relative paths still
     * resolve. */
    if (strcmp(old->origin, campaign->folder) != 0 && strcmp(old->path, campaign->folder) != 0) {
        old->origin = campaign->folder;
        changed = true;
    }
    if (changed && !write_run(paths.run, old, error))
        return false;
    return holds_text(paths.campaign, campaign) || freeze(paths.campaign, campaign, error);
}

static bool resume(struct run_paths paths, const struct campaign *campaign, struct error *error)
{
    struct run_folder *old = run_folder_open(paths.folder, error);
    bool ok = old && (campaign_check_same_launches(old->campaign, campaign, error) ||
                      (never_began(old) && remove_builds_file(old, error)));
    ok = ok && update(paths, old, campaign, error);
    run_folder_destroy(old);
    return ok;
}

struct run_folder *run_folder_create(const char *path, const struct campaign *campaign,
                                     struct error *error)
{
    SCOPED(arena_release) struct arena arena = {0};
    struct run_paths paths = {path, arena_printf(&arena, "%s/" RUN_FILE, path),
                              arena_printf(&arena, "%s/" CAMPAIGN_FILE, path)};
    bool resumed = file_exists(paths.run);
    if (!(resumed ? resume(paths, campaign, error) : start(paths, campaign, error)))
        return NULL;
    for (size_t i = 0; i < ARRAY_COUNT(subfolders); i++)
        if (!folder_make(arena_printf(&arena, "%s/%s", path, subfolders[i]), error))
            return NULL;
    struct run_folder *folder = run_folder_open(path, error);
    if (folder)
        folder->resumed = resumed;
    return folder;
}
