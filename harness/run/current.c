/* Checks that the records in a run folder still describe the programs, libraries, inputs and
 * sources of today, so that running again never reports on something else. */
#include "harness/run/session.h"

#include "harness/measure/identity.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* One version of one file, as an arm's launches used it. */
struct used_file {
    size_t arm;
    const char *path; /* where it is now */
    const char *sha256;
    bool unlisted;
};

struct current_check {
    const struct run_options *options;
    struct run_folder *folder;
    struct pairing *pairing;
    struct launch_setting setting;
    bool only_shared; /* launches see other system files than this process does */
    bool has_steps;
    bool killed;             /* the last allocation did not finish */
    const char *last_active; /* a timestamp */

    bool *visited;              /* for each cell and arm */
    struct string_map keys;     /* of `files` */
    struct string_map versions; /* "SHA-256 path", over all arms */
    struct used_file *files;
    size_t file_count, file_capacity;
    struct digests digests;
    struct arena arena;
};

static void add_used(struct current_check *check, size_t arm, const char *name, const char *sha256,
                     bool unlisted)
{
    if (!sha256)
        return;
    SCOPED_FREE char *path = path_join(check->options->campaign->folder, name);
    SCOPED_FREE char *version = string_format("%s %s", sha256, path);
    SCOPED_FREE char *key = string_format("%zu %d %s", arm, unlisted, version);
    if (string_map_add(&check->keys, key) < check->file_count)
        return;
    string_map_add(&check->versions, version);
    ARRAY_PUSH(check->files, check->file_count, check->file_capacity,
               (struct used_file){arm, arena_strdup(&check->arena, path),
                                  arena_strdup(&check->arena, sha256), unlisted});
}

static void add_all_used(struct current_check *check, size_t arm, struct record_files files,
                         bool unlisted)
{
    for (size_t i = 0; i < files.count; i++)
        add_used(check, arm, files.items[i].path, files.items[i].sha256, unlisted);
}

/* The program that the command would start today in the place of `file`, or NULL. It need not have
 * the recorded path: the campaign's folder may have moved, and PATH may have changed. */
static const char *find_among(struct current_check *check, const struct programs *programs,
                              const struct record_file *file, bool is_first)
{
    if (is_first && programs->count)
        return programs->paths[0];
    const char *same_name = NULL;
    for (size_t i = 0; i < programs->count; i++) {
        struct digest digest;
        struct error ignored;
        if (!same_name && strcmp(basename(programs->paths[i]), basename(file->path)) == 0)
            same_name = programs->paths[i];
        if (digests_get(&check->digests, programs->paths[i], false, &digest, &ignored) &&
            text_equal(digest.sha256, file->sha256))
            return programs->paths[i];
    }
    return same_name;
}

/* For a path that is gone, the longest end of it that exists in the campaign's folder. */
static const char *follow_move(struct current_check *check, const char *path)
{
    if (file_exists(path))
        return path;
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        const char *moved =
            arena_printf(&check->arena, "%s%s", check->options->campaign->folder, slash);
        if (file_exists(moved))
            return moved;
    }
    return path;
}

/* Changed and missing inputs are found later, by their hashes. */
static bool check_no_new_input(struct current_check *check, const struct launch_spec *spec,
                               const struct record *record, struct arena *arena,
                               struct error *error)
{
    struct record_files now;
    struct error ignored;
    if (check->has_steps || !inputs_hash(spec, &check->digests, arena, &now, &ignored) ||
        now.count <= record->inputs.count)
        return true;
    size_t i = 0;
    while (i < record->inputs.count &&
           strcmp(basename(now.items[i].path), basename(record->inputs.items[i].path)) == 0)
        i++;
    return error_set(error, STATUS_INCOMPLETE, "arm \"%s\": its input %s is new", record->arm,
                     now.items[i].path);
}

static bool add_programs(struct current_check *check, size_t cell_index, size_t arm,
                         const struct record *record, struct error *error)
{
    SCOPED(arena_release) struct arena arena = {0};
    struct launch_cell cell;
    launch_cell_spec(&check->setting, cell_index, &arena, &cell);
    const struct launch_spec *specs =
        launch_spec_rep(&check->setting, &cell, record->rep, &arena, error);
    if (!specs)
        return false;
    const struct rank_spec *spec = &specs[arm].rank_spec;
    SCOPED(environment_release) struct environment environment = launch_environment(&specs[arm]);
    struct programs programs;
    struct error ignored;
    programs_find(spec->command.items, &environment, spec->directory, PROGRAMS_ALL, &arena,
                  &programs, &ignored);
    for (size_t i = 0; i < record->file_count; i++) {
        const struct record_file *file = &record->files[i];
        const char *path = find_among(check, &programs, file, i == 0);
        /* A file that is gone from a build has not moved. */
        if (!path)
            path = specs[arm].scope.tree ? file->path : follow_move(check, file->path);
        add_used(check, arm, path, file->sha256, false);
    }
    struct file_search search = {&environment, spec->directory, &check->digests, &arena};
    if (!check->only_shared &&
        !search_paths_check(&search, check->options->campaign->folder, record->loaded, error))
        return error_prefix(error, "arm \"%s\"", record->arm);
    return check_no_new_input(check, &specs[arm], record, &arena, error);
}

