#include "harness/measure/digest.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <openssl/evp.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* A stamp changes whenever a file does. It includes the change time, which unlike the modification
 * time cannot be set back. It omits the device, since each host numbers a shared file system in its
 * own way. */
struct stamp {
    char text[128];
};

static struct stamp stamp_of(const struct stat *status)
{
    struct stamp stamp;
    snprintf(stamp.text, sizeof stamp.text, "%ju %jd %jd.%ld %jd.%ld", (uintmax_t)status->st_ino,
             (intmax_t)status->st_size, (intmax_t)status->st_mtim.tv_sec, status->st_mtim.tv_nsec,
             (intmax_t)status->st_ctim.tv_sec, status->st_ctim.tv_nsec);
    return stamp;
}

/* A file that was written within the current tick of its file system's clock can be written again
 * without its stamp changing. */
static bool stamp_is_settled(const struct stat *status)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    double age = difftime(now.tv_sec, status->st_ctim.tv_sec) +
                 (double)(now.tv_nsec - status->st_ctim.tv_nsec) / 1e9;
    return age > (status->st_ctim.tv_nsec ? 0.02 : 2.0);
}

static void write_hexadecimal(const unsigned char *bytes, unsigned length, char *text)
{
    for (unsigned i = 0; i < length; i++) {
        *text++ = "0123456789abcdef"[bytes[i] >> 4U];
        *text++ = "0123456789abcdef"[bytes[i] & 15U];
    }
    *text = '\0';
}

static bool hash_file(int descriptor, const EVP_MD *kind, char *text)
{
    unsigned char bytes[65536];
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    errno = ENOTSUP;
    bool hashed = context && EVP_DigestInit_ex(context, kind, NULL);
    ssize_t got = 1;
    for (off_t offset = 0; hashed && got > 0; offset += got) {
        got = pread(descriptor, bytes, sizeof bytes, offset);
        hashed = got >= 0 && EVP_DigestUpdate(context, bytes, (size_t)got);
    }
    unsigned length = 0;
    hashed = hashed && EVP_DigestFinal_ex(context, bytes, &length);
    write_hexadecimal(bytes, length, text);
    EVP_MD_CTX_free(context);
    return hashed;
}

static bool recall(const struct digests *digests, const char *path, const struct stat *status,
                   bool md5, struct digest *digest)
{
    const json_t *entry = json_object_get(digests->known, path);
    const char *stamp = json_string_value(json_array_get(entry, 0));
    const char *known_sha256 = json_string_value(json_array_get(entry, 1));
    const char *known_md5 = json_string_value(json_array_get(entry, 2));
    if (!stamp || !known_sha256 || !known_md5 || (md5 && !known_md5[0]) ||
        strcmp(stamp, stamp_of(status).text) != 0)
        return false;
    snprintf(digest->sha256, sizeof digest->sha256, "%s", known_sha256);
    snprintf(digest->md5, sizeof digest->md5, "%s", md5 ? known_md5 : "");
    return true;
}

static void remember(struct digests *digests, const char *path, const struct stat *status,
                     const struct digest *digest)
{
    if (!digests->known)
        digests->known = json_object();
    json_object_set_new(digests->known, path,
                        json_pack("[sss]", stamp_of(status).text, digest->sha256, digest->md5));
}

/* The kernel caches a file in pieces whose size depends on how the file was written, and a page
 * fault maps a whole piece. So two copies of a program can differ by a tenth in resident memory.
 * Dropping the pages lets the hash read every copy back in the same way. */
static void drop_cached_pages(int descriptor)
{
    char magic[SELFMAG];
    if (pread(descriptor, magic, SELFMAG, 0) != SELFMAG || memcmp(magic, ELFMAG, SELFMAG) != 0)
        return;
    /* Only clean pages can be dropped. */
    sync_file_range(descriptor, 0, 0,
                    SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE |
                        SYNC_FILE_RANGE_WAIT_AFTER);
    posix_fadvise(descriptor, 0, 0, POSIX_FADV_DONTNEED);
}

static bool get(struct digests *digests, const char *path, bool md5, bool is_code,
                struct digest *digest, struct error *error)
{
    *digest = (struct digest){0};
    /* Opened even if its hash is cached: only an open makes NFS ask the server again. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    bool hashed = descriptor >= 0 && fstat(descriptor, &status) == 0;
    if (hashed && !recall(digests, path, &status, md5, digest)) {
        bool settled = stamp_is_settled(&status);
        if (is_code)
            drop_cached_pages(descriptor);
        errno = EINVAL;
        hashed = S_ISREG(status.st_mode) && hash_file(descriptor, EVP_sha256(), digest->sha256) &&
                 (!md5 || hash_file(descriptor, EVP_md5(), digest->md5));
        digests->files_read++;
        if (hashed && settled)
            remember(digests, path, &status, digest);
    }
    if (!hashed)
        error_format_errno(error, STATUS_INCOMPLETE, "cannot hash %s", path);
    if (descriptor >= 0)
        close(descriptor);
    return hashed;
}

bool digests_get(struct digests *digests, const char *path, bool md5, struct digest *digest,
                 struct error *error)
{
    return get(digests, path, md5, false, digest, error);
}

bool digests_get_code(struct digests *digests, const char *path, bool md5, struct digest *digest,
                      struct error *error)
{
    return get(digests, path, md5, true, digest, error);
}

void digests_release(struct digests *digests)
{
    json_decref(digests->known);
    *digests = (struct digests){0};
}

bool digest_bytes(const void *bytes, size_t length, struct digest *digest, struct error *error)
{
    unsigned char hash[EVP_MAX_MD_SIZE];
    unsigned size = 0;
    *digest = (struct digest){0};
    if (!EVP_Digest(bytes, length, hash, &size, EVP_sha256(), NULL))
        return error_set(error, STATUS_INCOMPLETE, "libcrypto cannot compute SHA-256");
    write_hexadecimal(hash, size, digest->sha256);
    return true;
}
