#include "schemas/base/shipped.h"

#include "schemas/base/buffer.h"

#include <libgen.h>
#include <stdlib.h>

char *shipped_find(const char *name)
{
    char *program = realpath("/proc/self/exe", NULL);
    char *path = program ? string_format("%s/../share/evenarm/%s", dirname(program), name) : NULL;
    char *found = path ? realpath(path, NULL) : NULL;
    free(path);
    free(program);
    return found;
}