static bool add_record(void *context, const struct record *record, struct error *error)
{
    struct current_check *check = context;
    const struct campaign *campaign = check->folder->campaign;
    if (record->started && strcmp(record->started, check->last_active) > 0)
        check->last_active = arena_strdup(&check->arena, record->started);
    if (!resume_record_counts(campaign, check->pairing, record))
        return true;
    size_t cell = (size_t)(campaign_find_cell(campaign, record->cell) - campaign->cells);
    size_t arm = (size_t)(campaign_find_arm(campaign, record->arm) - campaign->arms);
    add_all_used(check, arm, record->loaded, false);
    add_all_used(check, arm, record->inputs, false);
    add_all_used(check, arm, record->unlisted_inputs, true);
    bool *visited = &check->visited[cell * campaign->arm_count + arm];
    if (*visited)
        return true;
    *visited = true;
    return add_programs(check, cell, arm, record, error);
}

static bool read_allocations(struct current_check *check, struct error *error)
{
    struct text_list paths;
    if (!run_folder_list_allocations(check->folder, &check->arena, &paths, error))
        return false;
    for (size_t i = 0; i < paths.count; i++) {
        struct allocation allocation;
        struct error ignored;
        if (!allocation_read(paths.items[i], &check->arena, &allocation, &ignored))
            continue;
        check->killed = !allocation.finished;
        if (allocation.finished && strcmp(allocation.finished, check->last_active) > 0)
            check->last_active = allocation.finished;
    }
    return true;
}

/* Other hosts have their own copy of what lies on the root file system. */
static bool is_shared(const struct current_check *check, const struct used_file *file)
{
    const struct campaign *campaign = check->options->campaign;
    if (path_below(campaign->folder, file->path) ||
        text_equal(campaign->arms[file->arm].binary, file->path))
        return true;
    struct stat root;
    struct stat status;
    return stat("/usr", &root) == 0 && stat(file->path, &status) == 0 &&
           root.st_dev != status.st_dev;
}

/* Whether the campaign's own steps left the file as it is. A launch still checks the file, once the
 * steps have run again. */
static bool is_left_by_steps(const struct current_check *check, const char *path,
                             const char *sha256)
{
    if (!check->has_steps || !*sha256)
        return false;
    SCOPED_FREE char *version = string_format("%s %s", sha256, path);
    return string_map_find(&check->versions, version) != STRING_MAP_NONE ||
           !file_changed_after(path, check->last_active);
}

static void warn_stale(const struct current_check *check, const char *arm, const char *name,
                       const char *what)
{
    const struct run_options *options = check->options;
    SCOPED_FREE char *text = string_format("arm \"%s\": %s%s", arm, name, what);
    fprintf(options->messages, "evenarm: warning: %s\n", text);
    if (options->stale_warnings)
        words_add(options->stale_warnings, "%s", text);
}

static bool check_file(struct current_check *check, const struct used_file *file,
                       struct error *error)
{
    const struct campaign *campaign = check->options->campaign;
    if (check->only_shared && !is_shared(check, file))
        return true;
    struct digest digest;
    if (!digests_get(&check->digests, file->path, false, &digest, error))
        digest.sha256[0] = '\0';
    if (strcmp(digest.sha256, file->sha256) == 0 ||
        is_left_by_steps(check, file->path, digest.sha256))
        return true;
    /* A build that has left the cache, or was modified there, is made again from its sources. */
    const char *tree = builds_arm(check->setting.builds, file->arm).tree;
    if (tree && (!digest.sha256[0] || path_below(tree, file->path)))
        return true;
    const char *name = inputs_record_name(campaign, file->path);
    const char *arm = campaign->arms[file->arm].name;
    if (check->has_steps && (!digest.sha256[0] || check->killed)) {
        if (!path_below(check->folder->path, file->path))
            warn_stale(check, arm, name,
                       " is gone or has changed since it was measured; unless the campaign's "
                       "steps did that, the results are out of date");
        return true;
    }
    if (file->unlisted) {
        warn_stale(check, arm, name,
                   ", which its command names, has changed since it was measured");
        return true;
    }
    if (!digest.sha256[0])
        return error_prefix(error, "arm \"%s\"", arm);
    return error_set(error, STATUS_INCOMPLETE, "arm \"%s\": %s had SHA-256 %.12s and now has %.12s",
                     arm, name, file->sha256, digest.sha256);
}

