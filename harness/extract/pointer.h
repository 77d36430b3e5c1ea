#ifndef EVENARM_HARNESS_EXTRACT_POINTER_H
#define EVENARM_HARNESS_EXTRACT_POINTER_H

#include "schemas/util/error.h"

#include <jansson.h>

/* The value at a JSON pointer (RFC 6901), borrowed from `document`. If there is none, returns NULL
 * and names the failing step in `error`. */
const json_t *select_by_pointer(const json_t *document, const char *pointer, struct error *error);

#endif
