/* The build stage: checks out, patches and builds each arm that the cache lacks. */
#include "harness/build/internal.h"

#include "harness/build/cache_space.h"
#include "schemas/util/array.h"
#include "schemas/util/file.h"
#include "schemas/util/text.h"

#include <unistd.h>

/* Retries a patch as text_read() gives it, with "\n" line ends. The caller tries the raw bytes
 * first, since the patched files may have CRLF line ends themselves. */
static bool apply_decoded(struct git git, const char *folder, const char *copy, const char *patch)
{
    struct error second;
    size_t length = 0;
    SCOPED_FREE char *text = text_read(patch, 256 * MEBIBYTE, &length, &second);
    const char *decoded = arena_printf(git.arena, "%s/decoded.patch", folder);
    return text && file_write(decoded, text, length, 0, &second) &&
           git_apply((struct git){git.arena, &second}, copy, decoded);
}

static bool apply_patches(struct builds *builds, size_t index, const char *folder, const char *copy,
                          struct error *error)
{
    const struct campaign_arm *arm = &builds->campaign->arms[index];
    const struct resolved_source *resolved = &builds->sources[index];
    struct git git = {&builds->arena, error};
    size_t snapshots = resolved->patches.count - arm->patches.count;
    for (size_t i = 0; i < resolved->patches.count; i++) {
        const char *patch =
            sources_patch_path(builds->options.run_folder, resolved->patches.items[i], git.arena);
        if (git_apply(git, copy, patch))
            continue;
        if (i < snapshots)
            return error_prefix(error, "cannot copy the working tree");
        if (!apply_decoded(git, folder, copy, patch))
            return error_set(error, STATUS_BAD_INPUT, "%s does not apply to %.10s: %s",
                             arm->patches.items[i - snapshots], resolved->commit, error->message);
    }
    return true;
}

static bool build_in(struct builds *builds, size_t index, const char *folder, struct error *error)
{
    const struct campaign_arm *arm = &builds->campaign->arms[index];
    const struct resolved_source *resolved = &builds->sources[index];
    struct git git = {&builds->arena, error};
    const char *copy = arena_printf(git.arena, "%s/" BUILD_TREE, folder);
    const char *tree = stage_tree(resolved, folder, git.arena);
    const char *tracked = NULL;
    struct stage_command command;
    if (!git_copy(git, resolved->repository, resolved->commit, copy) ||
        !apply_patches(builds, index, folder, copy, error) ||
        !git_copy_submodules(git, resolved->repository, copy) ||
        !git_list_files(git, copy, &tracked))
        return false;
    if (!file_exists(tree))
        return error_set(error, STATUS_BAD_INPUT,
                         "commit %.10s has no folder %s; set \"repository\" to one that it has",
                         resolved->commit, resolved->prefix);
    if (arm->build.count > 0 &&
        (!stage_expand(builds, index, &arm->build, tree, git.arena, &command, error) ||
         !stage_run(builds, index, "build", &command, STATUS_INCOMPLETE, error)))
        return false;
    return manifest_write(folder, tracked, error);
}

/* Keeps other runs from removing an entry of the cache. */
static bool hold_entry(struct builds *builds, const char *entry, struct error *error)
{
    int hold = cache_entry_hold(entry, error);
    if (hold < 0)
        return false;
    ARRAY_PUSH(builds->holds, builds->hold_count, builds->hold_capacity, hold);
    return !builds->options.reserves || cache_entry_reserve(entry, error);
}

/* Holds every arm's entry first, so that making room for one arm never removes another. */
static bool hold_entries(struct builds *builds, struct error *error)
{
    for (size_t i = 0; i < builds->campaign->arm_count; i++) {
        const struct resolved_source *resolved = &builds->sources[i];
        if (!resolved->commit)
            continue;
        SCOPED_FREE char *known = resolved->folder && file_exists(resolved->folder)
                                      ? path_folder(resolved->folder)
                                      : NULL;
        const char *entry = known ? known : stage_cache_entry(builds, i, error);
        if (!entry || !hold_entry(builds, entry, error))
            return false;
    }
    return true;
}

/* Call it after a build in `entry`. A cache that stays too large does not stop the run. */
static void keep_to_limit(const struct builds *builds, const char *entry, int64_t limit)
{
    struct cache_usage usage;
    struct error why;
    cache_entry_note_size(entry);
    if (!cache_trim(builds->options.cache, limit, CACHE_AUTOMATIC, &usage, &why) &&
        builds->options.progress)
        fprintf(builds->options.progress, "warning: cannot trim the cache: %s\n", why.message);
}

static bool make_arm(struct builds *builds, size_t arm, struct error *error)
{
    struct arena *arena = &builds->arena;
    struct resolved_source *resolved = &builds->sources[arm];
    FILE *progress = builds->options.progress;
    int64_t limit = 0;
    const char *entry = stage_cache_entry(builds, arm, error);
    if (!entry || !cache_read_limit(&limit, error))
        return false;
    /* A build that was modified may have lain in another entry. */
    if (resolved->folder && !hold_entry(builds, entry, error))
        return false;
    int lock = cache_entry_lock(entry, progress, error);
    if (lock < 0)
        return false;
    const char *folder = NULL;
    bool found = cache_entry_find(entry, arena, &folder);
    if (progress) {
        fprintf(progress, "arm %s: %s %s\n", resolved->arm,
                found ? "using the cached build of" : "building",
                stage_describe_source(builds, arm, arena));
        fflush(progress);
    }
    bool ok = found || (cache_entry_claim(entry, arena, &folder, error) &&
                        build_in(builds, arm, folder, error));
    close(lock);
    if (!found)
        keep_to_limit(builds, entry, limit);
    if (!ok)
        return false;
    resolved->folder = folder;
    resolved->tested = false;
    builds->trees[arm] = stage_tree(resolved, folder, arena);
    return true;
}

static void warn_of_changed_sources(struct builds *builds)
{
    struct error ignored;
    const struct resolved_source *now =
        sources_resolve(builds->campaign, NULL, &builds->arena, &ignored);
    for (size_t i = 0; now && i < builds->campaign->arm_count; i++)
        if (!sources_equal(&builds->sources[i], &now[i]))
            fprintf(builds->options.progress,
                    "warning: the source of arm %s has changed since this run began; the run keeps "
                    "to %s. Give another --out to measure the new one.\n",
                    builds->sources[i].arm, stage_describe_source(builds, i, &builds->arena));
}

bool builds_make(struct builds *builds, struct error *error)
{
    FILE *progress = builds->options.progress;
    if (builds->resolved_earlier && progress)
        warn_of_changed_sources(builds);
    if (!hold_entries(builds, error))
        return false;
    for (size_t i = 0; i < builds->campaign->arm_count; i++) {
        struct resolved_source *resolved = &builds->sources[i];
        struct error changed;
        if (!resolved->commit || (resolved->folder && manifest_check(resolved->folder, &changed)))
            continue;
        if (resolved->folder && progress)
            fprintf(progress, "warning: arm %s: %s\n", resolved->arm, changed.message);
        if (!stage_save_outcome(builds, i, make_arm(builds, i, error), error))
            return error_prefix(error, "cannot build arm \"%s\"", resolved->arm);
    }
    return true;
}
