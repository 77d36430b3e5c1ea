#include "schemas/util/alloc.h"

#include "schemas/util/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *exiting_program;

void alloc_exit_on_failure(const char *program)
{
    exiting_program = program;
}

void *alloc_check(void *memory)
{
    if (memory || !exiting_program)
        return memory;
    fprintf(stderr, "%s: out of memory\n", exiting_program);
    exit(STATUS_INCOMPLETE);
}

void *xmalloc(size_t size)
{
    return alloc_check(malloc(size ? size : 1));
}

void *xcalloc(size_t count, size_t item_size)
{
    return count && item_size ? alloc_check(calloc(count, item_size)) : xmalloc(0);
}

char *xstrdup(const char *text)
{
    return alloc_check(strdup(text));
}

char *xstrndup(const char *text, size_t length)
{
    return alloc_check(strndup(text, length));
}
