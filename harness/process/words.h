/* A list of texts in the making, such as an argv. */
#ifndef EVENARM_HARNESS_PROCESS_WORDS_H
#define EVENARM_HARNESS_PROCESS_WORDS_H

#include "schemas/util/arena.h"
#include "schemas/util/text.h"

/* Start from `{.arena = ...}`. As with a buffer, a failed allocation sticks. */
struct words {
    struct text_list list;
    size_t capacity;
    struct arena *arena;
    bool failed;
};

void words_add(struct words *words, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
