/* Checks of users' regular expressions, which are in POSIX extended syntax. */
#include "schemas/campaign/pattern.h"

#include "schemas/campaign/internal.h"

#include <ctype.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_GROUP_DEPTH = 16
};

const char *pattern_atom_end(const char *text)
{
    if (*text != '[')
        return text + (*text == '\\' && text[1]);
    const char *next = text + 1 + (text[1] == '^');
    next += *next == ']';
    for (; *next && *next != ']'; next++) {
        bool opens_class = next[0] == '[' && next[1] && strchr(":.=", next[1]);
        const char *class_end = opens_class ? strstr(next + 2, (char[]){next[1], ']', 0}) : NULL;
        if (class_end)
            next = class_end + 1;
    }
    return *next ? next : next - 1;
}

/* How many copies of its operand the repeat at `*text` makes. Moves to its last character. */
static size_t copies(const char **text)
{
    if (**text != '{')
        return **text == '+' ? 2 : 1;
    char *end = NULL;
    unsigned long most = strtoul(*text + 1, &end, 10);
    if (*end == ',') {
        unsigned long upper = strtoul(end + 1, &end, 10);
        most = upper > most ? upper : most;
    }
    *text = *end == '}' ? end : end - 1;
    return most < PATTERN_MAX_BYTES ? most + 1 : PATTERN_MAX_BYTES + 1;
}

/* Returns why the pattern is refused, or NULL. Syntax errors are left to regcomp(). */
static const char *find_fault(const char *pattern)
{
    size_t group_starts[MAX_GROUP_DEPTH];
    size_t depth = 0;
    size_t size = 0;
    size_t operand = 0;
    bool repeated = false;
    if (strstr(pattern, "\\d"))
        return "POSIX has no \\d; write [0-9]";
    for (const char *next = pattern; *next; next++) {
        bool repeats = strchr("*+?{", *next) != NULL;
        if (repeats && repeated)
            return "POSIX has no lazy or stacked repeats such as *?";
        if (*next == '\\' && isdigit((unsigned char)next[1]))
            return "back-references are not supported";
        if (*next == '(' && depth == MAX_GROUP_DEPTH)
            return "its groups are nested too deeply";
        repeated = repeats;
        if (repeats) {
            size += operand * (copies(&next) - 1) + 1;
        } else if (*next == '(') {
            group_starts[depth++] = size++;
        } else if (*next == ')' && depth > 0) {
            operand = ++size - group_starts[--depth];
        } else {
            next = pattern_atom_end(next);
            operand = 1;
            size++;
        }
        if (size > PATTERN_MAX_BYTES)
            return "with its repeats written out, it is longer than the limit of 2000 characters";
    }
    return NULL;
}

bool pattern_check(const char *pattern, struct place place, struct error *error)
{
    const char *fault = find_fault(pattern);
    return !fault || error_at(error, place, "this pattern cannot be used: %s", fault);
}

bool pattern_check_syntax(const char *pattern, struct place place, struct error *error)
{
    regex_t compiled;
    int code = regcomp(&compiled, pattern, REG_EXTENDED | REG_NEWLINE);
    if (code == 0) {
        regfree(&compiled);
        return true;
    }
    char cause[128];
    regerror(code, &compiled, cause, sizeof cause);
    return error_at(error, place, "not a POSIX extended regular expression: %s", cause);
}
