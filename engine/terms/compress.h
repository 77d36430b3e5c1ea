/* Filtering a list without a branch for each item.
 *
 * The usual way, `out[count] = item; count += wanted`, makes the address of every store depend on
 * the test before it. Where speculative store bypass is off, as on many virtual machines, no later
 * load may then start until that test is done, and a loop runs four times slower. So loops go
 * through a list in groups of 64, collect their tests in one word, and then copy the marked items.
 */
#ifndef EVENARM_ENGINE_TERMS_COMPRESS_H
#define EVENARM_ENGINE_TERMS_COMPRESS_H

#include "engine/terms/algebra.h"

enum {
    GROUP = 64
};

ALWAYS_INLINE size_t group_length(size_t first, size_t count)
{
    return count - first < GROUP ? count - first : GROUP;
}

/* A word with a bit set for each item of a group of this length. */
ALWAYS_INLINE uint64_t group_marks(size_t length)
{
    return length < GROUP ? (UINT64_C(1) << length) - 1 : UINT64_MAX;
}

/* Both return the end of what they wrote. `out` may lie at or before `items`. */
ALWAYS_INLINE uint32_t *copy_marked(uint64_t marks, const uint32_t *items, uint32_t *out)
{
    for (; marks; marks &= marks - 1)
        *out++ = items[lowest_one(marks)];
    return out;
}

ALWAYS_INLINE uint32_t *number_marked(uint64_t marks, size_t first, uint32_t *out)
{
    for (; marks; marks &= marks - 1)
        *out++ = (uint32_t)first + lowest_one(marks);
    return out;
}

#endif
