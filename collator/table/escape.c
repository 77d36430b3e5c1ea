#include "collator/table/escape.h"

#include "schemas/util/array.h"

#include <string.h>
#include <utf8proc.h>

#define REPLACEMENT 0xFFFDU

/* Control characters, line separators, bidirectional overrides, and what XML forbids. */
static bool is_unsafe(uint32_t character)
{
    static const uint32_t ranges[][2] = {
        {0x01, 0x1F}, {0x7F, 0x9F}, {0x2028, 0x202E}, {0x2066, 0x2069}, {0xFFFE, 0xFFFF}};
    for (size_t i = 0; i < ARRAY_COUNT(ranges); i++)
        if (character >= ranges[i][0] && character <= ranges[i][1])
            return true;
    return false;
}

static uint32_t decode(const char **text)
{
    utf8proc_int32_t character = 0;
    utf8proc_ssize_t length = utf8proc_iterate((const utf8proc_uint8_t *)*text,
                                               (utf8proc_ssize_t)strnlen(*text, 4), &character);
    *text += length > 0 ? length : 1;
    return length > 0 ? (uint32_t)character : REPLACEMENT;
}

uint32_t escape_next(const char **text)
{
    if (**text == '\0')
        return 0;
    uint32_t character = decode(text);
    if (character == '\t' || character == '\n' || character == '\r')
        return ' ';
    return is_unsafe(character) ? REPLACEMENT : character;
}

void escape_put_character(struct buffer *out, uint32_t character)
{
    utf8proc_uint8_t bytes[4];
    buffer_add(out, bytes, (size_t)utf8proc_encode_char((utf8proc_int32_t)character, bytes));
}

void escape_put(struct buffer *out, const char *text)
{
    for (uint32_t character; (character = escape_next(&text));)
        escape_put_character(out, character);
}

void escape_put_markup(struct buffer *out, const char *text)
{
    for (uint32_t character; (character = escape_next(&text));) {
        if (character == '&')
            buffer_puts(out, "&amp;");
        else if (character == '<')
            buffer_puts(out, "&lt;");
        else if (character == '>')
            buffer_puts(out, "&gt;");
        else if (character == '"')
            buffer_puts(out, "&quot;");
        else
            escape_put_character(out, character);
    }
}

/* Uses utf8proc, since wcwidth() would make the output depend on the machine's locales. */
size_t escape_width(const char *text)
{
    size_t width = 0;
    for (uint32_t character; (character = escape_next(&text));)
        width += (size_t)utf8proc_charwidth((utf8proc_int32_t)character);
    return width;
}

void escape_put_short(struct buffer *out, const char *text, size_t width)
{
    if (escape_width(text) <= width) {
        escape_put(out, text);
        return;
    }
    size_t used = 0;
    for (uint32_t character; (character = escape_next(&text));) {
        used += (size_t)utf8proc_charwidth((utf8proc_int32_t)character);
        if (used >= width)
            break;
        escape_put_character(out, character);
    }
    buffer_puts(out, "…");
}

bool escape_next_line(const char **lines, struct buffer *line)
{
    if (!*lines || **lines == '\0')
        return false;
    size_t length = strcspn(*lines, "\n");
    buffer_clear(line);
    buffer_add(line, *lines, length);
    *lines += length + ((*lines)[length] == '\n');
    return true;
}
