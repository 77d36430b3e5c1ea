/* A growing list of strings, such as an argv. The list and its strings live in the arena. */
#ifndef EVENARM_HARNESS_PROCESS_WORDS_H
#define EVENARM_HARNESS_PROCESS_WORDS_H

#include "schemas/util/arena.h"
#include "schemas/util/text.h"

/* Start from `{.arena = ...}`. `list` may start as an existing list; the first append copies it. */
struct words {
    struct text_list list;
    size_t capacity;
    struct arena *arena;
};

void words_add(struct words *words, const char *format, ...) PRINTF_LIKE(2, 3);

/* Appends each word of `more`, which ends in NULL or is NULL. WORDS("a", "b") makes such a list. */
void words_add_all(struct words *words, const char *const *more);
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

#endif
