#include "schemas/util/json_struct.h"

#include "schemas/util/json.h"
#include "schemas/util/text.h"

#include <limits.h>

static json_t *texts_to_json(const struct text_list *list)
{
    json_t *array = json_array();
    for (size_t i = 0; i < list->count; i++)
        json_array_append_new(array, json_text_or_null(list->items[i]));
    return array;
}

/* Returns NULL for a member that is left out of the object. */
static json_t *member_to_json(const struct json_member *member, const void *field)
{
    bool always = member->presence != MEMBER_OPTIONAL;
    switch (member->type) {
    case MEMBER_TEXT:
        return *(const char *const *)field ? json_text_or_null(*(const char *const *)field) : NULL;
    case MEMBER_TEXTS:
        return always || ((const struct text_list *)field)->count ? texts_to_json(field) : NULL;
    case MEMBER_BOOL:
        return always || *(const bool *)field ? json_boolean(*(const bool *)field) : NULL;
    case MEMBER_INT:
        return always || *(const int *)field ? json_integer(*(const int *)field) : NULL;
    case MEMBER_INT64:
        return always || *(const int64_t *)field ? json_integer(*(const int64_t *)field) : NULL;
    case MEMBER_REAL:
        return always || *(const double *)field != 0 ? json_real_or_null(*(const double *)field)
                                                     : NULL;
    }
    return NULL;
}

json_t *json_struct_to_json(const char *schema, const struct json_member *members,
                            const void *source)
{
    json_t *object = schema ? json_pack("{ss}", "schema", schema) : json_object();
    for (; members->name; members++) {
        json_t *value = member_to_json(members, (const char *)source + members->offset);
        if (value)
            json_object_set_new_nocheck(object, members->name, value);
    }
    return object;
}

json_t *json_struct_to_array(const struct json_member *members, const void *items, size_t count,
                             size_t size)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++) {
        json_t *item = json_struct_to_json(NULL, members, (const char *)items + i * size);
        json_array_append_new(array, item);
    }
    return array;
}

/* Returns NULL if `value` has the type, or else the type's description for a message. */
static const char *mismatch(enum json_member_type type, const json_t *value)
{
    switch (type) {
    case MEMBER_TEXT:
        return json_is_string(value) ? NULL : "a string";
    case MEMBER_TEXTS:
        for (size_t i = 0; i < json_array_size(value); i++)
            if (!json_is_string(json_array_get(value, i)))
                return "an array of strings";
        return json_is_array(value) ? NULL : "an array of strings";
    case MEMBER_BOOL:
        return json_is_boolean(value) ? NULL : "true or false";
    case MEMBER_INT:
        if (json_integer_value(value) < INT_MIN || json_integer_value(value) > INT_MAX)
            return "an integer of 32 bits";
        return json_is_integer(value) ? NULL : "an integer";
    case MEMBER_INT64:
        return json_is_integer(value) ? NULL : "an integer";
    case MEMBER_REAL:
        return json_is_number(value) ? NULL : "a number";
    }
    return NULL;
}

static const char *copy_text(const json_t *value, struct arena *arena)
{
    return arena_strndup(arena, json_string_value(value), json_string_length(value));
}

static void copy_texts(const json_t *array, struct arena *arena, struct text_list *list)
{
    list->count = json_array_size(array);
    list->items = arena_alloc(arena, list->count + 1, sizeof *list->items);
    for (size_t i = 0; i < list->count; i++)
        list->items[i] = copy_text(json_array_get(array, i), arena);
}

static void take_member(enum json_member_type type, const json_t *value, struct arena *arena,
                        void *field)
{
    switch (type) {
    case MEMBER_TEXT:
        *(const char **)field = copy_text(value, arena);
        break;
    case MEMBER_TEXTS:
        copy_texts(value, arena, field);
        break;
    case MEMBER_BOOL:
        *(bool *)field = json_is_true(value);
        break;
    case MEMBER_INT:
        *(int *)field = (int)json_integer_value(value);
        break;
    case MEMBER_INT64:
        *(int64_t *)field = json_integer_value(value);
        break;
    case MEMBER_REAL:
        *(double *)field = json_number_value(value);
        break;
    }
}

bool json_struct_from_json(const struct json_member *members, const json_t *object,
                           const char *name, struct arena *arena, void *target, struct error *error)
{
    struct place place = {.file = name};
    if (!json_is_object(object))
        return error_at(error, place, "expected an object with \"%s\"", members->name);
    for (; members->name; members++) {
        const json_t *value = json_object_get(object, members->name);
        if (!value || json_is_null(value)) {
            if (members->presence == MEMBER_REQUIRED)
                return error_at(error, place, "\"%s\" is missing", members->name);
            continue;
        }
        const char *wanted = mismatch(members->type, value);
        if (wanted)
            return error_at(error, place, "\"%s\" must be %s", members->name, wanted);
        take_member(members->type, value, arena, (char *)target + members->offset);
    }
    return true;
}

void *json_struct_from_array(const struct json_member *members, const json_t *array, size_t size,
                             const char *name, struct arena *arena, size_t *count,
                             struct error *error)
{
    if (array && !json_is_array(array)) {
        error_format_at(error, (struct place){.file = name},
                        "expected an array of objects with \"%s\"", members->name);
        return NULL;
    }
    *count = json_array_size(array);
    char *items = arena_alloc(arena, *count, size);
    for (size_t i = 0; i < *count; i++)
        if (!json_struct_from_json(members, json_array_get(array, i), name, arena, items + i * size,
                                   error))
            return NULL;
    return items;
}
