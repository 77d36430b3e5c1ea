/* A hash map from strings to indices 0, 1, 2... in order of insertion. Keep any values in an array
 * with those indices. The map owns copies of its strings. Start from `{0}`. */
#ifndef EVENARM_SCHEMAS_UTIL_STRING_MAP_H
#define EVENARM_SCHEMAS_UTIL_STRING_MAP_H

#include "schemas/util/arena.h"

#include <stdint.h>

#define STRING_MAP_NONE SIZE_MAX

/* `slots` is an open-addressed table, at most half full, of index + 1; 0 marks an empty slot. */
struct string_map {
    const char **texts;
    size_t count;
    size_t capacity;
    uint32_t *slots;
    size_t slot_count;
    struct arena arena;
};

/* The index of `text`, which is added if it is new. STRING_MAP_NONE if allocation fails (see
 * alloc.h). */
size_t string_map_add(struct string_map *map, const char *text);

/* The index of `text`, or STRING_MAP_NONE. */
size_t string_map_find(const struct string_map *map, const char *text);

/* string_map_find() for the first `length` bytes of `text`, none of which may be NUL. */
size_t string_map_find_length(const struct string_map *map, const char *text, size_t length);

void string_map_release(struct string_map *map);

/* A fast 64-bit hash for tables and change detection. It is not cryptographic. */
uint64_t bytes_hash(const void *bytes, size_t length);

#endif
