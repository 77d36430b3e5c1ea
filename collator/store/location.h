/* Where a collation's database lies, and how it gets there. */
#ifndef EVENARM_COLLATOR_STORE_LOCATION_H
#define EVENARM_COLLATOR_STORE_LOCATION_H

#include "schemas/util/error.h"

#include <sys/stat.h>

#define STORE_DEFAULT_NAME "results.db"

/* For a database that came with a folder, and that the user did not name: refuses (bad input) one
 * whose use could write or delete a file anywhere else. */
bool location_check_confined(const char *path, struct error *error);

/* Whether SQLite could write the file, and its journal beside it. */
bool location_is_writable(const char *path);

/* A working copy on local disk. SQLite's locks cannot be trusted on a shared file system, so there
 * the database is only ever copied whole and replaced by a rename. */
struct staging {
    char *target;
    char *folder;
    char *path;         /* of the copy */
    struct stat before; /* of the target; all zero if there was none */
};

/* Call staging_release() afterwards, even if this fails. */
bool staging_begin(struct staging *staging, const char *target, const char *scratch,
                   struct error *error);

/* Moves the closed copy into place. Fails (incomplete) rather than undo what another process has
 * written to the target meanwhile. */
bool staging_publish(const struct staging *staging, struct error *error);

void staging_release(struct staging *staging);

#endif
