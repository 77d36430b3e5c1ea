/* JSON pointers (RFC 6901). */
#ifndef EVENARM_HARNESS_EXTRACT_POINTER_H
#define EVENARM_HARNESS_EXTRACT_POINTER_H

#include "schemas/util/error.h"

#include <jansson.h>

/* The value, borrowed from `document`. NULL, with the step that led nowhere in `error`. */
const json_t *pointer_find(const json_t *document, const char *pointer, struct error *error);

#endif
