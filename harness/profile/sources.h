/* Hashes the text of source lines, so that a line can be found in another build after it moved. */
#ifndef EVENARM_HARNESS_PROFILE_SOURCES_H
#define EVENARM_HARNESS_PROFILE_SOURCES_H

#include "schemas/util/string_map.h"

/* Start from `{.directory = ...}`, the folder in which relative paths begin. */
struct sources {
    const char *directory;
    struct string_map paths;
    struct hashed_source *files; /* numbered as `paths` */
    size_t capacity;
};

/* A positive hash of a line without its indentation. 0 if the file cannot be read, or is newer than
 * `object`, the program or library that was built from it. */
int64_t sources_hash_line(struct sources *sources, const char *path, int line, const char *object);

void sources_release(struct sources *sources);

#endif
