#include "harness/build/cache.h"

#include "harness/build/manifest.h"
#include "harness/measure/digest.h"
#include "harness/process/environment.h"
#include "harness/process/interrupt.h"
#include "schemas/run/run_folder.h"
#include "schemas/util/array.h"
#include "schemas/util/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

enum {
    KEY_DIGITS = 24,
    LOCK_POLL_MICROSECONDS = 50000,
};

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

const char *cache_locate(const char *chosen, struct arena *arena, struct error *error)
{
    const char *base = chosen ? chosen : variable("EVENARM_CACHE");
    const char *below = base ? "" : variable("XDG_CACHE_HOME") ? "/evenarm" : "/.cache/evenarm";
    base = base ? base : variable("XDG_CACHE_HOME");
    base = base ? base : variable("HOME");
    if (!base) {
        error_format(error, STATUS_BAD_INPUT,
                     "no home folder; set EVENARM_CACHE to a folder for builds");
        return NULL;
    }
    char *here = base[0] == '/' ? strdup("") : getcwd(NULL, 0);
    const char *path =
        here ? arena_printf(arena, "%s%s%s%s", here, *here ? "/" : "", base, below) : NULL;
    free(here);
    if (!path)
        error_format_errno(error, STATUS_INCOMPLETE, "cannot locate the cache %s", base);
    return path;
}

/* A cache may be shared by a cluster's nodes, and -march=native differs among them. */
static void describe_processor(struct buffer *recipe)
{
    struct utsname system;
    if (uname(&system) == 0)
        buffer_printf(recipe, "machine %s\n", system.machine);
    FILE *file = fopen("/proc/cpuinfo", "re");
    char line[256];
    while (file && fgets(line, sizeof line, file)) {
        if (strncmp(line, "model name", 10) == 0 || strncmp(line, "CPU part", 8) == 0) {
            buffer_puts(recipe, line);
            break;
        }
    }
    if (file)
        fclose(file);
}

static void describe_compiler(struct buffer *recipe)
{
    struct environment environment = {0};
    struct error none;
    struct stat status;
    environment_inherit(&environment);
    char *path = environment_find_program(&environment, "cc", NULL, &none);
    if (path && stat(path, &status) == 0)
        buffer_printf(recipe, "cc %lld %lld\n", (long long)status.st_size,
                      (long long)status.st_mtim.tv_sec);
    free(path);
    environment_release(&environment);
}

const char *cache_entry_path(const char *cache, struct buffer *recipe, struct arena *arena,
                             struct error *error)
{
    static const char *const variables[] = {
        "CC",
        "CXX",
        "FC",
        "CFLAGS",
        "CXXFLAGS",
        "FFLAGS",
        "FCFLAGS",
        "CPPFLAGS",
        "LDFLAGS",
        "RUSTFLAGS",
        "CMAKE_BUILD_TYPE",
        "CMAKE_PREFIX_PATH",
        "PKG_CONFIG_PATH",
        "LOADEDMODULES",
        "VIRTUAL_ENV",
        "CONDA_PREFIX",
    };
    for (size_t i = 0; i < ARRAY_COUNT(variables); i++) {
        const char *value = variable(variables[i]);
        if (value)
            buffer_printf(recipe, "%s %zu %s\n", variables[i], strlen(value), value);
    }
    describe_processor(recipe);
    describe_compiler(recipe);
    struct digest key;
    if (!recipe->failed && !digest_bytes(recipe->data, recipe->length, &key, error))
        return NULL;
    const char *cache_entry =
        recipe->failed ? NULL
                       : arena_printf(arena, "%s/builds/%.*s", cache, KEY_DIGITS, key.sha256);
    if (!cache_entry)
        (void)error_no_memory(error);
    return cache_entry;
}

static bool wait_for_lock(const char *cache_entry, FILE *progress, int lock, struct error *error)
{
    /* Any other failure is a file system without locks. */
    for (bool said = false; flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
         said = true) {
        if (progress && !said)
            fprintf(progress, "waiting for another run, which is working in %s\n", cache_entry);
        if (interrupt_pending())
            return error_set(error, STATUS_INCOMPLETE, "interrupted");
        usleep(LOCK_POLL_MICROSECONDS);
    }
    return true;
}

bool cache_entry_lock(const char *cache_entry, FILE *progress, int *lock, struct error *error)
{
    char *path = path_join(cache_entry, "lock");
    /* The cache may lie inside a checkout, and is no part of its working tree. */
    bool ok = (path || error_no_memory(error)) && folder_make(cache_entry, error) &&
              folder_hide_from_git(cache_entry, error);
    *lock = ok ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666) : -1;
    if (ok && *lock < 0)
        ok = error_errno(error, STATUS_INCOMPLETE, "%s: cannot open", path);
    free(path);
    if (ok && wait_for_lock(cache_entry, progress, *lock, error))
        return true;
    if (*lock >= 0)
        close(*lock);
    *lock = -1;
    return false;
}

static bool name_attempt(const char *cache_entry, int number, struct arena *arena,
                         const char **folder, struct error *error)
{
    *folder = arena_printf(arena, "%s/%03d", cache_entry, number);
    return *folder || error_no_memory(error);
}

bool cache_entry_find(const char *cache_entry, struct arena *arena, const char **folder,
                      bool *found, struct error *error)
{
    for (int number = 0; name_attempt(cache_entry, number, arena, folder, error); number++) {
        struct error changed;
        *found = manifest_check(*folder, &changed);
        if (*found || !file_exists(*folder))
            return true;
    }
    return false;
}

bool cache_entry_claim(const char *cache_entry, struct arena *arena, const char **folder,
                       struct error *error)
{
    for (int number = 0; name_attempt(cache_entry, number, arena, folder, error); number++) {
        if (mkdir(*folder, 0777) == 0)
            return true;
        if (errno != EEXIST)
            return error_errno(error, STATUS_INCOMPLETE, "%s: cannot make the folder", *folder);
        /* An orphan may still be writing there; then the next attempt clears the rest. */
        struct error ignored;
        const char *tree = arena_printf(arena, "%s/" BUILD_TREE, *folder);
        if (tree && !manifest_exists(*folder))
            (void)folder_remove(tree, &ignored);
    }
    return false;
}
