#include "engine/input/problem_json.h"
#include "schemas/base/text.h"

#include <stdlib.h>

struct problem *problem_load(const char *path, struct error *error)
{
    char *text = text_read(path, PROBLEM_MAX_FILE_BYTES, NULL, error);
    struct problem *problem = text ? problem_json_parse(text, path, error) : NULL;
    free(text);
    return problem;
}
