/* Limits that must hold before libfyaml sees a text. It keeps every token of a bracketed value in
 * memory before it reports the first, and takes quadratic time over directives and blank lines. */
#ifndef EVENARM_SCHEMAS_YAML_BULK_H
#define EVENARM_SCHEMAS_YAML_BULK_H

#include "schemas/util/error.h"

bool bulk_check(const char *text, const char *name, struct error *error);

#endif
