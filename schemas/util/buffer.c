#include "schemas/util/buffer.h"

#include "schemas/util/array.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool make_room(struct buffer *buffer, size_t extra)
{
    if (!buffer->failed &&
        !ARRAY_RESERVE(buffer->data, buffer->capacity, buffer->length + extra + 1))
        buffer->failed = true;
    return !buffer->failed;
}

void buffer_add(struct buffer *buffer, const void *bytes, size_t length)
{
    if (!make_room(buffer, length))
        return;
    if (length > 0)
        memcpy(buffer->data + buffer->length, bytes, length);
    buffer->length += length;
    buffer->data[buffer->length] = '\0';
}

void buffer_puts(struct buffer *buffer, const char *text)
{
    buffer_add(buffer, text, strlen(text));
}

void buffer_putc(struct buffer *buffer, char character)
{
    buffer_add(buffer, &character, 1);
}

void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, arguments);
    if (length < 0)
        buffer->failed = true;
    else if (make_room(buffer, (size_t)length))
        buffer->length +=
            (size_t)vsnprintf(buffer->data + buffer->length, (size_t)length + 1, format, again);
    va_end(again);
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

void buffer_put_shell_word(struct buffer *buffer, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-+./:,@%=";
    /* NAME=value at the head of a command would be an assignment; --name=value would not. */
    bool could_assign = word[0] != '-' && strchr(word, '=');
    if (word[0] != '\0' && word[strspn(word, plain)] == '\0' && !could_assign) {
        buffer_puts(buffer, word);
        return;
    }
    buffer_putc(buffer, '\'');
    for (; *word; word++) {
        if (*word == '\'')
            buffer_puts(buffer, "'\\''");
        else
            buffer_putc(buffer, *word);
    }
    buffer_putc(buffer, '\'');
}

const char *buffer_text(const struct buffer *buffer)
{
    return buffer->data ? buffer->data : "";
}

void buffer_clear(struct buffer *buffer)
{
    buffer->length = 0;
    if (buffer->data)
        buffer->data[0] = '\0';
}

char *buffer_take(struct buffer *buffer)
{
    buffer_add(buffer, "", 0);
    char *text = NULL;
    if (!buffer->failed) {
        text = buffer->data;
        buffer->data = NULL;
    }
    buffer_release(buffer);
    return text;
}

void buffer_release(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}

char *string_format(const char *format, ...)
{
    struct buffer buffer = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&buffer, format, arguments);
    va_end(arguments);
    return buffer_take(&buffer);
}
