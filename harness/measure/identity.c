#include "harness/measure/identity.h"

#include "schemas/util/buffer.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool add_file(struct identity *identity, const char *path, struct error *error)
{
    struct digest digest;
    if (!digests_get(identity->digests, path, identity->md5, &digest, error))
        return false;
    for (size_t i = 0; i < identity->file_count; i++)
        if (strcmp(identity->files[i].sha256, digest.sha256) == 0)
            return true;
    struct record_file file = {
        .path = path,
        .sha256 = arena_strdup(identity->arena, digest.sha256),
        .md5 = identity->md5 ? arena_strdup(identity->arena, digest.md5) : NULL,
    };
    if (!file.sha256 || (identity->md5 && !file.md5))
        return error_no_memory(error);
    identity->files[identity->file_count++] = file;
    return true;
}

static bool make_room(struct identity *identity, size_t more, struct error *error)
{
    struct record_file *files =
        arena_alloc(identity->arena, identity->file_count + more, sizeof *files);
    if (!files)
        return error_no_memory(error);
    for (size_t i = 0; i < identity->file_count; i++)
        files[i] = identity->files[i];
    identity->files = files;
    return true;
}

bool identity_add(struct identity *identity, const struct programs *programs, struct error *error)
{
    bool hashed = make_room(identity, programs->count, error);
    for (size_t i = 0; hashed && i < programs->count; i++)
        hashed = add_file(identity, programs->paths[i], error);
    return hashed;
}

bool identity_begin(struct identity *identity, const struct programs *programs, struct error *error)
{
    bool hashed = identity_add(identity, programs, error);
    clock_gettime(CLOCK_REALTIME, &identity->began);
    return hashed;
}

static bool is_later(struct timespec first, struct timespec second)
{
    return first.tv_sec != second.tv_sec ? first.tv_sec > second.tv_sec
                                         : first.tv_nsec > second.tv_nsec;
}

/* A time in the future is a file server's wrong clock, not a write. */
static bool written_since(const char *path, struct timespec began)
{
    struct stat status;
    struct timespec now;
    return stat(path, &status) == 0 && clock_gettime(CLOCK_REALTIME, &now) == 0 &&
           is_later(status.st_ctim, began) && !is_later(status.st_ctim, now);
}

static bool changed(const char *path, struct error *error)
{
    return error_set(error, STATUS_INCOMPLETE,
                     "%s changed during the launch, so its identity is not known", path);
}

static int compare_hashes(const void *first, const void *second)
{
    return memcmp(first, second, sizeof((struct digest *)NULL)->sha256);
}

static bool combine(const struct identity *identity, const char **hash, struct error *error)
{
    *hash = identity->files[0].sha256;
    if (identity->file_count == 1)
        return true;
    struct buffer lines = {0};
    for (size_t i = 0; i < identity->file_count; i++)
        buffer_printf(&lines, "%s\n", identity->files[i].sha256);
    struct digest digest;
    if (lines.data && !lines.failed)
        qsort(lines.data, identity->file_count, sizeof digest.sha256, compare_hashes);
    bool hashed = lines.failed ? error_no_memory(error)
                               : digest_bytes(lines.data, lines.length, &digest, error);
    buffer_release(&lines);
    *hash = hashed ? arena_strdup(identity->arena, digest.sha256) : NULL;
    return hashed && (*hash || error_no_memory(error));
}

bool identity_end(struct identity *identity, struct text_list loaded, struct record *record,
                  struct error *error)
{
    for (size_t i = 0; i < identity->file_count; i++) {
        const struct record_file *file = &identity->files[i];
        struct digest digest;
        if (!digests_get(identity->digests, file->path, identity->md5, &digest, error) ||
            strcmp(digest.sha256, file->sha256) != 0)
            return changed(file->path, error);
    }
    if (!make_room(identity, loaded.count, error))
        return false;
    for (size_t i = 0; i < loaded.count; i++) {
        if (written_since(loaded.items[i], identity->began))
            return changed(loaded.items[i], error);
        if (!add_file(identity, loaded.items[i], error))
            return false;
    }
    record->files = identity->files;
    record->file_count = identity->file_count;
    return combine(identity, &record->identity, error);
}
