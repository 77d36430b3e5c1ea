#include "schemas/util/json.h"

#include "schemas/util/alloc.h"
#include "schemas/util/file.h"
#include "schemas/util/number.h"
#include "schemas/util/text.h"

#include <math.h>
#include <string.h>

json_t *json_read_text(const char *text, size_t length, const char *name, struct error *error)
{
    json_error_t cause;
    json_t *value = json_loadb(text, length, JSON_REJECT_DUPLICATES, &cause);
    if (value)
        return value;
    if (json_error_code(&cause) == json_error_out_of_memory) {
        (void)error_no_memory(error);
        return NULL;
    }
    text_make_valid(cause.text);
    error_format_at(error, (struct place){name, cause.line, cause.column}, "not valid JSON: %s",
                    cause.text);
    return NULL;
}

json_t *json_read_file(const char *path, size_t limit, struct error *error)
{
    size_t length = 0;
    SCOPED_FREE char *text = text_read(path, limit, &length, error);
    return text ? json_read_text(text, length, path, error) : NULL;
}

/* The indented text of a document. A line end takes the place of its final NUL. */
static char *dump_with_line_end(const json_t *document, size_t *length)
{
    char *text = alloc_check(json_dumps(document, JSON_INDENT(1)));
    *length = strlen(text) + 1;
    text[*length - 1] = '\n';
    return text;
}

bool json_write_file(const char *path, json_t *document, unsigned flags, struct error *error)
{
    size_t length = 0;
    SCOPED_FREE char *text = dump_with_line_end(document, &length);
    json_decref(document);
    return file_write(path, text, length, flags, error);
}

bool json_write_output(const char *path, const json_t *document, struct error *error)
{
    size_t length = 0;
    SCOPED_FREE char *text = dump_with_line_end(document, &length);
    return file_write_output(path, text, length, error);
}

bool schema_check(const char *found, const char *expected, struct place place, struct error *error)
{
    if (!found)
        return error_at(error, place, "no \"schema\"; expected \"%s\"", expected);
    if (strcmp(found, expected) == 0)
        return true;
    size_t stem = strcspn(expected, "/") + 1;
    int64_t version = 0;
    int64_t ours = 0;
    if (strncmp(found, expected, stem) == 0 && number_parse_integer(found + stem, &version) &&
        number_parse_integer(expected + stem, &ours) && version > ours)
        return error_at(error, place, "\"%s\" is newer than \"%s\"; upgrade evenarm to read it",
                        found, expected);
    return error_at(error, place, "the schema is \"%s\"; expected \"%s\"", found, expected);
}

bool json_check_schema(const json_t *document, const char *expected, const char *name,
                       struct error *error)
{
    return schema_check(json_string_value(json_object_get(document, "schema")), expected,
                        (struct place){.file = name}, error);
}

json_t *json_real_or_null(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *json_text_or_null(const char *text)
{
    if (!text)
        return json_null();
    SCOPED_FREE char *valid = xstrdup(text);
    if (!valid)
        return NULL;
    text_make_valid(valid);
    return json_string(valid);
}
