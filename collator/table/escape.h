/* Users' text as plain characters on one line: what every format escapes further. */
#ifndef EVENARM_COLLATOR_TABLE_ESCAPE_H
#define EVENARM_COLLATOR_TABLE_ESCAPE_H

#include "schemas/util/buffer.h"

#include <stdint.h>

/* Takes one character off `*text`, or gives 0 at its end. A tab or line break becomes a space.
 * Broken UTF-8, and whatever would steer a terminal or turn the writing round, becomes U+FFFD. */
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
