#include "schemas/util/text.h"

#include "schemas/util/alloc.h"
#include "schemas/util/file.h"

#include <ctype.h>
#include <fnmatch.h>
#include <iconv.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <utf8proc.h>

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

size_t text_valid_length(const char *text, size_t length)
{
    size_t valid = 0;
    while (valid < length && text[valid]) {
        utf8proc_int32_t point = 0;
        utf8proc_ssize_t step = (unsigned char)text[valid] < 0x80
                                    ? 1
                                    : utf8proc_iterate((const utf8proc_uint8_t *)text + valid,
                                                       (utf8proc_ssize_t)(length - valid), &point);
        if (step < 0)
            break;
        valid += (size_t)step;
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

bool text_has_utf16_mark(const char *bytes, size_t size)
{
    return size >= 2 && (!memcmp(bytes, "\xFF\xFE", 2) || !memcmp(bytes, "\xFE\xFF", 2));
}

static char *from_utf16(char *bytes, size_t *size, const char *name, struct error *error)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1) {
        error_format_errno(error, STATUS_BAD_INPUT, "%s: cannot convert UTF-16", name);
        return NULL;
    }
    size_t room = *size / 2 * 3;
    char *text = xmalloc(room + 1);
    char *end = text;
    if (!text) {
        (void)error_no_memory(error);
    } else if (iconv(converter, &bytes, size, &end, &room) == (size_t)-1) {
        error_format_at(error, text_place(name, text, (size_t)(end - text)),
                        "broken UTF-16 text; save the file as UTF-8");
        free(text);
        text = NULL;
    } else {
        *size = (size_t)(end - text);
    }
    iconv_close(converter);
    return text;
}

static size_t drop_bom_and_cr(char *text, size_t size)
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

/* Takes ownership of `bytes`, which must have room for a final NUL. */
static char *decode(char *bytes, size_t size, const char *name, size_t *length, struct error *error)
{
    char *text = bytes;
    if (text_has_utf16_mark(bytes, size)) {
        text = from_utf16(bytes, &size, name, error);
        free(bytes);
        if (!text)
            return NULL;
    }
    size = drop_bom_and_cr(text, size);
    text[size] = '\0';
    size_t valid = text_valid_length(text, size);
    if (valid < size) {
        error_format_at(error, text_place(name, text, valid),
                        "byte 0x%02X is not UTF-8 text%s; save the file as UTF-8",
                        (unsigned char)text[valid],
                        text[valid] ? "" : " (a binary file, or UTF-16 with no byte-order mark)");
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
    char *copy = xmalloc(size + 1);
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

int text_index(const char *const *words, const char *text)
{
    for (int i = 0; text && words[i]; i++)
        if (strcmp(words[i], text) == 0)
            return i;
    return -1;
}

bool text_matches_any(const char *const *patterns, const char *text, int flags)
{
    for (; text && *patterns; patterns++)
        if (fnmatch(*patterns, text, flags) == 0)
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

enum {
    LONGEST_WORD = 63
};

static bool same_letter(char first, char second)
{
    return tolower((unsigned char)first) == tolower((unsigned char)second);
}

/* Case-insensitive edit distance, in which swapping two adjacent letters is one edit. */
static size_t edit_distance(const char *word, size_t length, const char *other, size_t other_length)
{
    size_t rows[3][LONGEST_WORD + 1] = {{0}};
    for (size_t j = 0; j <= other_length; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i - 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= other_length; j++) {
            size_t replaced = above[j - 1] + !same_letter(word[i - 1], other[j - 1]);
            row[j] = MIN(MIN(above[j], row[j - 1]) + 1, replaced);
            if (i > 1 && j > 1 && same_letter(word[i - 1], other[j - 2]) &&
                same_letter(word[i - 2], other[j - 1]))
                row[j] = MIN(row[j], rows[(i - 2) % 3][j - 2] + 1);
        }
    }
    return rows[length % 3][other_length];
}

const char *text_suggest(const char *word, const char *const *candidates, size_t count)
{
    size_t length = strlen(word);
    if (length > LONGEST_WORD)
        return NULL;
    const char *best = NULL;
    size_t to_beat = length / 4 + 2;
    for (size_t i = 0; i < count; i++) {
        size_t candidate_length = candidates[i] ? strlen(candidates[i]) : 0;
        if (candidate_length == 0 || candidate_length > LONGEST_WORD)
            continue;
        size_t distance = edit_distance(word, length, candidates[i], candidate_length);
        if (distance < to_beat) {
            best = candidates[i];
            to_beat = distance;
        }
    }
    return best;
}
