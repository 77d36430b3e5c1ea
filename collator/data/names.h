/* A set of strings, each numbered in order of arrival. Start from `{0}`. */
#ifndef EVENARM_COLLATOR_DATA_NAMES_H
#define EVENARM_COLLATOR_DATA_NAMES_H

#include "schemas/base/arena.h"

#include <stdint.h>

#define NAMES_NONE SIZE_MAX

/* `slots` is an open-addressed table, at most half full, of index + 1; 0 marks an empty slot. */
struct names {
    const char **texts;
    size_t count;
    size_t capacity;
    uint32_t *slots;
    size_t slot_count;
    struct arena arena;
};

/* The index of `text`, which is copied if it is new. NAMES_NONE when memory is short. */
size_t names_add(struct names *names, const char *text);

/* The index of `text`, or NAMES_NONE. */
size_t names_find(const struct names *names, const char *text);

void names_release(struct names *names);

/* A quick 64-bit hash: good for tables and for noticing a change, not against a forger. */
uint64_t bytes_hash(const void *bytes, size_t length);

#endif
