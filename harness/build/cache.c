#include "harness/build/internal.h"

#include "harness/build/cache_space.h"
#include "harness/measure/digest.h"
#include "harness/process/environment.h"
#include "harness/process/interrupt.h"
#include "schemas/run/run_folder.h"
#include "schemas/util/array.h"
#include "schemas/util/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

enum {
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
    if (base[0] == '/')
        return arena_printf(arena, "%s%s", base, below);
    char here[PATH_MAX];
    if (getcwd(here, sizeof here))
        return arena_printf(arena, "%s/%s%s", here, base, below);
    error_format_errno(error, STATUS_INCOMPLETE, "cannot locate the cache %s", base);
    return NULL;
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
    SCOPED(environment_release) struct environment environment = {0};
    struct error none;
    struct stat status;
    environment_inherit(&environment);
    SCOPED_FREE char *path = environment_find_program(&environment, "cc", NULL, &none);
    if (path && stat(path, &status) == 0)
        buffer_printf(recipe, "cc %lld %lld\n", (long long)status.st_size,
                      (long long)status.st_mtim.tv_sec);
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
    if (!digest_bytes(recipe->data, recipe->length, &key, error))
        return NULL;
    return arena_printf(arena, "%s/builds/%.*s", cache, CACHE_KEY_DIGITS, key.sha256);
}

static bool wait_for_lock(const char *entry, FILE *progress, int lock, struct error *error)
{
    /* Any errno but EWOULDBLOCK means a file system without locks; the build goes on unlocked. */
    for (bool said = false; flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
         said = true) {
        if (progress && !said)
            fprintf(progress, "waiting for another run, which is working in %s\n", entry);
        if (interrupt_pending())
            return error_set(error, STATUS_INCOMPLETE, "interrupted");
        usleep(LOCK_POLL_MICROSECONDS);
    }
    return true;
}

int cache_entry_lock(const char *entry, FILE *progress, struct error *error)
{
    /* The cache may lie inside a checkout, and is no part of its working tree. */
    if (!folder_make(entry, error) || !folder_hide_from_git(entry, error))
        return -1;
    SCOPED_FREE char *path = path_join(entry, "lock");
    int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (lock < 0)
        error_format_errno(error, STATUS_INCOMPLETE, "%s: cannot open", path);
    if (lock < 0 || wait_for_lock(entry, progress, lock, error))
        return lock;
    close(lock);
    return -1;
}

bool cache_entry_find(const char *entry, struct arena *arena, const char **folder)
{
    for (int number = 0;; number++) {
        struct error changed;
        *folder = arena_printf(arena, "%s/%03d", entry, number);
        if (manifest_check(*folder, &changed))
            return true;
        if (!file_exists(*folder))
            return false;
    }
}

bool cache_entry_claim(const char *entry, struct arena *arena, const char **folder,
                       struct error *error)
{
    for (int number = 0;; number++) {
        *folder = arena_printf(arena, "%s/%03d", entry, number);
        if (mkdir(*folder, 0777) == 0)
            return true;
        if (errno != EEXIST)
            return error_errno(error, STATUS_INCOMPLETE, "%s: cannot make the folder", *folder);
        /* A killed run may have left a compiler writing there; the next attempt retries. */
        struct error ignored;
        if (!file_exists(arena_printf(arena, "%s/" MANIFEST_FILE, *folder)))
            (void)folder_remove(arena_printf(arena, "%s/" BUILD_TREE, *folder), &ignored);
    }
}
