/* The disk space of the build cache: measuring it, limiting it and clearing it. A build that a
 * running evenarm uses is never removed. */
#ifndef EVENARM_HARNESS_BUILD_CACHE_SPACE_H
#define EVENARM_HARNESS_BUILD_CACHE_SPACE_H

#include "schemas/util/error.h"

#include <stddef.h>
#include <stdint.h>

#define CACHE_KEY_DIGITS 24 /* in the name of an entry */

/* In the cache: the folders of unfinished bisections that were given no --out. */
#define CACHE_BISECTIONS "bisections"

/* $EVENARM_CACHE_LIMIT, or else 20 GiB. */
bool cache_read_limit(int64_t *bytes, struct error *error);

struct cache_usage {
    size_t builds; /* these two count what is left */
    int64_t bytes;
    size_t removed;
    int64_t removed_bytes;
};

enum cache_removal {
    CACHE_AUTOMATIC, /* spares reserved builds, and all builds on a file system without locks */
    CACHE_ON_REQUEST,
};

/* Removes the least recently used builds until at most `limit` bytes are left. */
bool cache_trim(const char *cache, int64_t limit, enum cache_removal removal,
                struct cache_usage *usage, struct error *error);

/* Makes an entry, CACHE/builds/KEY, if need be, and marks it as in use until the returned
 * descriptor is closed. Returns -1 on failure. */
int cache_entry_hold(const char *entry, struct error *error);

/* Spares a held entry from automatic removal for a month, for jobs that wait in a queue. */
bool cache_entry_reserve(const char *entry, struct error *error);

/* Notes the size of a held entry, after a build in it. */
void cache_entry_note_size(const char *entry);

#endif
