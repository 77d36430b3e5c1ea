#include "engine/input/values.h"

#include "engine/problem/parameters.h"
#include "engine/qasm/qasm.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/buffer.h"
#include "schemas/util/number.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SPACES " \t\n"

/* Also takes the minus sign U+2212, and NumPy's "np.float64(0.5)". */
static bool parse_copied_value(const char *text, double *value)
{
    static const char *const spellings[][2] = {
        {"\xE2\x88\x92", "-"}, {"np.float64", ""}, {"np.float32", ""}};
    char plain[256];
    size_t length = 0;
    while (*text && length + 1 < sizeof plain) {
        size_t i = 0;
        while (i < ARRAY_COUNT(spellings) &&
               strncmp(text, spellings[i][0], strlen(spellings[i][0])) != 0)
            i++;
        if (i == ARRAY_COUNT(spellings)) {
            plain[length++] = *text++;
            continue;
        }
        text += strlen(spellings[i][0]);
        if (*spellings[i][1])
            plain[length++] = *spellings[i][1];
    }
    plain[length] = '\0';
    return *text == '\0' && qasm_parse_number(plain, value);
}

bool value_parse(const char *text, double *value, struct error *error)
{
    return number_parse_real(text, value) || qasm_parse_number(text, value) ||
           parse_copied_value(text, value) ||
           error_set(error, STATUS_BAD_INPUT, "\"%.60s\" is not a finite number", text);
}

enum {
    LOOSE_NAME_SIZE = 255,
};

/* Writes the name in lower case, with "_x_0_" for "x[0]". False for a name that is too long. */
static bool loosen(const char *name, char *key)
{
    int length = snprintf(key, LOOSE_NAME_SIZE, "%s%s", strchr(name, '[') ? "_" : "", name);
    for (char *at = key; *at; at++) {
        if (*at == '[' || *at == ']')
            *at = '_';
        else if (*at >= 'A' && *at <= 'Z')
            *at = (char)(*at - 'A' + 'a');
    }
    return length < LOOSE_NAME_SIZE;
}

bool input_index_init(struct input_index *index, const struct problem *problem, struct error *error)
{
    size_t count = problem_input_count(problem);
    *index = (struct input_index){.loose_inputs = xcalloc(count + 1, sizeof *index->loose_inputs)};
    if (!index->loose_inputs)
        return error_no_memory(error);
    for (size_t i = 0; i < count; i++) {
        struct input_label spare;
        const char *name = problem_input_name(problem, i, &spare);
        if (string_map_add(&index->names, name) == STRING_MAP_NONE)
            return error_no_memory(error);
        char key[LOOSE_NAME_SIZE];
        if (!loosen(name, key))
            continue;
        size_t known = index->loose_names.count;
        size_t loose = string_map_add(&index->loose_names, key);
        if (loose == STRING_MAP_NONE)
            return error_no_memory(error);
        index->loose_inputs[loose] = loose < known ? STRING_MAP_NONE : i;
    }
    return true;
}

void input_index_release(struct input_index *index)
{
    string_map_release(&index->names);
    string_map_release(&index->loose_names);
    free(index->loose_inputs);
}

bool input_index_find(const struct input_index *index, const char *name, size_t *input)
{
    char key[LOOSE_NAME_SIZE];
    *input = string_map_find(&index->names, name);
    if (*input == STRING_MAP_NONE && loosen(name, key)) {
        size_t loose = string_map_find(&index->loose_names, key);
        *input = loose == STRING_MAP_NONE ? loose : index->loose_inputs[loose];
    }
    return *input != STRING_MAP_NONE;
}

bool input_refuse_name(const struct problem *problem, const char *name, struct error *error)
{
    const size_t most_shown = 8;
    size_t count = problem_input_count(problem);
    SCOPED(buffer_release) struct buffer names = {0};
    for (size_t i = 0; i < count && i < most_shown; i++) {
        struct input_label spare;
        buffer_printf(&names, "%s%s", i ? ", " : "", problem_input_name(problem, i, &spare));
    }
    return error_set(error, STATUS_BAD_INPUT,
                     "no parameter is named \"%.60s\"; the problem has %s%s", name,
                     count ? buffer_text(&names) : "none", count > most_shown ? ", ..." : "");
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
    SCOPED(input_index_release) struct input_index index = {0};
    if (!input_index_init(&index, problem, error))
        return false;
    while (list) {
        char *value = strsep(&list, ",");
        char *name = strsep(&value, "=");
        name += strspn(name, " \t");
        name[strcspn(name, " \t")] = '\0';
        size_t input = 0;
        if (!value)
            return error_set(error, STATUS_BAD_INPUT, "expected NAME=VALUE, not \"%.60s\"", name);
        if (!input_index_find(&index, name, &input))
            return input_refuse_name(problem, name, error);
        if (!value_parse(value, &problem->parameters[input], error))
            return false;
    }
    return true;
}

/* Takes `opener` and `closer` off the ends of `*text`, if both are there. */
static bool unwrap(char **text, const char *opener, const char *closer)
{
    char *start = *text + strspn(*text, SPACES);
    size_t length = strlen(start);
    while (length > 0 && strchr(SPACES, start[length - 1]))
        length--;
    if (length < strlen(opener) + strlen(closer) || strncmp(start, opener, strlen(opener)) != 0 ||
        strncmp(start + length - strlen(closer), closer, strlen(closer)) != 0)
        return false;
    start[length - strlen(closer)] = '\0';
    *text = start + strlen(opener);
    return true;
}

/* Whether the first comma is inside the first bracket, as in "(0.1, 0.2)" but not "(1)/2, (3)". */
static bool is_tuple(const char *text)
{
    int depth = 0;
    for (; *text && *text != ','; text++)
        depth += (*text == '(') - (*text == ')');
    return *text == ',' && depth > 0;
}

/* Turns Python's list, tuple, array or dictionary into a plain list, in place. */
static char *plain_list(char *list, size_t input_count)
{
    if (unwrap(&list, "{", "}")) {
        for (char *at = list; (at = strpbrk(at, "'\":\n")); at++)
            *at = *at == ':' ? '=' : ' ';
        return list;
    }
    if (!unwrap(&list, "array([", "])") && !unwrap(&list, "[", "]") &&
        !(is_tuple(list) && unwrap(&list, "(", ")")))
        return list;
    (void)unwrap(&list, "", ",");
    if (input_count < 2 || strchr(list, ','))
        return list;
    /* NumPy prints an array with blanks alone. */
    for (char *at = list + strspn(list, SPACES); *at;) {
        char *end = at + strcspn(at, SPACES);
        at = end + strspn(end, SPACES);
        if (*at)
            *end = ',';
    }
    return list;
}

bool values_assign(struct problem *problem, const char *text, const char *name, struct error *error)
{
    SCOPED_FREE char *copy = xstrdup(text);
    if (!copy)
        return error_no_memory(error);
    char *list = plain_list(copy, problem_input_count(problem));
    bool ok = strchr(list, '=') ? assign_by_name(problem, list, error)
                                : assign_in_order(problem, list, error);
    return ok || error_prefix(error, "%s", name);
}
