/* A growing string. Start from `{0}`. Where a failed allocation does not end the program (alloc.h),
 * it sets `failed` for good, so a run of appends needs one check at its end. */
#ifndef EVENARM_SCHEMAS_UTIL_BUFFER_H
#define EVENARM_SCHEMAS_UTIL_BUFFER_H

#include "schemas/util/error.h"

#include <stdarg.h>
#include <stddef.h>

struct buffer {
    char *data; /* NUL-terminated, or NULL before the first append */
    size_t length;
    size_t capacity;
    bool failed;
};

void buffer_add(struct buffer *buffer, const void *bytes, size_t length);
void buffer_puts(struct buffer *buffer, const char *text);
void buffer_putc(struct buffer *buffer, char character);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

/* Appends `word` so that a POSIX shell reads it back as one word, quoted only if it has to be. */
void buffer_put_shell_word(struct buffer *buffer, const char *word);

/* The text so far; never NULL. */
const char *buffer_text(const struct buffer *buffer);

/* Empties the text and keeps its memory. */
void buffer_clear(struct buffer *buffer);

/* Hands the text to the caller, who frees it. NULL if any append failed. Leaves `{0}` behind. */
char *buffer_take(struct buffer *buffer);

void buffer_release(struct buffer *buffer);

/* A new string that the caller frees, or NULL when memory is short. */
char *string_format(const char *format, ...) PRINTF_LIKE(1, 2);

#endif
