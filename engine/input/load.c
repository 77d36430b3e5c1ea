#include "engine/input/load.h"

#include "engine/qasm/qasm.h"
#include "schemas/util/alloc.h"
#include "schemas/util/text.h"

#include <string.h>
#include <strings.h>

/* `text` is NULL if it could not be read. */
static struct problem *parse_text(const char *text, const char *name, enum qasm_includes includes,
                                  struct error *error)
{
    if (!text)
        return NULL;
    char first = text[strspn(text, " \t\n")];
    const char *extension = strrchr(name, '.');
    if (first == '\0') {
        error_format_at(error, (struct place){.file = name}, "is empty");
        return NULL;
    }
    if (first == '{' || first == '[' || (extension && strcasecmp(extension, ".json") == 0))
        return problem_json_parse(text, name, error);
    return qasm_parse(text, name, includes, error);
}

struct problem *problem_load(const char *path, struct error *error)
{
    SCOPED_FREE char *text = text_read(path, PROBLEM_MAX_FILE_BYTES, NULL, error);
    return parse_text(text, path, QASM_FILE_INCLUDES, error);
}

struct problem *problem_parse(const void *bytes, size_t size, const char *name, struct error *error)
{
    SCOPED_FREE char *text = text_decode(bytes, size, name, NULL, error);
    return parse_text(text, name, QASM_STANDARD_INCLUDES, error);
}
