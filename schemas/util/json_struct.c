#include "schemas/util/json_struct.h"

#include "schemas/util/json.h"
#include "schemas/util/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static json_t *texts_to_json(const struct text_list *list)
{
    json_t *array = json_array();
    for (size_t i = 0; array && i < list->count; i++) {
        if (json_array_append_new(array, json_text_or_null(list->items[i])) != 0) {
            json_decref(array);
            return NULL;
        }
    }
    return array;
}

static bool put_member(json_t *object, const struct json_member *member, const void *field)
{
    bool always = member->presence != MEMBER_OPTIONAL;
    json_t *value = NULL;
    switch (member->type) {
    case MEMBER_TEXT:
        if (!*(const char *const *)field)
            return true;
        value = json_text_or_null(*(const char *const *)field);
        break;
    case MEMBER_TEXTS:
        if (!always && ((const struct text_list *)field)->count == 0)
            return true;
        value = texts_to_json(field);
        break;
    case MEMBER_BOOL:
        if (!always && !*(const bool *)field)
            return true;
        value = json_boolean(*(const bool *)field);
        break;
    case MEMBER_INT:
        if (!always && *(const int *)field == 0)
            return true;
        value = json_integer(*(const int *)field);
        break;
    case MEMBER_INT64:
        if (!always && *(const int64_t *)field == 0)
            return true;
        value = json_integer(*(const int64_t *)field);
        break;
    case MEMBER_REAL:
        if (!always && *(const double *)field == 0)
            return true;
        value = json_real_or_null(*(const double *)field);
        break;
    }
    return json_object_set_new_nocheck(object, member->name, value) == 0;
}

json_t *json_struct_to_json(const char *schema, const struct json_member *members,
                            const void *source)
{
    json_t *object = schema ? json_pack("{ss}", "schema", schema) : json_object();
    for (; object && members->name; members++) {
        if (!put_member(object, members, (const char *)source + members->offset)) {
            json_decref(object);
            return NULL;
        }
    }
    return object;
}

json_t *json_struct_to_array(const struct json_member *members, const void *items, size_t count,
                             size_t size)
{
    json_t *array = json_array();
    for (size_t i = 0; array && i < count; i++) {
        json_t *item = json_struct_to_json(NULL, members, (const char *)items + i * size);
        if (json_array_append_new(array, item) != 0) {
            json_decref(array);
            return NULL;
        }
    }
    return array;
}

/* What the value should have been, or NULL if it is that. */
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

static bool copy_text(const json_t *value, struct arena *arena, const char **text)
{
    *text = arena_strndup(arena, json_string_value(value), json_string_length(value));
    return *text != NULL;
}

static bool copy_texts(const json_t *array, struct arena *arena, struct text_list *list)
{
    list->count = json_array_size(array);
    list->items = arena_alloc(arena, list->count + 1, sizeof *list->items);
    for (size_t i = 0; list->items && i < list->count; i++)
        if (!copy_text(json_array_get(array, i), arena, &list->items[i]))
            return false;
    return list->items != NULL;
}

static bool take_member(enum json_member_type type, const json_t *value, struct arena *arena,
                        void *field)
{
    switch (type) {
    case MEMBER_TEXT:
        return copy_text(value, arena, field);
    case MEMBER_TEXTS:
        return copy_texts(value, arena, field);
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
    return true;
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
        if (!take_member(members->type, value, arena, (char *)target + members->offset))
            return error_no_memory(error);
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
    if (!items)
        (void)error_no_memory(error);
    for (size_t i = 0; items && i < *count; i++)
        if (!json_struct_from_json(members, json_array_get(array, i), name, arena, items + i * size,
                                   error))
            return NULL;
    return items;
}
