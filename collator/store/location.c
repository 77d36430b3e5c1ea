#include "collator/store/store.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct sibling {
    char path[PATH_MAX + 16];
};

static struct sibling sibling_of(const char *path, const char *suffix)
{
    struct sibling sibling;
    snprintf(sibling.path, sizeof sibling.path, "%s%s", path, suffix);
    return sibling;
}

/* Returns true if the journal names a super-journal, a file that SQLite's recovery would delete.
 * Such a journal ends with the magic number. Only a transaction over several databases writes one,
 * and evenarm makes none. */
static bool names_super_journal(const char *journal)
{
    static const unsigned char magic[] = {0xd9, 0xd5, 0x05, 0xf9, 0x20, 0xa1, 0x63, 0xd7};
    unsigned char tail[sizeof magic] = {0};
    FILE *file = fopen(journal, "rbe");
    if (!file)
        return false;
    bool found = fseek(file, -(long)sizeof tail, SEEK_END) == 0 &&
                 fread(tail, sizeof tail, 1, file) == 1 && memcmp(tail, magic, sizeof magic) == 0;
    fclose(file);
    return found;
}

bool location_check_confined(const char *path, struct error *error)
{
    static const char *const suffixes[] = {"", "-journal", "-wal", "-shm"};
    for (size_t i = 0; i < ARRAY_COUNT(suffixes); i++) {
        struct sibling file = sibling_of(path, suffixes[i]);
        struct stat status;
        if (lstat(file.path, &status) == 0 && !S_ISREG(status.st_mode))
            return error_set(error, STATUS_BAD_INPUT,
                             "%s is a link or a special file, which could lead out of the folder; "
                             "remove it, or name a database with --db",
                             file.path);
    }
    struct sibling journal = sibling_of(path, "-journal");
    return !names_super_journal(journal.path) ||
           error_set(error, STATUS_BAD_INPUT,
                     "%s names another file, so evenarm did not write it; remove it and the "
                     "database, or name another with --db",
                     journal.path);
}

bool location_is_writable(const char *path)
{
    SCOPED_FREE char *folder = path_folder(path);
    return access(folder, W_OK) == 0 && (access(path, W_OK) == 0 || errno == ENOENT);
}

/* A source that is missing or empty is not an error, and is not copied. */
static bool copy_file(const char *source, const char *destination, unsigned flags,
                      struct error *error)
{
    int descriptor = open(source, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return errno == ENOENT || error_errno(error, STATUS_BAD_INPUT, "cannot read %s", source);
    struct stat status;
    bool ok = (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) ||
              error_set(error, STATUS_BAD_INPUT, "%s: not a database file", source);
    if (ok && status.st_size > 0) {
        size_t size = (size_t)status.st_size;
        void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
        ok = bytes == MAP_FAILED ? error_errno(error, STATUS_INCOMPLETE, "cannot read %s", source)
                                 : file_write(destination, bytes, size, flags, error);
        if (bytes != MAP_FAILED)
            munmap(bytes, size);
    }
    close(descriptor);
    return ok;
}

static struct stat state_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status : (struct stat){0};
}

bool staging_begin(struct staging *staging, const char *target, const char *scratch,
                   struct error *error)
{
    char *resolved = realpath(target, NULL);
    *staging = (struct staging){.target = resolved ? resolved : xstrdup(target),
                                .before = state_of(target)};
    char *folder = path_join(scratch, "evenarm-XXXXXX");
    if (!mkdtemp(folder)) {
        error_format_errno(error, STATUS_BAD_INPUT, "cannot make a folder in %s", scratch);
        free(folder);
        return false;
    }
    staging->folder = folder;
    staging->path = path_join(folder, STORE_DEFAULT_NAME);
    /* The journal is copied too, so that SQLite rolls back a killed writer's transaction in the
     * copy. */
    return copy_file(staging->target, staging->path, 0, error) &&
           copy_file(sibling_of(staging->target, "-journal").path,
                     sibling_of(staging->path, "-journal").path, 0, error);
}

bool staging_publish(const struct staging *staging, struct error *error)
{
    struct stat now = state_of(staging->target);
    const struct stat *before = &staging->before;
    if (now.st_ino != before->st_ino || now.st_size != before->st_size ||
        now.st_mtim.tv_sec != before->st_mtim.tv_sec ||
        now.st_mtim.tv_nsec != before->st_mtim.tv_nsec)
        return error_set(error, STATUS_INCOMPLETE,
                         "another process wrote to %s meanwhile, so it was left alone; collate "
                         "again",
                         staging->target);
    /* Opening the target rolls back a leftover journal, which must never be applied to the new
     * file. */
    struct sibling journal = sibling_of(staging->target, "-journal");
    if (file_exists(journal.path)) {
        struct store *store = store_open(staging->target, STORE_READ, error);
        store_close(store);
        if (!store)
            return false;
    }
    if (!copy_file(staging->path, staging->target, FILE_DURABLE | FILE_KEEP_ACCESS, error))
        return false;
    if (before->st_mode)
        (void)chmod(staging->target, before->st_mode & ACCESSPERMS);
    return true;
}

void staging_release(struct staging *staging)
{
    struct error ignored;
    if (staging->folder)
        (void)folder_remove(staging->folder, &ignored);
    free(staging->target);
    free(staging->folder);
    free(staging->path);
    *staging = (struct staging){0};
}
