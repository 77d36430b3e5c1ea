/* The cache of builds: CACHE/builds/KEY/NNN/, one numbered folder for each attempt.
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

/* The shelf, that is CACHE/builds/KEY, for a recipe. Appends to `recipe` what else decides the
 * outcome of a build here: the processor, the compiler and the usual variables. */
const char *cache_entry_path(const char *cache, struct buffer *recipe, struct arena *arena,
                             struct error *error);

/* Makes the shelf and waits until no other run works on it. Close `*lock` to let them. */
bool cache_entry_lock(const char *cache_entry, FILE *progress, int *lock, struct error *error);

/* `*folder` is a finished and unchanged build if `*found`, and otherwise the next free number. */
bool cache_entry_find(const char *cache_entry, struct arena *arena, const char **folder,
                      bool *found, struct error *error);

/* Takes the next free number, and clears what unfinished attempts left. Hold the lock. */
bool cache_entry_claim(const char *cache_entry, struct arena *arena, const char **folder,
                       struct error *error);

#endif
