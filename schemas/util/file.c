#include "schemas/util/file.h"

#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/buffer.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

static bool too_large(const char *path, size_t limit, struct error *error)
{
    struct place place = {.file = path};
    if (limit % MEBIBYTE == 0)
        return error_at(error, place, "larger than the limit of %zu MiB", limit / MEBIBYTE);
    return error_at(error, place, "larger than the limit of %zu bytes", limit);
}

static bool read_all(int descriptor, const char *path, size_t limit, struct buffer *content,
                     struct error *error)
{
    struct stat status;
    size_t expected = 0;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode))
        expected = (size_t)status.st_size;
    while (expected <= limit) {
        /* One byte for the NUL, and one so that the read that finds the end has room. */
        if (!ARRAY_RESERVE(content->data, content->capacity, expected + 2))
            return error_no_memory(error);
        ssize_t got = read(descriptor, content->data + content->length,
                           content->capacity - content->length - 1);
        if (got == 0) {
            content->data[content->length] = '\0';
            return true;
        }
        if (got < 0 && errno != EINTR)
            return error_errno(error, STATUS_BAD_INPUT, "%s: cannot read", path);
        content->length += got > 0 ? (size_t)got : 0;
        if (content->length > expected)
            expected = content->length;
    }
    return too_large(path, limit, error);
}

char *file_read(const char *path, size_t limit, size_t *length, struct error *error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        error_format_errno(error, STATUS_BAD_INPUT, "%s: cannot open", path);
        return NULL;
    }
    struct buffer content = {0};
    if (!read_all(descriptor, path, limit, &content, error))
        buffer_release(&content);
    close(descriptor);
    if (length)
        *length = content.length;
    return content.data;
}

bool file_write_all(int descriptor, const void *bytes, size_t length)
{
    const char *next = bytes;
    while (length > 0) {
        ssize_t written = write(descriptor, next, length);
        if (written < 0 && errno != EINTR)
            return false;
        if (written > 0) {
            next += written;
            length -= (size_t)written;
        }
    }
    return true;
}

/* The name is random, since process ids repeat among the hosts that share a file system. */
static char *temporary_beside(const char *path)
{
    uint64_t random = 0;
    if (getrandom(&random, sizeof random, 0) != sizeof random)
        random = (uint64_t)getpid();
    const char *slash = strrchr(path, '/');
    int folder_length = slash ? (int)(slash - path) + 1 : 0;
    return string_format("%.*s.tmp-%016" PRIx64, folder_length, path, random);
}

static bool fill_and_close(int descriptor, const void *bytes, size_t length, bool durable)
{
    bool written = file_write_all(descriptor, bytes, length) && (!durable || !fsync(descriptor));
    int cause = errno;
    if (close(descriptor) != 0)
        return false;
    errno = cause;
    return written;
}

static bool give_name(const char *temporary, const char *path, unsigned flags)
{
    if (!(flags & FILE_KEEP_OLD))
        return rename(temporary, path) == 0;
    if (renameat2(AT_FDCWD, temporary, AT_FDCWD, path, RENAME_NOREPLACE) == 0)
        return true;
    /* NFS and Lustre lack RENAME_NOREPLACE, but link() never replaces a file either. */
    if ((errno != EINVAL && errno != ENOSYS) || link(temporary, path) != 0)
        return false;
    unlink(temporary);
    return true;
}

void file_copy_access(const char *path, int descriptor)
{
    struct stat old;
    if (lstat(path, &old) != 0 || !S_ISREG(old.st_mode))
        return;
    mode_t mode = old.st_mode & 0777U;
    /* Another group must get no more than it had as "others". */
    if (fchown(descriptor, old.st_uid, old.st_gid) != 0 &&
        fchown(descriptor, (uid_t)-1, old.st_gid) != 0)
        mode &= 0707U | mode << 3U;
    /* Some file systems have no permissions, and refuse this. */
    fchmod(descriptor, mode);
}

void file_reserve_standard_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

