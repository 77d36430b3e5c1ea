#include "harness/extract/pointer.h"

#include "schemas/util/buffer.h"
#include "schemas/util/number.h"

#include <string.h>

/* Reads the step that follows a '/', and returns the rest. */
static const char *read_step(const char *text, struct buffer *step)
{
    buffer_clear(step);
    for (; *text && *text != '/'; text++) {
        bool is_escape = text[0] == '~' && (text[1] == '0' || text[1] == '1');
        if (is_escape)
            buffer_putc(step, *++text == '0' ? '~' : '/');
        else
            buffer_putc(step, *text);
    }
    return text;
}

static const json_t *child_of(const json_t *parent, const char *step)
{
    if (!json_is_array(parent))
        return json_object_get(parent, step);
    int64_t index = 0;
    bool is_index = step[strspn(step, "0123456789")] == '\0' && (step[0] != '0' || !step[1]) &&
                    number_parse_integer(step, &index);
    return is_index ? json_array_get(parent, (size_t)index) : NULL;
}

const json_t *select_by_pointer(const json_t *document, const char *pointer, struct error *error)
{
    if (*pointer && *pointer != '/') {
        error_format(error, STATUS_BAD_INPUT, "the pointer \"%s\" does not start with /", pointer);
        return NULL;
    }
    struct buffer step = {0};
    const json_t *value = document;
    for (const char *rest = pointer; value && *rest;) {
        int walked = (int)(rest - pointer);
        rest = read_step(rest + 1, &step);
        value = child_of(value, buffer_text(&step));
        if (!value)
            error_format(error, STATUS_BAD_INPUT, "nothing at %s: %s%.*s has no \"%s\"", pointer,
                         walked ? "" : "the top level", walked, pointer, buffer_text(&step));
    }
    buffer_release(&step);
    return value;
}
