#include "harness/build/pins.h"

#include "harness/build/build.h"
#include "harness/build/git.h"
#include "harness/measure/digest.h"
#include "schemas/base/file.h"
#include "schemas/base/json.h"
#include "schemas/record/members.h"
#include "schemas/record/run_folder.h"

#include <stdlib.h>
#include <string.h>

#define MAX_PATCH_BYTES (256 * MEBIBYTE)

static const struct member pin_members[] = {
    MEMBER(pin, arm, TEXT, REQUIRED),
    MEMBER(pin, repository, TEXT, OPTIONAL),
    MEMBER(pin, prefix, TEXT, OPTIONAL),
    MEMBER(pin, commit, TEXT, OPTIONAL),
    MEMBER(pin, patches, TEXTS, OPTIONAL),
    MEMBER(pin, folder, TEXT, OPTIONAL),
    MEMBER(pin, tested, BOOL, OPTIONAL),
    MEMBER(pin, failed, BOOL, OPTIONAL),
    {0},
};

struct taker {
    const struct campaign *campaign;
    const char *run_folder;
    struct git git;
    /* Taken once, so that arms which share a working tree see it at the same moment. */
    const char *snapshot_of;
    const char *snapshot_commit;
    const char *snapshot; /* NULL if it equals that commit */
};

const char *pins_patch_path(const char *run_folder, const char *hash, struct arena *arena)
{
    return arena_printf(arena, "%s/sources/%s.patch", run_folder, hash);
}

static bool store_patch(struct taker *taker, const char *bytes, size_t size, const char **hash)
{
    struct arena *arena = taker->git.arena;
    struct error *error = taker->git.error;
    struct digest digest;
    if (!digest_bytes(bytes, size, &digest, error))
        return false;
    *hash = arena_strdup(arena, digest.sha256);
    if (!taker->run_folder)
        return *hash || error_no_memory(error);
    const char *folder = arena_printf(arena, "%s/sources", taker->run_folder);
    const char *path = pins_patch_path(taker->run_folder, digest.sha256, arena);
    return ((*hash && folder && path) || error_no_memory(error)) && folder_make(folder, error) &&
           file_write(path, bytes, size, FILE_DURABLE, error);
}

/* `*hash` is NULL for an empty file. */
static bool take_patch(struct taker *taker, const char *folder, const char *name, const char **hash)
{
    char *path = path_join(folder, name);
    size_t size = 0;
    char *bytes = path ? file_read(path, MAX_PATCH_BYTES, &size, taker->git.error) : NULL;
    *hash = NULL;
    bool ok = (path || error_no_memory(taker->git.error)) && bytes &&
              (size == 0 || store_patch(taker, bytes, size, hash));
    free(bytes);
    free(path);
    return ok;
}

static bool take_snapshot(struct taker *taker, const char *top)
{
    struct error *error = taker->git.error;
    if (taker->snapshot_of && strcmp(taker->snapshot_of, top) == 0)
        return true;
    if (!git_resolve(taker->git, top, "HEAD", &taker->snapshot_commit))
        return error_set(error, STATUS_BAD_INPUT, "%s has no commit yet", top);
    /* git runs in another folder, where a relative path would mean something else. */
    const char *temporary = folder_temporary();
    char *scratch = arena_printf(taker->git.arena, "%s/evenarm-XXXXXX",
                                 temporary[0] == '/' ? temporary : "/tmp");
    if (!scratch || !mkdtemp(scratch))
        return error_errno(error, STATUS_INCOMPLETE, "cannot make a temporary folder");
    bool ok = folder_hide_from_git(scratch, error) &&
              git_diff_working_tree(taker->git, top, taker->snapshot_commit, scratch) &&
              take_patch(taker, scratch, "patch", &taker->snapshot);
    struct error ignored;
    (void)folder_remove(scratch, &ignored);
    taker->snapshot_of = top;
    return ok || error_prefix(error, "the working tree %s", top);
}

