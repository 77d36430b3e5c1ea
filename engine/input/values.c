#include "engine/input/values.h"

#include "engine/problem/parameters.h"
#include "engine/qasm/qasm.h"
#include "schemas/util/buffer.h"
#include "schemas/util/number.h"

#include <stdlib.h>
#include <string.h>

bool value_parse(const char *text, double *value, struct error *error)
{
    return number_parse_real(text, value) || qasm_parse_number(text, value) ||
           error_set(error, STATUS_BAD_INPUT, "\"%.60s\" is not a finite number", text);
}

enum {
    LOOSE_NAME_SIZE = 256,
};

/* The key under which a name is found in any case, and with "x[0]" for "_x_0_". It starts with a
 * blank, as no name does. False for a name that is too long. */
static bool loosen(const char *name, char *key)
{
    int length = snprintf(key, LOOSE_NAME_SIZE, " %s%s", strchr(name, '[') ? "_" : "", name);
    for (char *at = key; *at; at++) {
        if (*at == '[' || *at == ']')
            *at = '_';
        else if (*at >= 'A' && *at <= 'Z')
            *at = (char)(*at - 'A' + 'a');
    }
    return length < LOOSE_NAME_SIZE;
}

static bool index_add(json_t *index, const char *name, json_int_t input)
{
    char key[LOOSE_NAME_SIZE];
    if (json_object_set_new_nocheck(index, name, json_integer(input)) != 0)
        return false;
    return !loosen(name, key) ||
           json_object_set_new_nocheck(
               index, key, json_object_get(index, key) ? json_null() : json_integer(input)) == 0;
}

json_t *input_index_create(const struct problem *problem, struct error *error)
{
    json_t *index = json_object();
    bool ok = index != NULL;
    for (size_t i = 0; ok && i < problem_input_count(problem); i++) {
        struct input_label spare;
        ok = index_add(index, problem_input_name(problem, i, &spare), (json_int_t)i);
    }
    if (ok)
        return index;
    json_decref(index);
    (void)error_no_memory(error);
    return NULL;
}

bool input_index_find(const json_t *index, const char *name, size_t *input)
{
    const json_t *found = json_object_get(index, name);
    char key[LOOSE_NAME_SIZE];
    if (!found && loosen(name, key))
        found = json_object_get(index, key);
    *input = (size_t)json_integer_value(found);
    return json_is_integer(found);
}

bool input_refuse_name(const struct problem *problem, const char *name, struct error *error)
{
    const size_t most_shown = 8;
    size_t count = problem_input_count(problem);
    struct buffer names = {0};
    for (size_t i = 0; i < count && i < most_shown; i++) {
        struct input_label spare;
        buffer_printf(&names, "%s%s", i ? ", " : "", problem_input_name(problem, i, &spare));
    }
    error_format(error, STATUS_BAD_INPUT, "no parameter is named \"%.60s\"; the problem has %s%s",
                 name, count ? buffer_text(&names) : "none", count > most_shown ? ", ..." : "");
    buffer_release(&names);
    return false;
}

static bool assign_in_order(struct problem *problem, char *list, struct error *error)
{
    size_t given = 1;
    for (const char *character = list; *character; character++)
        given += *character == ',';
    if (given != problem_input_count(problem))
        return error_set(error, STATUS_BAD_INPUT, "%zu given, but the problem has %zu", given,
                         problem_input_count(problem));
    for (size_t i = 0; i < given; i++)
        if (!value_parse(strsep(&list, ","), &problem->parameters[i], error))
            return false;
    return true;
}

static bool assign_by_name(struct problem *problem, char *list, struct error *error)
{
    json_t *index = input_index_create(problem, error);
    bool ok = index != NULL;
    while (ok && list) {
        char *value = strsep(&list, ",");
        char *name = strsep(&value, "=");
        name += strspn(name, " \t");
        name[strcspn(name, " \t")] = '\0';
        size_t input = 0;
        if (!value)
            ok = error_set(error, STATUS_BAD_INPUT, "expected NAME=VALUE, not \"%.60s\"", name);
        else if (!input_index_find(index, name, &input))
            ok = input_refuse_name(problem, name, error);
        else
            ok = value_parse(value, &problem->parameters[input], error);
    }
    json_decref(index);
    return ok;
}

bool values_assign(struct problem *problem, const char *text, const char *name, struct error *error)
{
    char *list = strdup(text);
    if (!list)
        return error_no_memory(error);
    bool ok = strchr(list, '=') ? assign_by_name(problem, list, error)
                                : assign_in_order(problem, list, error);
    free(list);
    return ok || error_prefix(error, "%s", name);
}