bool file_write(const char *path, const void *bytes, size_t length, unsigned flags,
                struct error *error)
{
    char *temporary = temporary_beside(path);
    if (!temporary)
        return error_no_memory(error);
    mode_t mode = flags & FILE_EXECUTABLE ? 0777 : 0666;
    int descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (descriptor >= 0 && (flags & FILE_KEEP_ACCESS))
        file_copy_access(path, descriptor);
    bool written = descriptor >= 0 &&
                   fill_and_close(descriptor, bytes, length, flags & FILE_DURABLE) &&
                   give_name(temporary, path, flags);
    int cause = errno;
    if (!written && descriptor >= 0)
        unlink(temporary);
    free(temporary);
    errno = cause;
    return written || error_errno(error, STATUS_INCOMPLETE, "%s: cannot write", path);
}

static bool write_standard_output(const void *bytes, size_t length, struct error *error)
{
    if (fwrite(bytes, 1, length, stdout) == length && fflush(stdout) == 0)
        return true;
    error_format_errno(error, STATUS_INCOMPLETE, "cannot write to standard output");
    /* The caller reports this error; main()'s final ferror() must not report it again. */
    clearerr(stdout);
    return false;
}

bool file_write_output(const char *path, const void *bytes, size_t length, struct error *error)
{
    if (strcmp(path, "-") == 0)
        return write_standard_output(bytes, length, error);
    struct stat status;
    if (lstat(path, &status) != 0 || S_ISREG(status.st_mode)) {
        if (file_write(path, bytes, length, FILE_KEEP_ACCESS, error))
            return true;
        if (errno == ENOENT || errno == ENOTDIR)
            error->status = STATUS_BAD_INPUT;
        return false;
    }
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return error_errno(error, STATUS_BAD_INPUT, "%s: cannot write", path);
    return fill_and_close(descriptor, bytes, length, false) ||
           error_errno(error, STATUS_INCOMPLETE, "%s: cannot write", path);
}

bool file_check_output(const char *path, struct error *error)
{
    struct stat status;
    if (strcmp(path, "-") == 0)
        return true;
    if (stat(path, &status) == 0)
        return !S_ISDIR(status.st_mode) ||
               error_set(error, STATUS_BAD_INPUT, "%s: cannot write: it is a folder", path);
    SCOPED_FREE char *folder = path_folder(path);
    if (!folder)
        return error_no_memory(error);
    return (errno == ENOENT && access(folder, W_OK | X_OK) == 0) ||
           error_errno(error, STATUS_BAD_INPUT, "%s: cannot write", path);
}

void file_refresh_folders(const char *path)
{
    char folder[PATH_MAX];
    for (size_t end = 1; end < sizeof folder && path[end - 1]; end++) {
        folder[end - 1] = path[end - 1];
        folder[end] = '\0';
        int opened = path[end] == '/' ? open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
        if (opened >= 0)
            close(opened);
    }
}

bool file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool file_check_regular(const char *path, struct error *error)
{
    struct stat status;
    return stat(path, &status) != 0 || S_ISREG(status.st_mode) ||
           error_set(error, STATUS_BAD_INPUT, "%s: not a regular file", path);
}

static bool make_one_folder(const char *path)
{
    struct stat status;
    if (mkdir(path, 0777) == 0)
        return true;
    int cause = errno;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return true;
    errno = cause == EEXIST ? ENOTDIR : cause;
    return false;
}

bool folder_make(const char *path, struct error *error)
{
    SCOPED_FREE char *partial = xstrdup(path);
    if (!partial)
        return error_no_memory(error);
    bool made = true;
    for (char *slash = strchr(partial + (partial[0] == '/'), '/'); made && slash;
         slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        made = make_one_folder(partial);
        *slash = '/';
    }
    if (made && make_one_folder(partial))
        return true;
    return error_errno(error, errno == ENOSPC ? STATUS_INCOMPLETE : STATUS_BAD_INPUT,
                       "%s: cannot make the folder", path);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

bool folder_remove(const char *path, struct error *error)
{
    enum {
        OPEN_FOLDERS = 16
    };
    return nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) == 0 || errno == ENOENT ||
           error_errno(error, STATUS_INCOMPLETE, "%s: cannot remove", path);
}

const char *folder_temporary(void)
{
    const char *chosen = getenv("TMPDIR");
    return chosen && *chosen ? chosen : "/tmp";
}

char *path_join(const char *folder, const char *name)
{
    if (name[0] == '/' || folder[0] == '\0')
        return xstrdup(name);
    return string_format("%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name);
}

char *path_folder(const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return xstrdup(".");
    return xstrndup(path, slash == path ? 1 : (size_t)(slash - path));
}
