#include "harness/profile/sources.h"

#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/file.h"

#include <string.h>
#include <sys/stat.h>

#define MAX_SOURCE_BYTES (16 * MEBIBYTE)

struct hashed_source {
    int64_t *hashes; /* by line, from 0 */
    size_t count;
    size_t capacity;
};

static bool is_current(const char *path, const char *object)
{
    struct stat source;
    struct stat built;
    if (stat(path, &source) != 0 || stat(object, &built) != 0 || !S_ISREG(source.st_mode))
        return false;
    return source.st_mtim.tv_sec != built.st_mtim.tv_sec
               ? source.st_mtim.tv_sec < built.st_mtim.tv_sec
               : source.st_mtim.tv_nsec <= built.st_mtim.tv_nsec;
}

static struct hashed_source hash_file(const char *path, const char *object)
{
    struct hashed_source file = {0};
    struct error ignored;
    SCOPED_FREE char *text =
        is_current(path, object) ? file_read(path, MAX_SOURCE_BYTES, NULL, &ignored) : NULL;
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        line += strspn(line, " \t");
        /* 48 bits are exact in any reader of JSON. */
        ARRAY_PUSH(file.hashes, file.count, file.capacity,
                   1 + (int64_t)(bytes_hash(line, strcspn(line, "\r")) >> 16U));
    }
    return file;
}

int64_t sources_hash_line(struct sources *sources, const char *path, int line, const char *object)
{
    size_t known = sources->paths.count;
    size_t index = string_map_add(&sources->paths, path);
    if (index == known) {
        SCOPED_FREE char *whole = path_join(sources->directory, path);
        ARRAY_PUSH(sources->files, known, sources->capacity, hash_file(whole, object));
    }
    const struct hashed_source *file = &sources->files[index];
    return line > 0 && (size_t)line <= file->count ? file->hashes[line - 1] : 0;
}

void sources_release(struct sources *sources)
{
    for (size_t i = 0; i < sources->paths.count; i++)
        free(sources->files[i].hashes);
    free(sources->files);
    string_map_release(&sources->paths);
}
