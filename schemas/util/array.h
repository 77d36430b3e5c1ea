/* Growing arrays, held as a pointer and a size_t capacity that both start at zero. */
#ifndef EVENARM_SCHEMAS_UTIL_ARRAY_H
#define EVENARM_SCHEMAS_UTIL_ARRAY_H

#include <stdbool.h>
#include <stddef.h>

#define ARRAY_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Makes room for `needed` items; new items are not cleared. Returns false and leaves the array
 * unchanged if allocation fails (see alloc.h). Free the pointer with free(). */
#define ARRAY_RESERVE(items, capacity, needed) \
    array_reserve((void *)&(items), &(capacity), (needed), sizeof *(items))

/* Appends a value. Only for code of the programs, where an allocation cannot fail (alloc.h). */
#define ARRAY_PUSH(items, count, capacity, ...) \
    (ARRAY_RESERVE(items, capacity, (count) + 1), (items)[(count)++] = (__VA_ARGS__))

bool array_reserve(void *address_of_items, size_t *capacity, size_t needed, size_t item_size);

#endif
