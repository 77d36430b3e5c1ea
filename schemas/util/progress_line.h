/* A status line for long work. On a terminal each line overwrites the previous one; in a log each
 * is a line of its own. The caller decides how often to show one. Write errors are ignored. */
#ifndef EVENARM_SCHEMAS_UTIL_PROGRESS_LINE_H
#define EVENARM_SCHEMAS_UTIL_PROGRESS_LINE_H

#include "schemas/util/error.h"

#include <stdio.h>

struct progress_line {
    FILE *stream; /* not owned */
    bool terminal;
    bool drawn; /* the cursor is at the end of a status line */
};

struct progress_line progress_line_start(FILE *stream);

void progress_line_show(struct progress_line *line, const char *format, ...) PRINTF_LIKE(2, 3);

/* Erases the line from a terminal. Call it before other output. Accepts a `{0}` line. */
void progress_line_clear(struct progress_line *line);

/* Erases the line, then prints a message that stays, and a final "\n". */
void progress_line_message(struct progress_line *line, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
