#include "harness/extract/internal.h"

#include "collator/data/value.h"
#include "schemas/util/alloc.h"
#include "schemas/util/buffer.h"
#include "schemas/util/number.h"
#include "schemas/util/text.h"

#include <ctype.h>
#include <regex.h>
#include <stdio.h>
#include <string.h>

#define NUMBER_SIZE 128

struct match_search {
    const char *text;
    size_t length;
    enum metric_take take;
    size_t matches;
    struct value kept;
};

/* Whether a match is only part of a number with an exponent, as "[0-9.]+" finds in "1.5e-3". */
static bool cuts_an_exponent(const char *text, regmatch_t span)
{
    const char *after = text + span.rm_eo;
    if (after[0] == 'e' || after[0] == 'E')
        return isdigit((unsigned char)after[after[1] == '-' || after[1] == '+' ? 2 : 1]);
    const char *before = text + span.rm_so;
    before -= before > text && (before[-1] == '-' || before[-1] == '+');
    return before < text + span.rm_so && before - text >= 2 && tolower(before[-1]) == 'e' &&
           isdigit((unsigned char)before[-2]);
}

static bool read_number(const struct match_search *search, regmatch_t span, struct value *value,
                        struct error *error)
{
    char number[NUMBER_SIZE];
    int length = span.rm_eo - span.rm_so;
    snprintf(number, sizeof number, "%.*s", length, search->text + span.rm_so);
    int64_t integer = 0;
    double real = 0;
    const char *fault = NULL;
    if (length >= NUMBER_SIZE || !number_parse_real(number, &real))
        fault = strchr(number, ',') ? "is not a number; a comma can mean two things, so run the "
                                      "program with LC_ALL=C in its `env`"
                                    : "is not a finite number";
    else if (cuts_an_exponent(search->text, span))
        fault = "is only part of a number with an exponent; match it with [-+0-9.eE]+";
    if (fault) {
        text_make_valid(number);
        return error_set(error, STATUS_INCOMPLETE, "line %d: \"%s\" %s",
                         text_place("", search->text, (size_t)span.rm_so).line, number, fault);
    }
    *value = number_parse_integer(number, &integer) ? value_integer(integer) : value_real(real);
    return true;
}

static bool take_match(struct match_search *search, regmatch_t span, struct error *error)
{
    bool is_first = search->matches++ == 0;
    if (!is_first && search->take == TAKE_ONLY)
        return error_set(error, STATUS_INCOMPLETE,
                         "line %d: the pattern matches a second time; choose with `take`: first, "
                         "last, min, max, sum or mean",
                         text_place("", search->text, (size_t)span.rm_so).line);
    struct value value;
    if (!read_number(search, span, &value, error))
        return false;
    if (!is_first && (search->take == TAKE_SUM || search->take == TAKE_MEAN))
        return value_calculate('+', search->kept, value, &search->kept, error);
    if (is_first || search->take == TAKE_LAST ||
        value_compare(value, search->kept) == (search->take == TAKE_MIN ? -1 : 1))
        search->kept = value;
    return true;
}

static bool take_matches(struct match_search *search, const regex_t *regex, struct error *error)
{
    for (size_t from = 0; from <= search->length;) {
        /* REG_STARTEND avoids a strlen() of the whole text in each call. */
        regmatch_t spans[2] = {{(regoff_t)from, (regoff_t)search->length}};
        int outcome = regexec(regex, search->text, 2, spans, REG_STARTEND);
        if (outcome != 0)
            return outcome == REG_NOMATCH || alloc_check(NULL); /* it fails only for memory */
        regmatch_t span = spans[regex->re_nsub > 0];
        if (span.rm_eo > span.rm_so && !take_match(search, span, error))
            return false;
        if (search->take == TAKE_FIRST && search->matches > 0)
            break;
        from = (size_t)spans[0].rm_eo + (spans[0].rm_eo == spans[0].rm_so);
    }
    return true;
}

enum imported_answer select_by_pattern(const char *pattern, enum metric_take take, const char *text,
                                       size_t length, struct metric *metric, struct error *error)
{
    regex_t regex;
    if (regcomp(&regex, pattern, REG_EXTENDED | REG_NEWLINE) != 0) {
        error_format(error, STATUS_BAD_INPUT, "cannot compile the pattern %s", pattern);
        return IMPORTED_BROKEN;
    }
    struct match_search search = {.text = text, .length = length, .take = take};
    bool ok = take_matches(&search, &regex, error);
    regfree(&regex);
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
