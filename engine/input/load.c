#include "engine/input/load.h"

#include "engine/qasm/qasm.h"
#include "schemas/util/text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Takes over `text`, which is NULL if it could not be had. */
static struct problem *parse_text(char *text, const char *name, enum qasm_includes includes,
                                  struct error *error)
{
    if (!text)
        return NULL;
    char first = text[strspn(text, " \t\n")];
    const char *extension = strrchr(name, '.');
    struct problem *problem = NULL;
    if (first == '\0')
        error_format_at(error, (struct place){.file = name}, "is empty");
    else if (first == '{' || first == '[' || (extension && strcasecmp(extension, ".json") == 0))
        problem = problem_json_parse(text, name, error);
    else
        problem = qasm_parse(text, name, includes, error);
    free(text);
    return problem;
}

struct problem *problem_load(const char *path, struct error *error)
{
    return parse_text(text_read(path, PROBLEM_MAX_FILE_BYTES, NULL, error), path,
                      QASM_FILE_INCLUDES, error);
}

struct problem *problem_parse(const void *bytes, size_t size, const char *name, struct error *error)
{
    return parse_text(text_decode(bytes, size, name, NULL, error), name, QASM_STANDARD_INCLUDES,
                      error);
}
