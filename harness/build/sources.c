#include "harness/build/internal.h"

#include "harness/measure/digest.h"
#include "schemas/run/run_folder.h"
#include "schemas/util/file.h"
#include "schemas/util/json.h"
#include "schemas/util/json_struct.h"

#include <stdlib.h>
#include <string.h>

static const struct json_member source_members[] = {
    MEMBER(resolved_source, arm, TEXT, REQUIRED),
    MEMBER(resolved_source, repository, TEXT, OPTIONAL),
    MEMBER(resolved_source, prefix, TEXT, OPTIONAL),
    MEMBER(resolved_source, commit, TEXT, OPTIONAL),
    MEMBER(resolved_source, patches, TEXTS, OPTIONAL),
    MEMBER(resolved_source, folder, TEXT, OPTIONAL),
    MEMBER(resolved_source, tested, BOOL, OPTIONAL),
    MEMBER(resolved_source, failed, BOOL, OPTIONAL),
    {0},
};

struct resolver {
    const struct campaign *campaign;
    const char *run_folder;
    struct git git;
    /* The last working tree that was captured, so that arms which share it get one snapshot. */
    const char *snapshot_of;
    const char *snapshot_commit;
    const char *snapshot; /* the hash of its patch; NULL if the tree equals `snapshot_commit` */
};

const char *sources_patch_path(const char *run_folder, const char *hash, struct arena *arena)
{
    return arena_printf(arena, "%s/sources/%s.patch", run_folder, hash);
}

/* Hashes a patch and copies it into the run folder. `*hash` is NULL for an empty file. */
static bool resolve_patch(struct resolver *resolver, const char *folder, const char *name,
                          const char **hash)
{
    struct arena *arena = resolver->git.arena;
    struct error *error = resolver->git.error;
    SCOPED_FREE char *path = path_join(folder, name);
    size_t size = 0;
    SCOPED_FREE char *bytes = file_read(path, MAX_PATCH_BYTES, &size, error);
    struct digest digest;
    if (!bytes || !digest_bytes(bytes, size, &digest, error))
        return false;
    *hash = size ? arena_strdup(arena, digest.sha256) : NULL;
    if (!*hash || !resolver->run_folder)
        return true;
    const char *copy = sources_patch_path(resolver->run_folder, *hash, arena);
    return folder_make(arena_printf(arena, "%s/sources", resolver->run_folder), error) &&
           file_write(copy, bytes, size, FILE_DURABLE, error);
}

const char *sources_make_scratch(struct arena *arena, struct error *error)
{
    /* git runs in another folder, where a relative path would mean something else. */
    const char *temporary = folder_temporary();
    char *scratch =
        arena_printf(arena, "%s/evenarm-XXXXXX", temporary[0] == '/' ? temporary : "/tmp");
    if (!mkdtemp(scratch)) {
        error_format_errno(error, STATUS_INCOMPLETE, "cannot make a temporary folder");
        return NULL;
    }
    if (folder_hide_from_git(scratch, error))
        return scratch;
    struct error ignored;
    folder_remove(scratch, &ignored);
    return NULL;
}

static bool take_snapshot(struct resolver *resolver, const char *top)
{
    struct error *error = resolver->git.error;
    if (resolver->snapshot_of && strcmp(resolver->snapshot_of, top) == 0)
        return true;
    if (!git_resolve(resolver->git, top, "HEAD", &resolver->snapshot_commit))
        return error_set(error, STATUS_BAD_INPUT, "%s has no commit yet", top);
    const char *scratch = sources_make_scratch(resolver->git.arena, error);
    if (!scratch)
        return false;
    bool ok = git_diff_working_tree(resolver->git, top, resolver->snapshot_commit, scratch) &&
              resolve_patch(resolver, scratch, "patch", &resolver->snapshot);
    struct error ignored;
    (void)folder_remove(scratch, &ignored);
    resolver->snapshot_of = top;
    return ok || error_prefix(error, "the working tree %s", top);
}

static bool resolve_commit(struct resolver *resolver, const struct campaign_arm *arm,
                           struct resolved_source *resolved)
{
    struct error *error = resolver->git.error;
    SCOPED_FREE char *folder = path_join(resolver->campaign->folder, arm->repository);
    if (!git_locate(resolver->git, folder, &resolved->repository, &resolved->prefix))
        return error_set(error, STATUS_BAD_INPUT,
                         "\"repository\" must be a folder in a git checkout, and %s is none: %s",
                         folder, error->message);
    if (arm->source == SOURCE_REF)
        return builds_check_ref(resolved->repository, arm->ref, error) &&
               git_resolve(resolver->git, resolved->repository, arm->ref, &resolved->commit);
    if (!take_snapshot(resolver, resolved->repository))
        return false;
    resolved->commit = resolver->snapshot_commit;
    if (resolver->snapshot)
        resolved->patches.items[resolved->patches.count++] = resolver->snapshot;
    return true;
}

