/* git.c: the git commands that builds need. The user's repository is only read: scratch indexes and
 * objects live elsewhere, and a copy borrows its objects. */
#ifndef EVENARM_HARNESS_BUILD_GIT_H
#define EVENARM_HARNESS_BUILD_GIT_H

#include "schemas/util/arena.h"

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

#endif
