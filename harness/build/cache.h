/* cache.c: the cache of builds, CACHE/builds/KEY/NNN/, one numbered folder for each attempt.
 *
 * A number is never used twice. So the compilers that a killed run leaves behind write only into a
 * folder that nobody will read, a finished build is never built over, and where the file system has
 * no locks two runs at worst do the same work. */
#ifndef EVENARM_HARNESS_BUILD_CACHE_H
#define EVENARM_HARNESS_BUILD_CACHE_H

#include "schemas/util/arena.h"
#include "schemas/util/buffer.h"

#include <stdio.h>

/* The cache's absolute path: `chosen` unless that is NULL, or else $EVENARM_CACHE, or else evenarm
 * in $XDG_CACHE_HOME or ~/.cache. Makes nothing. */
const char *cache_locate(const char *chosen, struct arena *arena, struct error *error);

/* The path of the cache entry, CACHE/builds/KEY, for a recipe; NULL on failure. Appends to `recipe`
 * what else decides the outcome of a build here: the processor, the compiler and the usual
 * variables. */
const char *cache_entry_path(const char *cache, struct buffer *recipe, struct arena *arena,
                             struct error *error);

/* Makes the entry and waits for its lock. Returns a descriptor to close, or -1 on failure. */
int cache_entry_lock(const char *entry, FILE *progress, struct error *error);

/* True if `*folder` is a finished, unchanged build. Otherwise it is the next unused folder. */
bool cache_entry_find(const char *entry, struct arena *arena, const char **folder);

/* Makes the next unused folder and removes the trees of unfinished attempts. Hold the lock. */
bool cache_entry_claim(const char *entry, struct arena *arena, const char **folder,
                       struct error *error);

#endif