static bool take_commit(struct taker *taker, const struct campaign_arm *arm, struct pin *pin)
{
    struct error *error = taker->git.error;
    char *folder = path_join(taker->campaign->folder, arm->repository);
    bool located = folder && git_locate(taker->git, folder, &pin->repository, &pin->prefix);
    if (!located)
        error_format(error, STATUS_BAD_INPUT,
                     "\"repository\" must be a folder in a git checkout, and %s is none: %s",
                     folder ? folder : arm->repository, folder ? error->message : "out of memory");
    free(folder);
    if (!located)
        return false;
    if (arm->source == SOURCE_REF)
        return git_resolve(taker->git, pin->repository, arm->ref, &pin->commit) ||
               error_set(error, STATUS_BAD_INPUT,
                         "%s has no branch, tag or commit \"%s\"; check the name, or fetch it",
                         pin->repository, arm->ref);
    if (!take_snapshot(taker, pin->repository))
        return false;
    pin->commit = taker->snapshot_commit;
    if (taker->snapshot)
        pin->patches.items[pin->patches.count++] = taker->snapshot;
    return true;
}

static bool take_pin(struct taker *taker, const struct campaign_arm *arm, struct pin *pin)
{
    pin->patches.items =
        arena_alloc(taker->git.arena, arm->patches.count + 2, sizeof *pin->patches.items);
    if (!pin->patches.items)
        return error_no_memory(taker->git.error);
    if (!take_commit(taker, arm, pin))
        return false;
    for (size_t i = 0; i < arm->patches.count; i++) {
        const char **hash = &pin->patches.items[pin->patches.count++];
        if (!take_patch(taker, taker->campaign->folder, arm->patches.items[i], hash))
            return false;
        if (!*hash)
            return error_set(taker->git.error, STATUS_BAD_INPUT, "the patch %s is empty",
                             arm->patches.items[i]);
    }
    return true;
}

struct pin *pins_take(const struct campaign *campaign, const char *run_folder, struct arena *arena,
                      struct error *error)
{
    struct taker taker = {.campaign = campaign, .run_folder = run_folder, .git = {arena, error}};
    struct pin *pins = arena_alloc(arena, campaign->arm_count, sizeof *pins);
    if (!pins)
        (void)error_no_memory(error);
    for (size_t i = 0; pins && i < campaign->arm_count; i++) {
        const struct campaign_arm *arm = &campaign->arms[i];
        pins[i].arm = arm->name;
        if (arm->source != SOURCE_NONE && !take_pin(&taker, arm, &pins[i])) {
            enum status status = error->status;
            error_format_at(error, arm->place, "arm \"%s\": %s", arm->name, error->message);
            error->status = status;
            return NULL;
        }
    }
    return pins;
}

bool pin_same_source(const struct pin *first, const struct pin *second)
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

static bool pin_fits(const struct pin *pin, const struct campaign_arm *arm)
{
    for (size_t i = 0; i < pin->patches.count; i++)
        if (!is_hash(pin->patches.items[i]))
            return false;
    if (strcmp(pin->arm, arm->name) != 0)
        return false;
    if (arm->source == SOURCE_NONE)
        return !pin->commit && !pin->folder;
    return pin->repository && pin->prefix && is_hash(pin->commit) &&
           pin->patches.count >= arm->patches.count;
}

bool pins_read(const struct campaign *campaign, const char *run_folder, struct arena *arena,
               struct pin **pins, struct error *error)
{
    const char *path = arena_printf(arena, "%s/" RUN_BUILDS_FILE, run_folder);
    *pins = NULL;
    if (!path || !file_exists(path))
        return path || error_no_memory(error);
    json_t *document = json_read_file(path, 64 * MEBIBYTE, error);
    size_t count = 0;
    if (document && json_check_schema(document, BUILDS_SCHEMA, path, error))
        *pins = members_from_array(pin_members, json_object_get(document, "arms"), sizeof **pins,
                                   path, arena, &count, error);
    json_decref(document);
    if (!*pins)
        return false;
    bool fits = count == campaign->arm_count;
    for (size_t i = 0; fits && i < count; i++)
        fits = pin_fits(&(*pins)[i], &campaign->arms[i]);
    return fits || error_at(error, (struct place){.file = path},
                            "this does not describe the campaign's arms");
}

bool pins_write(const struct pin *pins, size_t count, const char *run_folder, struct error *error)
{
    char *path = path_join(run_folder, RUN_BUILDS_FILE);
    if (!path)
        return error_no_memory(error);
    json_t *arms = members_to_array(pin_members, pins, count, sizeof *pins);
    bool ok = document_write(path, json_pack("{ssso}", "schema", BUILDS_SCHEMA, "arms", arms),
                             FILE_DURABLE, error);
    free(path);
    return ok;
}
