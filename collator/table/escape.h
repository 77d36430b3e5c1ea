/* Makes users' text safe to print on one line. Each output format adds its own escapes. */
#ifndef EVENARM_COLLATOR_TABLE_ESCAPE_H
#define EVENARM_COLLATOR_TABLE_ESCAPE_H

#include "schemas/util/buffer.h"

#include <stdint.h>

/* Decodes the next character and advances `*text`; returns 0 at the end. A tab or line break
 * becomes a space. Invalid UTF-8, control characters and bidirectional overrides become U+FFFD. */
uint32_t escape_next(const char **text);

void escape_put_character(struct buffer *out, uint32_t character);
void escape_put(struct buffer *out, const char *text);

/* For the content and the quoted attributes of HTML, SVG and XML. */
void escape_put_markup(struct buffer *out, const char *text);

/* The columns that escape_put() takes on a terminal. */
size_t escape_width(const char *text);

/* Appends at most `width` columns, ending in "…" if the text had to be cut. */
void escape_put_short(struct buffer *out, const char *text, size_t width);

/* Moves the next line of `*lines` into `line`. False when there is none; NULL holds none. */
bool escape_next_line(const char **lines, struct buffer *line);

#endif
