#ifndef EVENARM_TESTS_ENGINE_ORACLE_MEMORY_H
#define EVENARM_TESTS_ENGINE_ORACLE_MEMORY_H

#include <stdlib.h>

/* calloc() for oracles, which have no caller to report to. */
static inline void *oracle_alloc(size_t count, size_t size)
{
    void *memory = calloc(count + 1, size);
    if (!memory)
        abort();
    return memory;
}

#endif
