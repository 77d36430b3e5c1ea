#include "harness/process/words.h"

#include "schemas/util/buffer.h"

void words_add(struct words *words, const char *format, ...)
{
    struct text_list *list = &words->list;
    if (list->count + 2 > words->capacity) {
        const char **items = arena_alloc(words->arena, 2 * list->count + 16, sizeof *items);
        for (size_t i = 0; i < list->count; i++)
            items[i] = list->items[i];
        list->items = items;
        words->capacity = 2 * list->count + 16;
    }
    struct buffer word = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&word, format, arguments);
    va_end(arguments);
    list->items[list->count++] = arena_strdup(words->arena, buffer_text(&word));
    buffer_release(&word);
}

void words_add_all(struct words *words, const char *const *more)
{
    for (; more && *more; more++)
        words_add(words, "%s", *more);
}
