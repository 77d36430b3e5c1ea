/* Users of an entry share a lock on its file "used", whose time is that of the last use. The entry
 * is removed under an exclusive lock, and renamed first so that nobody finds half a build. */
#include "harness/build/cache_space.h"

#include "schemas/run/run_folder.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/buffer.h"
#include "schemas/util/file.h"
#include "schemas/util/number.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define USED_FILE "used"
#define RESERVED_FILE "reserved"
#define SIZE_FILE "bytes"
#define REMOVED_SUFFIX ".removed"
#define DEFAULT_LIMIT ((int64_t)20 << 30)

enum {
    RESERVED_SECONDS = 30 * 24 * 3600,
    STAT_BLOCK_BYTES = 512,
};

struct cache_entry {
    const char *path;
    double used; /* seconds since 1970 */
    int64_t bytes;
};

bool cache_read_limit(int64_t *bytes, struct error *error)
{
    const char *text = getenv("EVENARM_CACHE_LIMIT");
    *bytes = DEFAULT_LIMIT;
    return !text || !*text || number_parse_bytes(text, bytes) ||
           error_set(error, STATUS_BAD_INPUT,
                     "EVENARM_CACHE_LIMIT must be a size such as 50G, not \"%s\"", text);
}

static int open_used(const char *entry)
{
    SCOPED_FREE char *path = path_join(entry, USED_FILE);
    return open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
}

/* False if the entry was removed since the descriptor was opened. */
static bool is_current(const char *entry, int descriptor)
{
    SCOPED_FREE char *path = path_join(entry, USED_FILE);
    struct stat named;
    struct stat opened;
    return stat(path, &named) == 0 && fstat(descriptor, &opened) == 0 &&
           named.st_ino == opened.st_ino;
}

int cache_entry_hold(const char *entry, struct error *error)
{
    while (folder_make(entry, error)) {
        int descriptor = open_used(entry);
        if (descriptor < 0 && errno == ENOENT)
            continue;
        if (descriptor < 0) {
            error_format_errno(error, STATUS_INCOMPLETE, "%s: cannot write there", entry);
            return -1;
        }
        /* Where this fails there are no locks, and nothing is removed automatically. */
        flock(descriptor, LOCK_SH);
        if (is_current(entry, descriptor)) {
            futimens(descriptor, NULL);
            if (folder_hide_from_git(entry, error))
                return descriptor;
            close(descriptor);
            return -1;
        }
        close(descriptor);
    }
    return -1;
}

bool cache_entry_reserve(const char *entry, struct error *error)
{
    SCOPED_FREE char *path = path_join(entry, RESERVED_FILE);
    return file_write(path, "", 0, 0, error);
}

static int64_t measure_folder(const char *folder)
{
    SCOPED_FREE char *root = xstrdup(folder);
    FTS *walk = alloc_check(fts_open((char *[]){root, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL));
    int64_t bytes = 0;
    for (FTSENT *file; (file = fts_read(walk));)
        if (file->fts_info == FTS_F || file->fts_info == FTS_D)
            bytes += (int64_t)file->fts_statp->st_blocks * STAT_BLOCK_BYTES;
    fts_close(walk);
    return bytes;
}

void cache_entry_note_size(const char *entry)
{
    SCOPED_FREE char *path = path_join(entry, SIZE_FILE);
    SCOPED_FREE char *text = string_format("%" PRId64, measure_folder(entry));
    struct error ignored; /* without the note, the entry is measured when its size is needed */
    file_write(path, text, strlen(text), 0, &ignored);
}

static int64_t size_of(const char *entry)
{
    SCOPED_FREE char *path = path_join(entry, SIZE_FILE);
    struct error absent;
    SCOPED_FREE char *text = file_read(path, 64, NULL, &absent);
    int64_t bytes = 0;
    return text && number_parse_integer(text, &bytes) ? bytes : measure_folder(entry);
}

/* When the entry's file `name` was written; 0 if there is none. */
static double time_of(const char *entry, const char *name)
{
    SCOPED_FREE char *path = path_join(entry, name);
    struct stat status;
    if (stat(path, &status) != 0)
        return 0;
    return (double)status.st_mtim.tv_sec + 1e-9 * (double)status.st_mtim.tv_nsec;
}

static int compare_use(const void *left, const void *right)
{
    const struct cache_entry *first = left;
    const struct cache_entry *second = right;
    return (first->used > second->used) - (first->used < second->used);
}

/* Lists the entries, least recently used first, and finishes removals that were cut short. Only
 * names that evenarm gives count, so that a wrong EVENARM_CACHE loses nobody's files. */
static struct cache_entry *list_entries(const char *cache, struct arena *arena, size_t *count)
{
    const char *folder = arena_printf(arena, "%s/builds", cache);
    struct cache_entry *entries = NULL;
    size_t capacity = 0;
    DIR *listing = opendir(folder);
    for (const struct dirent *item; listing && (item = readdir(listing));) {
        if (strspn(item->d_name, "0123456789abcdef") != CACHE_KEY_DIGITS)
            continue;
        const char *path = arena_printf(arena, "%s/%s", folder, item->d_name);
        struct error ignored;
        if (!item->d_name[CACHE_KEY_DIGITS])
            ARRAY_PUSH(entries, *count, capacity,
                       (struct cache_entry){path, time_of(path, USED_FILE), size_of(path)});
        else if (text_ends_with(path, REMOVED_SUFFIX))
            folder_remove(path, &ignored);
    }
    if (listing)
        closedir(listing);
    if (entries)
        qsort(entries, *count, sizeof *entries, compare_use);
    return entries;
}

/* Renames the entry to `aside`, unless it must be spared. */
static bool set_aside(const char *entry, const char *aside, enum cache_removal removal)
{
    int descriptor = open_used(entry);
    if (descriptor < 0)
        return false;
    bool is_free = flock(descriptor, LOCK_EX | LOCK_NB) == 0 ||
                   (errno != EWOULDBLOCK && removal == CACHE_ON_REQUEST);
    bool is_reserved = removal == CACHE_AUTOMATIC &&
                       (double)time(NULL) < time_of(entry, RESERVED_FILE) + RESERVED_SECONDS;
    bool moved =
        is_free && !is_reserved && is_current(entry, descriptor) && rename(entry, aside) == 0;
    close(descriptor);
    return moved;
}

bool cache_trim(const char *cache, int64_t limit, enum cache_removal removal,
                struct cache_usage *usage, struct error *error)
{
    SCOPED(arena_release) struct arena arena = {0};
    size_t count = 0;
    SCOPED_FREE struct cache_entry *entries = list_entries(cache, &arena, &count);
    *usage = (struct cache_usage){.builds = count};
    for (size_t i = 0; i < count; i++)
        usage->bytes += entries[i].bytes;
    for (size_t i = 0; i < count && (usage->bytes > limit || limit == 0); i++) {
        const char *aside = arena_printf(&arena, "%s" REMOVED_SUFFIX, entries[i].path);
        if (!set_aside(entries[i].path, aside, removal))
            continue;
        if (!folder_remove(aside, error))
            return false;
        usage->builds--;
        usage->bytes -= entries[i].bytes;
        usage->removed++;
        usage->removed_bytes += entries[i].bytes;
    }
    return true;
}
