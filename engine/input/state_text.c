#include "engine/input/state_text.h"

#include "schemas/util/array.h"

#include <stdlib.h>
#include <string.h>

#define SEPARATORS ", \t\n[]"
#define DIGITS "0123456789"

struct site_range {
    long first;
    long last;
    long stride;
};

static bool read_word(const char *item, size_t length, long sites, struct site_range *range)
{
    const struct {
        const char *word;
        struct site_range range;
    } words[] = {{"none", {0, -1, 1}},
                 {"all", {0, sites - 1, 1}},
                 {"even", {0, sites - 1, 2}},
                 {"odd", {1, sites - 1, 2}}};
    for (size_t i = 0; i < ARRAY_COUNT(words); i++) {
        if (strlen(words[i].word) == length && strncmp(item, words[i].word, length) == 0) {
            *range = words[i].range;
            return true;
        }
    }
    return false;
}

static bool read_item(const char *item, size_t length, long sites, struct site_range *range,
                      struct error *error)
{
    if (read_word(item, length, sites, range))
        return true;
    int shown = length < 40 ? (int)length : 40;
    size_t digits = strspn(item, DIGITS);
    size_t more = item[digits] == '-' ? strspn(item + digits + 1, DIGITS) : 0;
    if (digits == 0 || digits + (more ? more + 1 : 0) != length)
        return error_set(error, STATUS_BAD_INPUT,
                         "\"%.*s\" is not a site; list the sites that start as 1, such as "
                         "0,2,8-11, or write even, odd, all or none",
                         shown, item);
    *range = (struct site_range){strtol(item, NULL, 10),
                                 strtol(more ? item + digits + 1 : item, NULL, 10), 1};
    if (length > 1 && strspn(item, "01") == length && (item[0] == '0' || range->last >= sites))
        return error_set(error, STATUS_BAD_INPUT,
                         "\"%.*s\" looks like bits, and programs disagree on which end is site 0; "
                         "list the sites that start as 1, such as 0,2",
                         shown, item);
    if (range->first > range->last)
        return error_set(error, STATUS_BAD_INPUT, "the range \"%.*s\" must ascend", shown, item);
    return range->last < sites ||
           error_set(error, STATUS_BAD_INPUT, "\"%.*s\" is out of range: the sites are 0 to %ld",
                     shown, item, sites - 1);
}

bool state_text_assign(struct problem *problem, const char *text, struct error *error)
{
    memset(problem->occupied, 0, problem->sites * sizeof *problem->occupied);
    if (*text == '\0')
        return error_set(error, STATUS_BAD_INPUT, "is empty; for all sites 0, write none");
    for (text += strspn(text, SEPARATORS); *text; text += strspn(text, SEPARATORS)) {
        size_t length = strcspn(text, SEPARATORS);
        struct site_range range;
        if (!read_item(text, length, problem->sites, &range, error))
            return false;
        for (long site = range.first; site <= range.last; site += range.stride) {
            if (problem->occupied[site])
                return error_set(error, STATUS_BAD_INPUT,
                                 "site %ld comes twice; list the sites that are 1, not the bits",
                                 site);
            if (!problem_check_no_reset(problem, "start from this state", error))
                return false;
            problem->occupied[site] = true;
        }
        text += length;
    }
    return true;
}
