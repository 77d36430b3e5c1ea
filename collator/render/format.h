/* The output formats: text, markdown, csv, latex and html. Output is UTF-8 in every locale. */
#ifndef EVENARM_COLLATOR_RENDER_FORMAT_H
#define EVENARM_COLLATOR_RENDER_FORMAT_H

#include "collator/table/table.h"

#include <stdio.h>

#define FORMAT_NAMES "text, markdown, csv, latex or html"

struct document;

/* Options that only the text format uses. `{0}` suits a file. */
struct terminal {
    bool color;
    size_t width; /* where sentences are wrapped; 0 for never */
};

/* Colour if `stream` is a terminal, unless NO_COLOR is set or TERM is "dumb". */
struct terminal terminal_of(FILE *stream);

/* To add a format, write these two functions and list it in format.c. */
struct format {
    const char *name;
    bool for_programs; /* wants one value to a cell, rather than phrases such as "0.95× 6/6*" */
    bool shows_plots;  /* also adds the tables of placement and identities */
    void (*put_table)(struct buffer *out, const struct table *table, struct terminal terminal);
    void (*put_document)(struct buffer *out, const struct document *document,
                         struct terminal terminal);
};

extern const struct format format_text;
extern const struct format format_markdown;
extern const struct format format_csv;
extern const struct format format_latex;
extern const struct format format_html;

/* NULL names text. Returns NULL (bad input) for an unknown name. */
const struct format *format_find(const char *name, struct error *error);

/* Writes one table to `stream` in the format of that name (NULL for text), and flushes it. */
bool table_print(const struct table *table, const char *format, FILE *stream, struct error *error);

#endif
