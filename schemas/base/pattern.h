/* Users' regular expressions, in POSIX extended syntax. */
#ifndef EVENARM_SCHEMAS_BASE_PATTERN_H
#define EVENARM_SCHEMAS_BASE_PATTERN_H

#include "schemas/base/error.h"

/* Of a pattern with its counted repeats written out, as regcomp() does. */
enum {
    PATTERN_MAX_BYTES = 2000
};

/* Checks that `pattern` compiles, within the limit, and holds nothing that would silently mean
 * something else than it does in Perl or Python. */
bool pattern_check(const char *pattern, struct place place, struct error *error);

#endif
