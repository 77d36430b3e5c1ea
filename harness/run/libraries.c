#include "harness/run/watch.h"

#include "harness/measure/identity.h"
#include "schemas/util/alloc.h"
#include "schemas/util/file.h"

#include <string.h>

static struct arm_libraries *arm_of(const struct libraries *libraries, const struct scope *scope)
{
    return &libraries->arms[scope->arm - scope->campaign->arms];
}

void libraries_begin(struct libraries *libraries, struct launch_spec *spec)
{
    const struct scope *scope = &spec->scope;
    int unit = scope->campaign->pairing == PAIRING_BLOCK ? scope->rep / 2 : scope->rep;
    if (!text_equal(libraries->cell, scope->cell->name)) {
        arena_release(&libraries->arena);
        *libraries = (struct libraries){.unit_failed = true, .tracing = true};
        libraries->cell = arena_strdup(&libraries->arena, scope->cell->name);
        libraries->arms =
            arena_alloc(&libraries->arena, scope->campaign->arm_count, sizeof *libraries->arms);
        libraries->unit = -1;
    }
    /* Warm-ups have rep 0 but no record, and a resumed run goes on from them to a later rep. */
    if (unit != libraries->unit) {
        libraries->listed |= !libraries->unit_failed && libraries->recorded;
        libraries->unit = unit;
        libraries->unit_failed = false;
    }
    size_t warm_ups = (size_t)scope->campaign->warmup * scope->campaign->arm_count;
    if (scope->rep != libraries->rep || libraries->launches == warm_ups) {
        libraries->rep = scope->rep;
        libraries->tracing = false;
        for (size_t i = 0; i < scope->campaign->arm_count; i++)
            libraries->tracing |= !libraries->arms[i].known;
    }
    libraries->recorded = ++libraries->launches > warm_ups;
    spec->rank_spec.trace |= libraries->tracing;
}

/* A program without a loader ignores LD_PRELOAD in silence. */
static bool check_static_preload(const struct launch_spec *spec,
                                 const struct environment *environment, struct arena *arena,
                                 struct error *why)
{
    const char *program = programs_ignoring_preload(spec->rank_spec.command.items, environment,
                                                    spec->rank_spec.directory, arena);
    return !program ||
           error_set(why, STATUS_INCOMPLETE,
                     "LD_PRELOAD had no effect, since %s is linked statically", program);
}

static bool is_in_identity(const struct record *record, const char *sha256)
{
    for (size_t i = 0; i < record->file_count; i++)
        if (strcmp(record->files[i].sha256, sha256) == 0)
            return true;
    return false;
}

/* A file that is gone, or that only another host has, cannot be watched. */
static void add_file(struct arm_libraries *arm, const struct launch_spec *spec, const char *path,
                     bool is_program, const struct file_search *search, const struct record *record)
{
    struct digests *digests = search->digests;
    struct digest digest;
    struct error ignored;
    struct stat status;
    if (path_below(spec->rank_spec.folder, path) || stat(path, &status) != 0)
        return;
    /* The system's files are the same for all arms, and other processes hold them in memory. */
    bool of_system =
        path_below("/usr", path) || path_below("/lib", path) || path_below("/lib64", path);
    /* Behind a wrapper that enters a container, these paths name the image's files. */
    if (of_system && spec->wrapping->inside.count)
        return;
    bool hashed = of_system ? digests_get(digests, path, false, &digest, &ignored)
                            : digests_get_code(digests, path, false, &digest, &ignored);
    if (!hashed || (is_program && is_in_identity(record, digest.sha256)))
        return;
    arm->watched[arm->files.count] = (struct watched_file){path, of_system, status};
    arm->files.items[arm->files.count++] =
        (struct record_file){.path = inputs_record_name(spec->scope.campaign, path),
                             .sha256 = arena_strdup(search->arena, digest.sha256)};
    search_paths_note(search, is_program, &arm->files.items[arm->files.count - 1]);
}

static bool learn(struct libraries *libraries, const struct launch_spec *spec,
                  struct digests *digests, const struct record *record, struct error *why)
{
    struct arena *arena = &libraries->arena;
    struct arm_libraries *arm = arm_of(libraries, &spec->scope);
    SCOPED(environment_release) struct environment environment = launch_environment(spec);
    struct loaded_query query = {.folder = loaded_folder(spec->rank_spec.folder, 0, arena),
                                 .environment = &environment,
                                 .directory = spec->rank_spec.directory};
    struct loaded_files loaded;
    if (!loaded_list(&query, arena, &loaded, why))
        return false;
    if (loaded.ignored_preload)
        return error_set(why, STATUS_INCOMPLETE,
                         "the loader ignored the preload %s; check that it is a shared library, "
                         "and give its absolute path",
                         loaded.ignored_preload);
    if (!check_static_preload(spec, &environment, arena, why))
        return false;
    struct file_search search = {&environment, spec->rank_spec.directory, digests, arena};
    size_t most = loaded.libraries.count + loaded.programs.count;
    arm->files = (struct record_files){arena_alloc(arena, most, sizeof *arm->files.items), 0};
    arm->watched = arena_alloc(arena, most, sizeof *arm->watched);
    for (size_t i = 0; i < loaded.libraries.count; i++)
        add_file(arm, spec, loaded.libraries.items[i], false, &search, record);
    /* A program that the launch itself built is its output. */
    for (size_t i = 0; i < loaded.programs.count; i++)
        if (!file_changed_after(loaded.programs.items[i], record->started))
            add_file(arm, spec, loaded.programs.items[i], true, &search, record);
    arm->known = !arm->files.count || identity_combine(arm->files, arena, &arm->hash, why);
    return arm->known;
}

static bool check(const struct arm_libraries *arm, struct digests *digests, struct error *why)
{
    for (size_t i = 0; i < arm->files.count; i++) {
        const struct record_file *file = &arm->files.items[i];
        const struct watched_file *watched = &arm->watched[i];
        struct stat status;
        /* One call is enough for the system's files. Others may be on NFS, which needs an open. */
        if (watched->of_system && stat(watched->path, &status) == 0 &&
            !file_was_written(&watched->status, &status))
            continue;
        struct digest digest;
        if (!digests_get(digests, watched->path, false, &digest, why))
            return error_prefix(why, "a file that its earlier launches loaded is gone");
        if (strcmp(digest.sha256, file->sha256) != 0)
            return identity_changed("a file that it loads", file->path, file->sha256, digest.sha256,
                                    why);
    }
    return true;
}

bool libraries_end(struct libraries *libraries, const struct launch_spec *spec,
                   struct digests *digests, struct record *record, struct error *why)
{
    const struct arm_libraries *arm = arm_of(libraries, &spec->scope);
    if (!(arm->known ? check(arm, digests, why) : learn(libraries, spec, digests, record, why)))
        return false;
    record->loaded_hash = arm->hash;
    if (!libraries->listed)
        record->loaded = arm->files;
    return true;
}
