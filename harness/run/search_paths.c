/* Which files PATH, LD_LIBRARY_PATH and LD_PRELOAD lead to. A launch inherits these variables, so
 * it may load another file although every recorded file is unchanged. */
#include "harness/run/watch.h"

#include "schemas/util/alloc.h"
#include "schemas/util/file.h"

#include <stdlib.h>
#include <string.h>

/* An empty entry is kept: in LD_LIBRARY_PATH it stands for the working folder. */
static struct text_list entries_of(const struct file_search *search, const char *variable,
                                   const char *separators)
{
    struct words entries = {.arena = search->arena};
    const char *value = environment_get(search->environment, variable);
    char *rest = value && *value ? arena_strdup(search->arena, value) : NULL;
    while (rest)
        words_add(&entries, "%s", strsep(&rest, separators));
    return entries.list;
}

/* The caller frees the path. NULL if there is no such file. */
static char *find_library(const struct file_search *search, const char *name)
{
    struct text_list folders = entries_of(search, "LD_LIBRARY_PATH", ":;");
    for (size_t i = 0; i < folders.count; i++) {
        SCOPED_FREE char *folder =
            path_join(search->directory, *folders.items[i] ? folders.items[i] : ".");
        SCOPED_FREE char *path = path_join(folder, name);
        if (file_exists(path))
            return xstrdup(path);
    }
    return NULL;
}

static const char *find_preload(const struct file_search *search, const char *name)
{
    struct text_list preloads = entries_of(search, "LD_PRELOAD", ": ");
    for (size_t i = 0; i < preloads.count; i++)
        if (strcmp(basename(preloads.items[i]), name) == 0)
            return preloads.items[i];
    return NULL;
}

/* The SHA-256 of the file that `variable` gives for `name`, or NULL. Sets `*found` to its path. */
static const char *find(const struct file_search *search, const char *variable, const char *name,
                        const char **found)
{
    struct error ignored;
    SCOPED_FREE char *path = NULL;
    const char *preload = text_equal(variable, "LD_PRELOAD") ? find_preload(search, name) : NULL;
    if (text_equal(variable, "PATH"))
        path = environment_find_program(search->environment, name, search->directory, &ignored);
    else if (preload && strchr(preload, '/'))
        path = path_join(search->directory, preload);
    else
        path = find_library(search, name);
    struct digest digest;
    if (!path || !digests_get(search->digests, path, false, &digest, &ignored))
        return NULL;
    *found = arena_strdup(search->arena, path);
    return arena_strdup(search->arena, digest.sha256);
}

void search_paths_note(const struct file_search *search, bool is_program, struct record_file *file)
{
    const char *name = basename(file->path);
    const char *variable = is_program                   ? "PATH"
                           : find_preload(search, name) ? "LD_PRELOAD"
                                                        : "LD_LIBRARY_PATH";
    const char *path = NULL;
    const char *sha256 = find(search, variable, name, &path);
    /* A program that PATH does not lead to was started by its path. */
    if (is_program && !text_equal(sha256, file->sha256))
        return;
    file->search_path = variable;
    file->found_sha256 = sha256;
}

static bool check_file(const struct file_search *search, const char *campaign_folder,
                       const struct record_file *file, struct error *error)
{
    const char *name = basename(file->path);
    const char *variable = file->search_path;
    if (text_equal(variable, "LD_PRELOAD") && !find_preload(search, name))
        return error_set(error, STATUS_INCOMPLETE, "LD_PRELOAD no longer names %s", file->path);
    const char *path = NULL;
    const char *sha256 = find(search, variable, name, &path);
    if (text_equal(sha256, file->found_sha256) || text_equal(sha256, file->sha256))
        return true;
    /* A file that has changed or gone at its recorded path is for the caller to judge. */
    SCOPED_FREE char *recorded = path_join(campaign_folder, file->path);
    if (!file_exists(recorded))
        return true;
    if (!sha256)
        return error_set(error, STATUS_INCOMPLETE, "%s no longer leads to %s", variable,
                         file->path);
    SCOPED_FREE char *real = realpath(path, NULL);
    SCOPED_FREE char *real_recorded = realpath(recorded, NULL);
    return text_equal(real, real_recorded) ||
           error_set(error, STATUS_INCOMPLETE, "%s now leads to %s, which differs from %s",
                     variable, path, file->path);
}

static bool has_name(struct record_files files, const char *name)
{
    for (size_t i = 0; i < files.count; i++)
        if (strcmp(basename(files.items[i].path), name) == 0)
            return true;
    return false;
}

bool search_paths_check(const struct file_search *search, const char *campaign_folder,
                        struct record_files loaded, struct error *error)
{
    for (size_t i = 0; i < loaded.count; i++)
        if (loaded.items[i].search_path &&
            !check_file(search, campaign_folder, &loaded.items[i], error))
            return false;
    struct text_list preloads = entries_of(search, "LD_PRELOAD", ": ");
    for (size_t i = 0; loaded.count && i < preloads.count; i++) {
        const char *preload = preloads.items[i];
        /* The campaign's own value may name a file that each launch makes, which is not listed. */
        const char *inherited = getenv("LD_PRELOAD");
        if (*preload && inherited && strstr(inherited, preload) &&
            !has_name(loaded, basename(preload)))
            return error_set(error, STATUS_INCOMPLETE, "LD_PRELOAD now names %s", preload);
    }
    return true;
}
