/* What a launch used of its commit's build: the content of each file that it read there. Two
 * commits with equal fingerprints ran the same code on the same data. Debug information and the
 * build's own path are left out, since they differ between any two builds. */
#ifndef EVENARM_HARNESS_BISECT_FINGERPRINT_H
#define EVENARM_HARNESS_BISECT_FINGERPRINT_H

#include "harness/measure/digest.h"

struct fingerprint;

/* Begins to watch a build's folder in the cache. Free the result with fingerprint_destroy(). */
struct fingerprint *fingerprint_create(const char *build);
void fingerprint_destroy(struct fingerprint *fingerprint);

/* Hashes what this host has read since. False if a read may have gone unseen, or none was seen. */
bool fingerprint_take(struct fingerprint *fingerprint, struct digest *digest);

#endif
