#include "collator/table/escape.h"

#include "schemas/util/array.h"
#include "schemas/util/text.h"

#include <string.h>

#define REPLACEMENT 0xFFFDU

struct range {
    uint32_t first;
    uint32_t last;
};

static bool is_within(uint32_t character, const struct range *ranges, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (character >= ranges[i].first && character <= ranges[i].last)
            return true;
    return false;
}

static uint32_t decode(const char **text)
{
    const unsigned char *bytes = (const unsigned char *)*text;
    size_t length = 1U + (bytes[0] >= 0xC0) + (bytes[0] >= 0xE0) + (bytes[0] >= 0xF0);
    if (strnlen(*text, length) < length || text_valid_length(*text, length) < length) {
        *text += 1;
        return REPLACEMENT;
    }
    uint32_t character = length == 1 ? bytes[0] : bytes[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++)
        character = character << 6U | (bytes[i] & 0x3FU);
    *text += length;
    return character;
}

uint32_t escape_next(const char **text)
{
    static const struct range unsafe[] = {
        {0x01, 0x1F}, {0x7F, 0x9F}, {0x2028, 0x202E}, {0x2066, 0x2069}, {0xFFFE, 0xFFFF}};
    if (**text == '\0')
        return 0;
    uint32_t character = decode(text);
    if (character == '\t' || character == '\n' || character == '\r')
        return ' ';
    return is_within(character, unsafe, ARRAY_COUNT(unsafe)) ? REPLACEMENT : character;
}

void escape_put_character(struct buffer *out, uint32_t character)
{
    static const unsigned char leads[] = {0, 0xC0, 0xE0, 0xF0};
    unsigned more = 0U + (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    buffer_putc(out, (char)(leads[more] | character >> (6 * more)));
    while (more-- > 0)
        buffer_putc(out, (char)(0x80U | ((character >> (6 * more)) & 0x3FU)));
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

/* wcwidth() would make the output depend on the locales that a machine has. */
static size_t character_width(uint32_t character)
{
    static const struct range combining[] = {{0x0300, 0x036F}, {0x1AB0, 0x1AFF}, {0x200B, 0x200F},
                                             {0x20D0, 0x20FF}, {0xFE00, 0xFE0F}, {0xFEFF, 0xFEFF}};
    static const struct range wide[] = {{0x1100, 0x115F}, {0x2E80, 0xA4CF},   {0xAC00, 0xD7A3},
                                        {0xF900, 0xFAFF}, {0xFE30, 0xFE6F},   {0xFF01, 0xFF60},
                                        {0xFFE0, 0xFFE6}, {0x1F300, 0x1FAFF}, {0x20000, 0x3FFFD}};
    if (is_within(character, combining, ARRAY_COUNT(combining)))
        return 0;
    return is_within(character, wide, ARRAY_COUNT(wide)) ? 2 : 1;
}

size_t escape_width(const char *text)
{
    size_t width = 0;
    for (uint32_t character; (character = escape_next(&text));)
        width += character_width(character);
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
        used += character_width(character);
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
