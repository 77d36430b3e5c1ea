#include "harness/run/lock.h"

#include "schemas/util/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#define LOCK_FILE ".lock"

bool lock_take(const char *folder, size_t cell, struct lock *lock, struct error *error)
{
    *lock = (struct lock){.descriptor = -1};
    if (!folder_make(folder, error))
        return false;
    char *path = path_join(folder, LOCK_FILE);
    lock->descriptor = path ? open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666) : -1;
    if (lock->descriptor < 0)
        error_format_errno(error, errno == ENOSPC ? STATUS_INCOMPLETE : STATUS_BAD_INPUT,
                           "%s: cannot write there", folder);
    free(path);
    if (lock->descriptor < 0)
        return false;
    /* Byte N stands for cell N, and a length of 0 reaches them all. Such a lock works over NFS, and
     * a child does not inherit it. */
    struct flock range = {.l_type = F_WRLCK,
                          .l_whence = SEEK_SET,
                          .l_start = cell == LOCK_ALL_CELLS ? 0 : (off_t)cell,
                          .l_len = cell != LOCK_ALL_CELLS};
    lock->enforced = fcntl(lock->descriptor, F_SETLK, &range) == 0;
    if (lock->enforced || (errno != EAGAIN && errno != EACCES))
        return true;
    lock_release(lock);
    return error_set(error, STATUS_BAD_INPUT,
                     "%s is in use by another run; wait for it, or choose another --out", folder);
}

void lock_release(struct lock *lock)
{
    if (lock->descriptor >= 0)
        close(lock->descriptor);
    lock->descriptor = -1;
}

void lock_discard(const char *folder)
{
    char *path = path_join(folder, LOCK_FILE);
    if (path)
        unlink(path);
    free(path);
}
