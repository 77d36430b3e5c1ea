/* Checks real files against the JSON Schemas in schemas/json. */
#ifndef EVENARM_TESTS_SUPPORT_VALIDATE_H
#define EVENARM_TESTS_SUPPORT_VALIDATE_H

#include "tests/support/support.h"

/* `paths` are files and folders, as words for a shell. Standard output names the formats that were
 * seen. Skips the test if the validator is not installed. */
struct outcome validate_formats(const char *paths);

#endif
