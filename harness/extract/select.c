#include "harness/extract/internal.h"

#include "schemas/util/alloc.h"
#include "schemas/util/buffer.h"
#include "schemas/util/number.h"
#include "schemas/util/text.h"

#include <string.h>

struct match_search {
    enum metric_take take;
    size_t matches;
    struct value kept;
};

static bool take_match(struct match_search *search, const struct match *match, struct error *error)
{
    bool is_first = search->matches++ == 0;
    if (!is_first && search->take == TAKE_ONLY)
        return error_set(error, STATUS_INCOMPLETE,
                         "line %d: the pattern matches a second time; choose with `take`: first, "
                         "last, min, max, sum or mean",
                         text_place("", match->text, (size_t)(match->number - match->text)).line);
    bool combines =
        search->take != TAKE_ONLY && search->take != TAKE_FIRST && search->take != TAKE_LAST;
    bool is_bare = match->number == match->start && match->number_end == match->end;
    struct value value;
    if (!printed_number_read(match, combines && is_bare, &value, error))
        return false;
    if (!is_first && (search->take == TAKE_SUM || search->take == TAKE_MEAN))
        return value_calculate('+', search->kept, value, &search->kept, error);
    if (is_first || search->take == TAKE_LAST ||
        value_compare(value, search->kept) == (search->take == TAKE_MIN ? -1 : 1))
        search->kept = value;
    return true;
}

static bool take_matches(struct match_search *search, struct matcher *matcher, struct error *error)
{
    do {
        struct match match;
        enum imported_answer answer = matcher_next(matcher, &match, error);
        if (answer != IMPORTED_FOUND)
            return answer == IMPORTED_ABSENT;
        if (!take_match(search, &match, error))
            return false;
    } while (search->take != TAKE_FIRST);
    return true;
}

enum imported_answer select_by_pattern(const char *pattern, enum metric_take take, const char *text,
                                       size_t length, struct metric *metric, struct error *error)
{
    struct matcher *matcher = matcher_create(pattern, text, length, error);
    struct match_search search = {.take = take};
    bool ok = matcher && take_matches(&search, matcher, error);
    matcher_destroy(matcher);
    if (!ok)
        return IMPORTED_BROKEN;
    if (search.matches == 0) {
        error_format(error, STATUS_INCOMPLETE, "nothing matches %s", pattern);
        return IMPORTED_ABSENT;
    }
    metric->real = value_to_double(search.kept) / (take == TAKE_MEAN ? (double)search.matches : 1);
    metric->is_integer = take != TAKE_MEAN && value_is_integer(search.kept);
    metric->integer = metric->is_integer ? search.kept.numerator : 0;
    return IMPORTED_FOUND;
}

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
    SCOPED(buffer_release) struct buffer step = {0};
    const json_t *value = document;
    for (const char *rest = pointer; value && *rest;) {
        int walked = (int)(rest - pointer);
        rest = read_step(rest + 1, &step);
        value = child_of(value, buffer_text(&step));
        if (!value)
            error_format(error, STATUS_BAD_INPUT, "nothing at %s: %s%.*s has no \"%s\"", pointer,
                         walked ? "" : "the top level", walked, pointer, buffer_text(&step));
    }
    return value;
}
