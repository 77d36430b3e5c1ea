/* Decoding of users' text files, string helpers, and lists of strings and of settings. */
#ifndef EVENARM_SCHEMAS_UTIL_TEXT_H
#define EVENARM_SCHEMAS_UTIL_TEXT_H

#include "schemas/util/error.h"

#include <stddef.h>

/* Reads a file as UTF-8 with "\n" line ends and no byte-order mark. UTF-16 with a byte-order mark,
 * and CR or CRLF line ends are converted. Any other encoding, or a NUL, is bad input, reported with
 * its line and column. The caller frees the text; `length` may be NULL. */
char *text_read(const char *path, size_t limit, size_t *length, struct error *error);

/* text_read() for bytes in memory. `name` is the file name for messages. */
char *text_decode(const void *bytes, size_t size, const char *name, size_t *length,
                  struct error *error);

bool text_has_utf16_mark(const char *bytes, size_t size);

/* The line and column, in characters, of a byte offset. */
struct place text_place(const char *name, const char *text, size_t offset);

/* The number of leading bytes that are valid UTF-8 and hold no NUL. */
size_t text_valid_length(const char *text, size_t length);

/* Replaces, in place, each byte that is not valid UTF-8 with '?'. */
void text_make_valid(char *text);

/* Either may be NULL, which equals only NULL. */
bool text_equal(const char *first, const char *second);

bool text_ends_with(const char *text, const char *end);

/* "s", or "" for a count of 1. */
const char *text_plural(size_t count);

/* For "did you mean": the candidate nearest to `word` by edit distance, or NULL if none is near. */
const char *text_suggest(const char *word, const char *const *candidates, size_t count);

/* Letters, digits and underscores, not starting with a digit. */
bool text_is_identifier(const char *text);
/* The length of the identifier at the start of `text`; 0 if there is none. */
size_t text_identifier_length(const char *text);

/* Puts the "name:line:column: " of a byte offset before the message. Returns false. */
static inline bool error_locate(struct error *error, const char *name, const char *text,
                                size_t offset)
{
    struct place place = text_place(name, text, offset);
    text_make_valid(error->message); /* a quoted word may have been cut inside a character */
    return error_prefix(error, "%s:%d:%d", place.file, place.line, place.column);
}

/* Neither a text_list nor a `struct settings` owns its memory. */
struct text_list {
    const char **items; /* followed by NULL, unless the list is `{0}` */
    size_t count;
};

bool text_list_has(struct text_list list, const char *text);

/* Returns the index of `text` in `words`, which ends with NULL; -1 if it is absent or NULL. */
int text_index(const char *const *words, const char *text);

/* Whether `text` matches one of the globs, which end with NULL. `flags` are fnmatch()'s. A NULL
 * text matches nothing. */
bool text_matches_any(const char *const *patterns, const char *text, int flags);

/* A campaign's variable, or one entry of an environment. */
struct setting {
    const char *name;
    const char *value;
    struct place place;
};

struct settings {
    struct setting *items;
    size_t count;
};

/* NULL if there is no such name. */
const char *settings_get(struct settings settings, const char *name);

#endif
