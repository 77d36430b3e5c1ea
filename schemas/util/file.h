/* Size-limited reads and atomic writes of whole files, and helpers for folders and paths. */
#ifndef EVENARM_SCHEMAS_UTIL_FILE_H
#define EVENARM_SCHEMAS_UTIL_FILE_H

#include "schemas/util/error.h"

#include <stddef.h>

#define MEBIBYTE ((size_t)1 << 20)

/* The file's bytes and a final NUL, for the caller to free. `length` may be NULL. Returns NULL
 * (bad input) if it cannot be read or holds more than `limit` bytes. Pipes work too. */
char *file_read(const char *path, size_t limit, size_t *length, struct error *error);

enum file_write_flags {
    FILE_DURABLE = 1,     /* fsync() before the rename */
    FILE_KEEP_OLD = 2,    /* fail, with errno EEXIST, rather than replace a file */
    FILE_EXECUTABLE = 4,  /* for scripts */
    FILE_KEEP_ACCESS = 8, /* as file_copy_access() from the file that is replaced */
};

/* Writes a hidden ".tmp-*" file beside `path`, then renames it. A symbolic link at `path` is
 * replaced, never followed. On failure (STATUS_INCOMPLETE) the temporary file is removed and the
 * old file stays. */
bool file_write(const char *path, const void *bytes, size_t length, unsigned flags,
                struct error *error);

/* For a path that the user named on the command line: "-" is standard output, and a device, pipe
 * or symbolic link is written through. Anything else goes to file_write(), and keeps its
 * permissions. A path in a folder that does not exist is bad input. */
bool file_write_output(const char *path, const void *bytes, size_t length, struct error *error);

/* False (bad input) if file_write_output() is sure to fail for this path. Writes nothing. */
bool file_check_output(const char *path, struct error *error);

/* Writes everything, or fails with errno set. */
bool file_write_all(int descriptor, const void *bytes, size_t length);

/* Gives an open file the permissions of the regular file at `path`, if there is one, and as far as
 * allowed its owner and group. */
void file_copy_access(const char *path, int descriptor);

/* Call it first in main(). A closed standard stream gets /dev/null, so that no file opened later
 * takes its descriptor. Reading or writing the stream still fails. */
void file_reserve_standard_streams(void);

bool file_exists(const char *path);

/* Makes a file that another host has just created visible to this one. NFS remembers that a name
 * was missing until it learns that its folder changed, and opening a folder makes it ask. */
void file_refresh_folders(const char *path);

/* False (bad input) for a FIFO, a device or a folder, where reading might never end. A missing file
 * passes. */
bool file_check_regular(const char *path, struct error *error);

/* Makes `path` and any missing parents. */
bool folder_make(const char *path, struct error *error);

/* Removes `path` and all below it, following no link. A missing path is no error. */
bool folder_remove(const char *path, struct error *error);

/* $TMPDIR, or else /tmp. It may be relative. */
const char *folder_temporary(void);

/* These return a string for the caller to free; NULL if allocation fails (see alloc.h). */
char *path_join(const char *folder, const char *name); /* just `name` if that is absolute */
char *path_folder(const char *path);                   /* "." for a bare name */

#endif
