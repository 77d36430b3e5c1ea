#include "schemas/util/text.h"

#include "schemas/util/file.h"

#include <iconv.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

/* The length of the UTF-8 character at `bytes`, or 0 if there is none. */
static size_t character_length(const unsigned char *bytes, size_t available)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    if (bytes[0] < 0x80)
        return bytes[0] != 0;
    size_t length = (size_t)__builtin_clz(~((uint32_t)bytes[0] << 24U));
    if (length < 2 || length > 4 || length > available)
        return 0;
    uint32_t point = bytes[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0U) != 0x80U)
            return 0;
        point = point << 6U | (bytes[i] & 0x3FU);
    }
    bool surrogate = point >= 0xD800 && point <= 0xDFFF;
    return point >= smallest[length] && point <= 0x10FFFF && !surrogate ? length : 0;
}

size_t text_valid_length(const char *text, size_t length)
{
    size_t valid = 0;
    while (valid < length) {
        size_t step = character_length((const unsigned char *)text + valid, length - valid);
        if (step == 0)
            break;
        valid += step;
    }
    return valid;
}

void text_make_valid(char *text)
{
    size_t length = strlen(text);
    for (size_t at = text_valid_length(text, length); at < length;
         at += text_valid_length(text + at, length - at))
        text[at] = '?';
}

struct place text_place(const char *name, const char *text, size_t offset)
{
    struct place place = {.file = name, .line = 1, .column = 1};
    for (size_t i = 0; i < offset; i++) {
        if (text[i] == '\n') {
            place.line++;
            place.column = 1;
        } else if (((unsigned char)text[i] & 0xC0U) != 0x80U) {
            place.column++;
        }
    }
    return place;
}

/* Without a mark, UTF-16 shows itself by the zero half of an opening ASCII character. */
static const char *wide_encoding(const unsigned char *bytes, size_t size)
{
    if (size < 2)
        return NULL;
    if ((bytes[0] == 0xFF && bytes[1] == 0xFE) || (bytes[0] != 0 && bytes[1] == 0))
        return "UTF-16LE";
    if ((bytes[0] == 0xFE && bytes[1] == 0xFF) || (bytes[0] == 0 && bytes[1] != 0))
        return "UTF-16BE";
    return NULL;
}

static char *from_utf16(const char *encoding, char *bytes, size_t *size, const char *name,
                        struct error *error)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1) {
        error_format_errno(error, STATUS_BAD_INPUT, "%s: cannot convert %s", name, encoding);
        return NULL;
    }
    size_t room = *size / 2 * 3;
    char *text = malloc(room + 1);
    char *end = text;
    if (!text) {
        (void)error_no_memory(error);
    } else if (iconv(converter, &bytes, size, &end, &room) == (size_t)-1) {
        error_format_at(error, text_place(name, text, (size_t)(end - text)),
                        "broken %s text; save the file as UTF-8", encoding);
        free(text);
        text = NULL;
    } else {
        *size = (size_t)(end - text);
    }
    iconv_close(converter);
    return text;
}

static size_t tidy_in_place(char *text, size_t size)
{
    size_t from = size >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    if (from == 0 && !memchr(text, '\r', size))
        return size;
    size_t length = 0;
    for (; from < size; from++) {
        if (text[from] != '\r')
            text[length++] = text[from];
        else if (from + 1 == size || text[from + 1] != '\n')
            text[length++] = '\n';
    }
    return length;
}

/* Takes over `bytes`, which has room for a final NUL. */
static char *decode(char *bytes, size_t size, const char *name, size_t *length, struct error *error)
{
    const char *encoding = wide_encoding((const unsigned char *)bytes, size);
    char *text = bytes;
    if (encoding) {
        text = from_utf16(encoding, bytes, &size, name, error);
        free(bytes);
        if (!text)
            return NULL;
    }
    size = tidy_in_place(text, size);
    text[size] = '\0';
    size_t valid = text_valid_length(text, size);
    if (valid < size) {
        error_format_at(error, text_place(name, text, valid),
                        "byte 0x%02X is not UTF-8 text; save the file as UTF-8",
                        (unsigned char)text[valid]);
        free(text);
        return NULL;
    }
    if (length)
        *length = size;
    return text;
}

char *text_read(const char *path, size_t limit, size_t *length, struct error *error)
{
    size_t size = 0;
    char *bytes = file_read(path, limit, &size, error);
    return bytes ? decode(bytes, size, path, length, error) : NULL;
}

char *text_decode(const void *bytes, size_t size, const char *name, size_t *length,
                  struct error *error)
{
    char *copy = malloc(size + 1);
    if (!copy) {
        (void)error_no_memory(error);
        return NULL;
    }
    if (size > 0)
        memcpy(copy, bytes, size);
    return decode(copy, size, name, length, error);
}

bool text_equal(const char *first, const char *second)
{
    return first && second ? strcmp(first, second) == 0 : first == second;
}

bool text_ends_with(const char *text, const char *end)
{
    size_t length = strlen(text);
    return length >= strlen(end) && strcmp(text + length - strlen(end), end) == 0;
}

const char *text_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

size_t text_identifier_length(const char *text)
{
    return *text && strchr(LETTERS, *text) ? strspn(text, LETTERS DIGITS) : 0;
}

bool text_is_identifier(const char *text)
{
    return *text && !text[text_identifier_length(text)];
}

bool text_list_has(struct text_list list, const char *text)
{
    for (size_t i = 0; i < list.count; i++)
        if (strcmp(list.items[i], text) == 0)
            return true;
    return false;
}

const char *settings_get(struct settings settings, const char *name)
{
    for (size_t i = 0; i < settings.count; i++)
        if (strcmp(settings.items[i].name, name) == 0)
            return settings.items[i].value;
    return NULL;
}
