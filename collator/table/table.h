/* A table that is independent of the output format. Start from `{0}`, declare its columns, add
 * cells row by row, print it with table_print() in collator/render/format.h, and free it with
 * table_release(). All text is copied and may hold any bytes: each format escapes it. */
#ifndef EVENARM_COLLATOR_TABLE_TABLE_H
#define EVENARM_COLLATOR_TABLE_TABLE_H

#include "collator/data/value.h"
#include "schemas/util/arena.h"
#include "schemas/util/number.h"

enum align {
    ALIGN_LEFT,
    ALIGN_RIGHT,
};

/* The colour of a cell. It never carries information that the text lacks. */
enum tone {
    TONE_PLAIN,
    TONE_MUTED,
    TONE_GOOD,
    TONE_BAD,
    TONE_WARN,
};

struct table_column {
    const char *title;
    enum align align;
    enum unit unit; /* of its numbers, noted as they are added; CSV names it */
};

struct table_cell {
    const char *text;   /* for reading */
    const char *number; /* for CSV: unscaled, with every digit; "" if undefined; NULL for text */
    enum tone tone;
};

struct table {
    const char *title; /* or NULL */
    struct table_column *columns;
    size_t column_count;
    size_t column_capacity;
    struct table_cell *cells; /* row by row */
    size_t cell_count;
    size_t cell_capacity;
    const char **notes; /* lines shown under the table */
    size_t note_count;
    size_t note_capacity;
    bool for_programs; /* fill it with one plain value per cell; see struct format */
    struct arena arena;
};

void table_set_title(struct table *table, const char *format, ...) PRINTF_LIKE(2, 3);

/* Every column comes before the first cell. */
void table_add_column(struct table *table, const char *title, enum align align);
void table_add_columns(struct table *table, const char *const *titles,
                       enum align align); /* up to a NULL */

/* Each of these adds the next cell; a row ends when it is full. */
void table_add_text(struct table *table, const char *text); /* NULL gives an empty cell */
void table_add_format(struct table *table, const char *format, ...) PRINTF_LIKE(2, 3);
void table_add_missing(struct table *table);
void table_add_value(struct table *table, struct value value, enum unit unit);
void table_add_real(struct table *table, double real, enum unit unit); /* NaN is missing */
void table_add_ratio(struct table *table, double ratio);               /* "0.95×" */
void table_add_percent(struct table *table, double fraction);          /* "27.8%" */

/* Adds a number that is shown as `text`. CSV gets `value`. */
void table_add_number(struct table *table, struct value value, enum unit unit, const char *text);

/* Colours the cell that was added last. */
void table_set_tone(struct table *table, enum tone tone);

/* A note that is already there is not repeated. */
void table_add_note(struct table *table, const char *format, ...) PRINTF_LIKE(2, 3);

/* The number of complete rows. */
size_t table_row_count(const struct table *table);
const struct table_cell *table_cell_at(const struct table *table, size_t row, size_t column);

void table_release(struct table *table);

/* Numbers rounded for reading. Whatever is not finite reads "-". */

/* "2.36 MiB", "14.7 s", or without a unit "0.2775" and "512". */
struct number_text figure_scaled(double value, enum unit unit);

/* Appends as figure_scaled() does, but an integer without a unit keeps every digit. */
void figure_put_value(struct buffer *out, struct value value, enum unit unit);

/* "0.95", "12.3" or "0.043". Within 3% of 1 it has a third decimal, to show small changes. */
struct number_text figure_ratio(double ratio);

/* figure_ratio() followed by "×". */
struct number_text figure_times(double ratio);

/* "27.8%" for 0.2775. */
struct number_text figure_percent(double fraction);

/* "0.031", "0.22" or "<0.001". A value below 0.05 is never rounded up to it. */
struct number_text figure_p(double p);

#endif
