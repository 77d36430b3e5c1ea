#include "harness/extract/internal.h"

#include "schemas/util/number.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define TEXT_LIMIT (1024 * MEBIBYTE)

/* Opening makes NFS ask the server, where stat() may answer from its cache. */
static bool stat_afresh(const char *path, struct stat *status)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return false;
    bool ok = fstat(descriptor, status) == 0;
    close(descriptor);
    return ok;
}

static bool find_after_launch(const char *path, struct stat *status)
{
    if (stat_afresh(path, status))
        return true;
    file_refresh_folders(path);
    return stat_afresh(path, status);
}

/* Waits until a new write would get a later time than `stamp`. File times come from a clock that
 * ticks every few milliseconds, and some file systems keep only whole seconds. */
static void wait_past(struct timespec stamp)
{
    const double longest_wait = 1.1;
    for (double start = clock_seconds(); clock_seconds() - start < longest_wait;) {
        struct timespec now = {0};
        clock_gettime(CLOCK_REALTIME_COARSE, &now);
        bool is_past =
            now.tv_sec > stamp.tv_sec ||
            (now.tv_sec == stamp.tv_sec && stamp.tv_nsec > 0 && now.tv_nsec > stamp.tv_nsec);
        if (is_past || stamp.tv_sec > now.tv_sec + 1)
            return;
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
}

bool output_file_note(struct output_file *file, bool is_text, struct error *error)
{
    file->existed = stat_afresh(file->path, &file->before);
    if (!file->existed || !S_ISREG(file->before.st_mode))
        return true;
    wait_past(file->before.st_mtim);
    if (!is_text || file->old_bytes)
        return true;
    file->old_bytes = file_read(file->path, TEXT_LIMIT, &file->old_size, error);
    return file->old_bytes != NULL;
}

static bool is_unchanged(const struct stat *before, const struct stat *after)
{
    return before->st_ino == after->st_ino && before->st_size == after->st_size &&
           before->st_mtim.tv_sec == after->st_mtim.tv_sec &&
           before->st_mtim.tv_nsec == after->st_mtim.tv_nsec;
}

static enum imported_answer check_written(const struct output_file *file, struct error *error)
{
    struct stat after;
    if (!file->path || !find_after_launch(file->path, &after)) {
        bool is_missing = !file->path || errno == ENOENT;
        if (is_missing)
            error_format(error, STATUS_INCOMPLETE, "the launch did not write %s", file->name);
        else
            error_format_errno(error, STATUS_INCOMPLETE, "cannot read %s", file->name);
        return is_missing ? IMPORTED_ABSENT : IMPORTED_BROKEN;
    }
    if (!S_ISREG(after.st_mode)) {
        error_format(error, STATUS_INCOMPLETE, "%s is not a regular file", file->name);
        return IMPORTED_BROKEN;
    }
    if (file->existed && is_unchanged(&file->before, &after)) {
        error_format(error, STATUS_INCOMPLETE,
                     "%s is stale: it was there before the launch, which did not write it",
                     file->name);
        return IMPORTED_ABSENT;
    }
    return IMPORTED_FOUND;
}

enum imported_answer output_file_read_json(struct output_file *file, struct error *error)
{
    if (file->json)
        return IMPORTED_FOUND;
    enum imported_answer answer = check_written(file, error);
    if (answer != IMPORTED_FOUND)
        return answer;
    file->json = imported_json_read(file->path, error);
    return file->json ? IMPORTED_FOUND : IMPORTED_BROKEN;
}

/* Works in place and returns the new length. A program's output need not be valid text, and a
 * progress bar ends its lines with "\r", so CRLF, CR and NUL all become "\n". A UTF-8 byte-order
 * mark is dropped. */
static size_t normalise_lines(char *bytes, size_t size)
{
    size_t length = 0;
    for (size_t i = strncmp(bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0; i < size; i++) {
        if (bytes[i] == '\r' && bytes[i + 1] == '\n')
            continue;
        if (bytes[i] == '\r' || bytes[i] == '\0')
            bytes[i] = '\n';
        bytes[length++] = bytes[i];
    }
    bytes[length] = '\0';
    return length;
}

enum imported_answer output_file_read_text(struct output_file *file, struct error *error)
{
    if (file->text)
        return IMPORTED_FOUND;
    enum imported_answer answer = check_written(file, error);
    if (answer != IMPORTED_FOUND)
        return answer;
    size_t size = 0;
    char *bytes = file_read(file->path, TEXT_LIMIT, &size, error);
    if (!bytes)
        return IMPORTED_BROKEN;
    if (file->old_size > 0 && size > file->old_size &&
        memcmp(bytes, file->old_bytes, file->old_size) == 0) {
        free(bytes);
        error_format(error, STATUS_INCOMPLETE,
                     "%s is partly stale: it still starts with what it held before the launch; "
                     "remove it in a `prepare` step, or keep it in {scratch}",
                     file->name);
        return IMPORTED_BROKEN;
    }
    if (text_has_utf16_mark(bytes, size)) {
        file->text = text_decode(bytes, size, file->name, &file->text_length, error);
        free(bytes);
        return file->text ? IMPORTED_FOUND : IMPORTED_BROKEN;
    }
    file->text = bytes;
    file->text_length = normalise_lines(bytes, size);
    return IMPORTED_FOUND;
}

void output_file_release(struct output_file *file)
{
    json_decref(file->json);
    free(file->text);
    free(file->old_bytes);
}
