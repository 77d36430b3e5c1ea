/* Allocation, and the policy for when it fails.
 *
 * Both programs call alloc_exit_on_failure() first. After that, no allocation in util (arenas,
 * arrays, buffers, paths, string maps, JSON values) returns a failure, so code that only the
 * programs use does not check for one. libevenarm-engine and the meter do not call it, so their
 * code must check. */
#ifndef EVENARM_SCHEMAS_UTIL_ALLOC_H
#define EVENARM_SCHEMAS_UTIL_ALLOC_H

#include <stdlib.h>

/* Makes a failed allocation print "PROGRAM: out of memory" and exit with STATUS_INCOMPLETE. */
void alloc_exit_on_failure(const char *program);

/* Returns `memory`, the result of any allocation. NULL counts as a failed allocation. */
void *alloc_check(void *memory);

/* The C library's functions, through alloc_check(). A size of 0 gives a valid pointer. */
void *xmalloc(size_t size);
void *xcalloc(size_t count, size_t item_size);
char *xstrdup(const char *text);
char *xstrndup(const char *text, size_t length);

/* Releases a local variable when its scope ends, so that a function can return at any point:
 *     SCOPED(buffer_release) struct buffer text = {0};
 *     SCOPED_FREE char *path = path_join(folder, name);
 * For JSON values, jansson's json_auto_t does the same. Always initialise the variable. */
#define SCOPED(release) __attribute__((cleanup(release)))
#define SCOPED_FREE SCOPED(alloc_free_at)

static inline void alloc_free_at(void *address_of_pointer)
{
    free(*(void **)address_of_pointer);
}

#endif