static bool resolve_source(struct resolver *resolver, const struct campaign_arm *arm,
                           struct resolved_source *resolved)
{
    resolved->patches.items =
        arena_alloc(resolver->git.arena, arm->patches.count + 2, sizeof *resolved->patches.items);
    if (!resolve_commit(resolver, arm, resolved))
        return false;
    for (size_t i = 0; i < arm->patches.count; i++) {
        const char **hash = &resolved->patches.items[resolved->patches.count++];
        if (!resolve_patch(resolver, resolver->campaign->folder, arm->patches.items[i], hash))
            return false;
        if (!*hash)
            return error_set(resolver->git.error, STATUS_BAD_INPUT, "the patch %s is empty",
                             arm->patches.items[i]);
    }
    return true;
}

struct resolved_source *sources_resolve(const struct campaign *campaign, const char *run_folder,
                                        struct arena *arena, struct error *error)
{
    struct resolver resolver = {
        .campaign = campaign, .run_folder = run_folder, .git = {arena, error}};
    struct resolved_source *sources = arena_alloc(arena, campaign->arm_count, sizeof *sources);
    for (size_t i = 0; i < campaign->arm_count; i++) {
        const struct campaign_arm *arm = &campaign->arms[i];
        sources[i].arm = arm->name;
        if (arm->source != SOURCE_NONE && !resolve_source(&resolver, arm, &sources[i])) {
            enum status status = error->status;
            error_format_at(error, arm->place, "arm \"%s\": %s", arm->name, error->message);
            error->status = status;
            return NULL;
        }
    }
    return sources;
}

bool sources_equal(const struct resolved_source *first, const struct resolved_source *second)
{
    if (!first->commit || !second->commit)
        return first->commit == second->commit;
    if (strcmp(first->commit, second->commit) != 0 || first->patches.count != second->patches.count)
        return false;
    for (size_t i = 0; i < first->patches.count; i++)
        if (strcmp(first->patches.items[i], second->patches.items[i]) != 0)
            return false;
    return true;
}

static bool is_hash(const char *text)
{
    return text && *text && !text[strspn(text, "0123456789abcdef")];
}

static bool source_fits(const struct resolved_source *resolved, const struct campaign_arm *arm)
{
    for (size_t i = 0; i < resolved->patches.count; i++)
        if (!is_hash(resolved->patches.items[i]))
            return false;
    if (strcmp(resolved->arm, arm->name) != 0)
        return false;
    if (arm->source == SOURCE_NONE)
        return !resolved->commit && !resolved->folder;
    return resolved->repository && resolved->prefix && is_hash(resolved->commit) &&
           resolved->patches.count >= arm->patches.count;
}

bool sources_read(struct builds *builds, struct error *error)
{
    SCOPED_FREE char *path = string_format("%s/" RUN_BUILDS_FILE, builds->options.run_folder);
    if (!file_exists(path))
        return true;
    if (!file_check_regular(path, error))
        return false;
    json_auto_t *document = json_read_file(path, 64 * MEBIBYTE, error);
    if (!document || !json_check_schema(document, BUILDS_SCHEMA, path, error))
        return false;
    size_t count = 0;
    builds->sources =
        json_struct_from_array(source_members, json_object_get(document, "arms"),
                               sizeof *builds->sources, path, &builds->arena, &count, error);
    if (!builds->sources)
        return false;
    bool fits = count == builds->campaign->arm_count;
    for (size_t i = 0; fits && i < count; i++)
        fits = source_fits(&builds->sources[i], &builds->campaign->arms[i]);
    return fits || error_at(error, (struct place){.file = path},
                            "this does not describe the campaign's arms");
}

bool sources_write(const struct builds *builds, struct error *error)
{
    SCOPED_FREE char *path = path_join(builds->options.run_folder, RUN_BUILDS_FILE);
    json_t *arms = json_struct_to_array(source_members, builds->sources,
                                        builds->campaign->arm_count, sizeof *builds->sources);
    return json_write_file(path, json_pack("{ssso}", "schema", BUILDS_SCHEMA, "arms", arms),
                           FILE_DURABLE, error);
}
