/* What the files of this folder share; build.h is the interface. A function that takes `error`
 * fills it when it fails. Returned texts live in the arena that is passed. */
#ifndef EVENARM_HARNESS_BUILD_INTERNAL_H
#define EVENARM_HARNESS_BUILD_INTERNAL_H

#include "harness/build/build.h"
#include "schemas/util/alloc.h"

/* git.c: the git commands that builds need. The user's repository is only read: scratch indexes and
 * objects live elsewhere, and a copy borrows its objects. */

/* For the `env` of a process_request: removes the variables that would point git at another
 * repository, as they do when evenarm is run from a hook. */
#define GIT_FORGET_REPOSITORY                                                               \
    "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR", \
        "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_PREFIX"

/* The git_* functions return texts in `arena`, and fill `error` when they return false. */
struct git {
    struct arena *arena;
    struct error *error;
};

/* The top of the checkout that holds `folder`, and the path from there to it ("" or "a/b/"). */
bool git_locate(struct git git, const char *folder, const char **top, const char **prefix);

/* The commit that `ref` names now. */
bool git_resolve(struct git git, const char *top, const char *ref, const char **commit);

/* Writes to `scratch`/patch what turns `commit` into the working tree, with untracked files and
 * without ignored ones. `scratch` is an empty folder. */
bool git_diff_working_tree(struct git git, const char *top, const char *commit,
                           const char *scratch);

/* Checks `commit` out into the new folder `copy`, as a repository of its own with the same tags. */
bool git_copy(struct git git, const char *top, const char *commit, const char *copy);

bool git_apply(struct git git, const char *copy, const char *patch);

/* Fills the submodules of `copy` from those of `top`, or else from their remotes. */
bool git_copy_submodules(struct git git, const char *top, const char *copy);

/* The names of the tracked files, each ended by a NUL. An empty name ends the list. */
bool git_list_files(struct git git, const char *copy, const char **names);

/* manifest.c: a manifest (seal.json) marks a build as finished, and shows later that it is
 * unchanged. It lists the tracked files, the programs and the shared libraries. Other files, such
 * as test logs and byte code, may come and go. */

/* In a build's folder: the copy of the repository, and its manifest. */
#define BUILD_TREE "tree"
#define MANIFEST_FILE "seal.json"

/* `tracked` is as git_list_files() gives it. */
bool manifest_write(const char *folder, const char *tracked, struct error *error);

/* Fails with the name of the first file that is gone or has another content. */
bool manifest_check(const char *folder, struct error *error);

/* cache.c: the cache of builds, CACHE/builds/KEY/NNN/, one numbered folder for each attempt.
 *
 * While an entry exists, a number is never used twice. So the compilers that a killed run leaves
 * behind write only into a folder that nobody will read, a finished build is never built over, and
 * where the file system has no locks two runs at worst do the same work. */

/* The path of the cache entry, CACHE/builds/KEY, for a recipe; NULL on failure. Appends to `recipe`
 * what else decides the outcome of a build here: the processor, the compiler and the usual
 * variables. */
const char *cache_entry_path(const char *cache, struct buffer *recipe, struct arena *arena,
                             struct error *error);

/* Makes the entry and waits for its lock. Returns a descriptor to close, or -1 on failure. */
int cache_entry_lock(const char *entry, FILE *progress, struct error *error);

/* True if `*folder` is a finished, unchanged build. Otherwise it is the next unused folder. */
bool cache_entry_find(const char *entry, struct arena *arena, const char **folder);

/* Makes the next unused folder and removes the trees of unfinished attempts. Hold the lock. */
bool cache_entry_claim(const char *entry, struct arena *arena, const char **folder,
                       struct error *error);

/* sources.c: each arm's commit, patches and build state, kept in the run's builds.json. A patch is
 * stored as sources/SHA256.patch in the run folder; so is a working tree, as its diff from HEAD. */

/* For an arm that is not built from git, only `arm` and the two flags are used. */
struct resolved_source {
    const char *arm;
    const char *repository; /* the top of the user's checkout */
    const char *prefix;     /* from there to the arm's `repository` */
    const char *commit;
    struct text_list patches; /* their hashes, as they are applied */
    const char *folder;       /* in the cache, once it is built */
    bool tested;              /* its gate has passed */
    bool failed;              /* its last build or gate failed */
};

/* Resolves every arm's source as it is now. Returns one for each arm, in `arena`, or NULL on
 * failure. Patches are written into `run_folder` unless that is NULL. */
struct resolved_source *sources_resolve(const struct campaign *campaign, const char *run_folder,
                                        struct arena *arena, struct error *error);

bool sources_equal(const struct resolved_source *first, const struct resolved_source *second);

/* Read and write `builds->sources`, which stays NULL if the run has no builds.json yet. */
bool sources_read(struct builds *builds, struct error *error);
bool sources_write(const struct builds *builds, struct error *error);

#define MAX_PATCH_BYTES (256 * MEBIBYTE)

/* Makes a temporary folder that git ignores, for the caller to remove. NULL on failure. */
const char *sources_make_scratch(struct arena *arena, struct error *error);

const char *sources_patch_path(const char *run_folder, const char *hash, struct arena *arena);

/* stage.c: the state and the steps that the stages of build.h share. */

struct builds {
    const struct campaign *campaign;
    struct build_options options; /* with the cache located, if there is anything to build */
    struct resolved_source *sources;
    const char **trees;    /* one for each arm, like `sources` */
    bool resolved_earlier; /* `sources` were read from builds.json */
    int *holds;            /* from cache_entry_hold(), closed by builds_destroy() */
    size_t hold_count;
    size_t hold_capacity;
    struct arena arena;
};

/* An arm's `build` or `test`, ready to start. */
struct stage_command {
    char **argv;
    char **env;
    struct text_list modules;
    const char *folder;
};

/* `tree` is NULL for an arm that is not built from git. */
bool stage_expand(const struct builds *builds, size_t arm, const struct command_line *line,
                  const char *tree, struct arena *arena, struct stage_command *command,
                  struct error *error);

/* Appends the variables and the words as one shell command; equal texts mean equal commands. */
void stage_put_command(struct buffer *text, const struct stage_command *command);

/* Runs the command with its output in logs/`stage`-aNN.log. A failure is an error of `status`. */
bool stage_run(struct builds *builds, size_t arm, const char *stage,
               const struct stage_command *command, enum status status, struct error *error);

/* The path of the arm's cache entry on this machine; NULL on failure. */
const char *stage_cache_entry(struct builds *builds, size_t arm, struct error *error);

/* Where the arm's `repository` folder lies inside the build in `folder`. */
const char *stage_tree(const struct resolved_source *resolved, const char *folder,
                       struct arena *arena);

/* "main (3fa94c1e07) with 2 patches", or "the working tree on 3fa94c1e07". */
const char *stage_describe_source(const struct builds *builds, size_t arm, struct arena *arena);

/* Saves the outcome of an arm's stage in builds.json. Returns `passed`, or false on failure. */
bool stage_save_outcome(struct builds *builds, size_t arm, bool passed, struct error *error);

#endif
