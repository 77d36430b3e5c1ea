/* JSON files, through jansson. */
#ifndef EVENARM_SCHEMAS_UTIL_JSON_H
#define EVENARM_SCHEMAS_UTIL_JSON_H

#include "schemas/util/error.h"

#include <jansson.h>

/* Reads a file through text_read(). Repeated keys and broken syntax are bad input, reported with
 * line and column. Release the value with json_decref(). */
json_t *json_read_file(const char *path, size_t limit, struct error *error);

/* json_read_file() for decoded text in memory. `name` is the file name for messages. */
json_t *json_read_text(const char *text, size_t length, const char *name, struct error *error);

/* The two writers are for the programs alone: they do not survive a failed allocation. */

/* Writes an indented document through file_write(), and releases it. */
bool json_write_file(const char *path, json_t *document, unsigned flags, struct error *error);

/* Writes an indented document through file_write_output(), so "-" is standard output. */
bool json_write_output(const char *path, const json_t *document, struct error *error);

/* Checks that the "schema" member of `document` is `expected`, such as "evenarm.problem/1". A later
 * version of the same format gets a message that says to upgrade. */
bool json_check_schema(const json_t *document, const char *expected, const char *name,
                       struct error *error);

/* json_check_schema() for the text of the "schema" member, which may be NULL. */
bool schema_check(const char *found, const char *expected, struct place place, struct error *error);

/* JSON has no NaN or infinity; these become null. */
json_t *json_real_or_null(double value);

/* A string from any bytes, with '?' for those that are not UTF-8; null for NULL. */
json_t *json_text_or_null(const char *text);

#endif
