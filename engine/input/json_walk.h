/* Walks the outer object and the long lists of a JSON document, and gives jansson one small value
 * at a time. Errors can then name a value's line, and a million gates are never held as one tree. A
 * function that returns false or NULL has filled the walk's `error`. */
#ifndef EVENARM_ENGINE_INPUT_JSON_WALK_H
#define EVENARM_ENGINE_INPUT_JSON_WALK_H

#include "schemas/util/error.h"

#include <jansson.h>

struct json_walk {
    const char *name;
    const char *text; /* NUL-terminated */
    size_t length;
    struct error *error;
};

/* Finds where the value of each of `keys` starts in the document's object; 0 for one that is
 * absent. A repeated key is bad input. The first unknown key's offset is left in `unknown`, or 0.
 */
bool json_walk_members(const struct json_walk *walk, const char *const *keys, size_t key_count,
                       size_t *offsets, size_t *unknown);

/* The value at `offset`, to be released with json_decref(). */
json_t *json_walk_value(const struct json_walk *walk, size_t offset);

/* Gives `visit` each item of the list at `offset`. Its message, if it fails, is given the item's
 * place and "KEY[INDEX]". With a NULL `visit`, only the syntax is checked. */
typedef bool json_item_visitor(json_t *item, void *context, struct error *error);
bool json_walk_list(const struct json_walk *walk, size_t offset, const char *key,
                    json_item_visitor *visit, void *context);

#endif
