/* Users' regular expressions, in POSIX extended syntax. */
#ifndef EVENARM_SCHEMAS_UTIL_PATTERN_H
#define EVENARM_SCHEMAS_UTIL_PATTERN_H

#include "schemas/util/error.h"

/* Of a pattern with its counted repeats written out, as regcomp() does. */
enum {
    PATTERN_MAX_BYTES = 2000
};

/* Checks, in linear time, that `pattern` is within the limit and holds nothing that would silently
 * mean something else than it does in Perl or Python. */
bool pattern_check(const char *pattern, struct place place, struct error *error);

/* Checks that regcomp() takes it. That can be made to take very long, so it is not for files that
 * are only being looked at. */
bool pattern_check_syntax(const char *pattern, struct place place, struct error *error);

#endif
