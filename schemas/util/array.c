#include "schemas/util/array.h"

#include "schemas/util/alloc.h"

#include <stdlib.h>
#include <string.h>

bool array_reserve(void *address_of_items, size_t *capacity, size_t needed, size_t item_size)
{
    if (needed <= *capacity)
        return true;
    size_t grown = *capacity + *capacity / 2 + 8;
    if (grown < needed)
        grown = needed;
    /* memcpy() avoids aliasing the caller's typed pointer as a void *. */
    void *items = NULL;
    memcpy(&items, address_of_items, sizeof items);
    items = alloc_check(reallocarray(items, grown, item_size));
    if (!items)
        return false;
    memcpy(address_of_items, &items, sizeof items);
    *capacity = grown;
    return true;
}
