/* An arena allocator: small objects that are all freed together by arena_release(). Start from
 * `{0}`. A failed allocation returns NULL or ends the program: see alloc.h. */
#ifndef EVENARM_SCHEMAS_UTIL_ARENA_H
#define EVENARM_SCHEMAS_UTIL_ARENA_H

#include "schemas/util/error.h"

#include <stddef.h>

struct arena {
    struct arena_block *newest;
};

/* Zeroed and aligned for any type. A count of 0 gives a valid pointer. */
void *arena_alloc(struct arena *arena, size_t count, size_t item_size);

char *arena_strdup(struct arena *arena, const char *text);
char *arena_strndup(struct arena *arena, const char *text, size_t length);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

void arena_release(struct arena *arena);

#endif
