#include "harness/measure/identity.h"

#include "schemas/util/alloc.h"
#include "schemas/util/buffer.h"
#include "schemas/util/sort.h"

#include <string.h>
#include <sys/stat.h>

static bool add_file(struct identity *identity, const char *path, struct error *error)
{
    struct digest digest;
    if (!digests_get_code(identity->digests, path, identity->md5, &digest, error))
        return false;
    for (size_t i = 0; i < identity->file_count; i++)
        if (strcmp(identity->files[i].sha256, digest.sha256) == 0)
            return true;
    identity->files[identity->file_count++] = (struct record_file){
        .path = path,
        .sha256 = arena_strdup(identity->arena, digest.sha256),
        .md5 = identity->md5 ? arena_strdup(identity->arena, digest.md5) : NULL,
    };
    return true;
}

static void make_room(struct identity *identity, size_t more)
{
    struct record_file *files =
        arena_alloc(identity->arena, identity->file_count + more, sizeof *files);
    for (size_t i = 0; i < identity->file_count; i++)
        files[i] = identity->files[i];
    identity->files = files;
}

bool identity_add(struct identity *identity, const struct programs *programs, struct error *error)
{
    make_room(identity, programs->count);
    for (size_t i = 0; i < programs->count; i++)
        if (!add_file(identity, programs->paths[i], error))
            return false;
    return true;
}

bool identity_begin(struct identity *identity, const struct programs *programs, struct error *error)
{
    bool hashed = identity_add(identity, programs, error);
    identity->began = timestamp_now();
    return hashed;
}

/* A time in the future is a file server's wrong clock, not a write. */
bool file_changed_after(const char *path, const char *timestamp)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    struct timestamp changed = timestamp_of(status.st_ctim);
    return strcmp(changed.text, timestamp) > 0 && strcmp(changed.text, timestamp_now().text) <= 0;
}

bool identity_changed(const char *what, const char *path, const char *earlier, const char *now,
                      struct error *error)
{
    return error_set(error, STATUS_INCOMPLETE,
                     "%s changed: %s had SHA-256 %.12s in earlier launches and now has %.12s; put "
                     "it back, or measure into a new folder",
                     what, path, earlier, now);
}

static bool changed(const char *path, struct error *error)
{
    return error_set(error, STATUS_INCOMPLETE,
                     "%s changed during the launch, so its identity is not known", path);
}

bool identity_combine(struct record_files files, struct arena *arena, const char **hash,
                      struct error *error)
{
    *hash = files.items[0].sha256;
    if (files.count == 1)
        return true;
    const char **hashes = arena_alloc(arena, files.count, sizeof *hashes);
    for (size_t i = 0; i < files.count; i++)
        hashes[i] = files.items[i].sha256;
    sort_texts(hashes, files.count);
    SCOPED(buffer_release) struct buffer lines = {0};
    for (size_t i = 0; i < files.count; i++)
        buffer_printf(&lines, "%s\n", hashes[i]);
    struct digest digest;
    bool hashed = digest_bytes(lines.data, lines.length, &digest, error);
    *hash = hashed ? arena_strdup(arena, digest.sha256) : NULL;
    return hashed;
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
    make_room(identity, loaded.count);
    for (size_t i = 0; i < loaded.count; i++) {
        if (file_changed_after(loaded.items[i], identity->began.text))
            return changed(loaded.items[i], error);
        if (!add_file(identity, loaded.items[i], error))
            return false;
    }
    record->files = identity->files;
    record->file_count = identity->file_count;
    return identity_combine((struct record_files){identity->files, identity->file_count},
                            identity->arena, &record->identity, error);
}
