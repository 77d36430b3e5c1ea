/* Hashes of files, taken again only when a file has changed. */
#ifndef EVENARM_HARNESS_MEASURE_DIGEST_H
#define EVENARM_HARNESS_MEASURE_DIGEST_H

#include "schemas/util/error.h"

#include <jansson.h>

/* In lower-case hexadecimal. */
struct digest {
    char sha256[65];
    char md5[33]; /* empty unless it was asked for */
};

/* A cache of hashes. Start from `{0}`. */
struct digests {
    json_t *known; /* path -> [stamp, sha256, md5]; JSON, so that it can be handed to the ranks */
    size_t files_read;
};

/* Fails, as incomplete, unless `path` is a readable regular file. */
bool digests_get(struct digests *digests, const char *path, bool md5, struct digest *digest,
                 struct error *error);

/* digests_get() for a program or library. Machine code that has to be hashed is read afresh from
 * its disk, so that the page cache holds every copy of it alike. */
bool digests_get_code(struct digests *digests, const char *path, bool md5, struct digest *digest,
                      struct error *error);

void digests_release(struct digests *digests);

/* The SHA-256 of bytes in memory. */
bool digest_bytes(const void *bytes, size_t length, struct digest *digest, struct error *error);

#endif
