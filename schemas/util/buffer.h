/* A growing string. Start from `{0}`. In the library and the meter (see alloc.h), a failed
 * allocation sets `failed` until buffer_release(), so a series of appends needs one check at its
 * end. */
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

/* Returns the text, which the caller frees, and resets the buffer. NULL if an append failed. */
char *buffer_take(struct buffer *buffer);

void buffer_release(struct buffer *buffer);

/* sprintf() into a new string that the caller frees. NULL if allocation fails (see alloc.h). */
char *string_format(const char *format, ...) PRINTF_LIKE(1, 2);

#endif
