#include "harness/measure/system_file.h"

#include "schemas/util/file.h"

#include <stdlib.h>
#include <string.h>

const char *system_file_value(const char *path, const char *label, struct arena *arena)
{
    struct error ignored;
    char *text = file_read(path, MEBIBYTE, NULL, &ignored);
    const char *line = text;
    while (line && strncmp(line, label, strlen(label)) != 0)
        line = strchr(line, '\n') ? strchr(line, '\n') + 1 : NULL;
    if (line)
        line += strlen(label) + (line[strlen(label)] == '"');
    const char *value = line && *line ? arena_strndup(arena, line, strcspn(line, "\"\n")) : NULL;
    free(text);
    return value;
}
