/* Converts a struct to and from a JSON object through one table of its members, so that the writer
 * and the reader of a format always agree. Reading ignores members that the table lacks, so a later
 * release can add some without a new format version. For the programs only (see alloc.h). */
#ifndef EVENARM_SCHEMAS_UTIL_JSON_STRUCT_H
#define EVENARM_SCHEMAS_UTIL_JSON_STRUCT_H

#include "schemas/util/arena.h"

#include <jansson.h>

enum json_member_type {
    MEMBER_TEXT,  /* const char * */
    MEMBER_TEXTS, /* struct text_list */
    MEMBER_BOOL,
    MEMBER_INT,
    MEMBER_INT64,
    MEMBER_REAL,
};

enum json_member_presence {
    MEMBER_OPTIONAL, /* left out when it is NULL, empty, 0 or false */
    MEMBER_ALWAYS,   /* always written, unless it is a NULL text */
    MEMBER_REQUIRED, /* as MEMBER_ALWAYS, and reading fails without it */
};

/* A table ends with a member whose name is NULL. */
struct json_member {
    const char *name;
    size_t offset;
    enum json_member_type type;
    enum json_member_presence presence;
};

#define MEMBER(owner, field, type, presence)                                    \
    {                                                                           \
#field, offsetof(struct owner, field), MEMBER_##type, MEMBER_##presence \
    }

/* Returns a new object. Its first member is "schema", unless `schema` is NULL. */
json_t *json_struct_to_json(const char *schema, const struct json_member *members,
                            const void *source);

/* Fills a zeroed struct; texts are copied into `arena`. A missing or mistyped member is bad input,
 * reported under the file name `name`. */
bool json_struct_from_json(const struct json_member *members, const json_t *object,
                           const char *name, struct arena *arena, void *target,
                           struct error *error);

/* Convert an array of `count` structs, each of `size` bytes. json_struct_from_array() treats a NULL
 * array as empty, and returns the structs in `arena`, or NULL on bad input. */
json_t *json_struct_to_array(const struct json_member *members, const void *items, size_t count,
                             size_t size);
void *json_struct_from_array(const struct json_member *members, const json_t *array, size_t size,
                             const char *name, struct arena *arena, size_t *count,
                             struct error *error);

#endif