static bool is_same_file(const struct stat *file, int folder, const char *path)
{
    struct stat status;
    return path && fstatat(folder, path, &status, AT_EMPTY_PATH) == 0 &&
           status.st_dev == file->st_dev && status.st_ino == file->st_ino;
}

static bool was_created_by_run(const struct current_check *check, const char *path)
{
    struct statx status;
    if (statx(AT_FDCWD, path, 0, STATX_BTIME, &status) != 0 || !(status.stx_mask & STATX_BTIME))
        return false;
    struct timestamp born =
        timestamp_of((struct timespec){status.stx_btime.tv_sec, status.stx_btime.tv_nsec});
    return strcmp(born.text, check->folder->created) > 0 &&
           strcmp(born.text, check->last_active) < 0;
}

/* The campaign, the reports, and what the launches created are no sources, though they may lie in
 * a working tree. */
static bool is_output(const void *context, const char *path, bool is_new)
{
    const struct current_check *check = context;
    const struct run_options *options = check->options;
    struct stat file;
    if (stat(path, &file) != 0)
        return false;
    for (size_t i = 0; i < options->destinations.count; i++)
        if (is_same_file(&file, AT_FDCWD, options->destinations.items[i]))
            return true;
    return is_same_file(&file, AT_FDCWD, options->campaign->path) ||
           is_same_file(&file, STDOUT_FILENO, "") || is_same_file(&file, STDERR_FILENO, "") ||
           (is_new && was_created_by_run(check, path));
}

static bool compare(struct current_check *check, struct error *error)
{
    const struct run_folder *folder = check->folder;
    const struct campaign *campaign = folder->campaign;
    check->visited =
        arena_alloc(&check->arena, campaign->cell_count * campaign->arm_count, sizeof(bool));
    for (size_t i = 0; i < campaign->arm_count; i++) {
        const struct steps *steps = &campaign->arms[i].steps;
        check->has_steps |= steps->setup.count || steps->prepare.count || steps->conclude.count ||
                            steps->cleanup.count;
    }
    check->pairing = pairing_read(folder, NULL, error);
    if (!check->pairing || !read_allocations(check, error))
        return false;
    if (!run_folder_visit_records(
            folder, NULL, (struct record_visitor){.record = add_record, .context = check}, error))
        return false;
    if (!builds_check_current(check->setting.builds, (struct output_test){is_output, check}, error))
        return false;
    for (size_t i = 0; i < check->file_count; i++)
        if (!check_file(check, &check->files[i], error))
            return false;
    return true;
}

static bool open_and_compare(struct current_check *check, struct error *error)
{
    const struct run_options *options = check->options;
    if (!launch_setting_init(&check->setting, options->campaign, options->site, &check->arena,
                             error))
        return false;
    check->only_shared |= check->setting.has_wrappers;
    /* A host that collates may lack the modules, and then cannot tell which files they select. */
    struct error ignored;
    check->only_shared |= !launch_setting_load_modules(&check->setting, &check->arena, &ignored);
    check->setting.run_folder = check->folder->path;
    check->setting.allocation = "";
    struct builds *builds = builds_open(
        options->campaign, (struct build_options){.run_folder = check->folder->path}, error);
    check->setting.builds = builds;
    bool current = builds && compare(check, error);
    builds_destroy(builds);
    if (current || !builds)
        return current;
    struct error cause = *error;
    return error_set(error, cause.status,
                     "%s is out of date: %s\nPut that back, or measure afresh with another --out. "
                     "'evenarm collate %s' reads the old results.",
                     options->folder, cause.message, options->folder);
}

bool run_check_current(const struct run_options *options, bool runs_elsewhere, struct error *error)
{
    struct error ignored;
    struct current_check check = {.options = options,
                                  .folder = run_folder_open(options->folder, &ignored),
                                  .only_shared = runs_elsewhere};
    /* run_folder_create() deals with a folder that is new, damaged or of another campaign. */
    bool resumes = check.folder && campaign_check_same_launches(check.folder->campaign,
                                                                options->campaign, &ignored);
    check.last_active = "";
    bool current = !resumes || open_and_compare(&check, error);
    free(check.files);
    string_map_release(&check.keys);
    string_map_release(&check.versions);
    digests_release(&check.digests);
    pairing_destroy(check.pairing);
    run_folder_destroy(check.folder);
    arena_release(&check.arena);
    return current;
}
