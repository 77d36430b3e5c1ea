#include "collator/table/table.h"

#include "schemas/util/alloc.h"
#include "schemas/util/array.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

PRINTF_LIKE(2, 0)
static const char *keep_format(struct table *table, const char *format, va_list arguments)
{
    SCOPED(buffer_release) struct buffer text = {0};
    buffer_vprintf(&text, format, arguments);
    return arena_strdup(&table->arena, buffer_text(&text));
}

void table_set_title(struct table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    table->title = keep_format(table, format, arguments);
    va_end(arguments);
}

void table_add_columns(struct table *table, const char *const *titles, enum align align)
{
    for (; *titles; titles++)
        table_add_column(table, *titles, align);
}

void table_add_column(struct table *table, const char *title, enum align align)
{
    struct table_column column = {.title = arena_strdup(&table->arena, title), .align = align};
    ARRAY_PUSH(table->columns, table->column_count, table->column_capacity, column);
}

static void add_cell(struct table *table, const char *text, const char *number)
{
    struct table_cell cell = {.text = text, .number = number};
    ARRAY_PUSH(table->cells, table->cell_count, table->cell_capacity, cell);
}

void table_add_text(struct table *table, const char *text)
{
    add_cell(table, text ? arena_strdup(&table->arena, text) : "", NULL);
}

void table_add_format(struct table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_cell(table, keep_format(table, format, arguments), NULL);
    va_end(arguments);
}

void table_add_missing(struct table *table)
{
    add_cell(table, "-", "");
    table_set_tone(table, TONE_MUTED);
}

void table_add_number(struct table *table, struct value value, enum unit unit, const char *text)
{
    if (unit != UNIT_NONE && table->column_count > 0)
        table->columns[table->cell_count % table->column_count].unit = unit;
    /* A spreadsheet would take the fraction 7/2 for a date. */
    if (!value_is_integer(value))
        value = value_real(value_to_double(value));
    SCOPED(buffer_release) struct buffer digits = {0};
    value_put_exact(&digits, value);
    add_cell(table, arena_strdup(&table->arena, text),
             arena_strdup(&table->arena, buffer_text(&digits)));
}

void table_add_value(struct table *table, struct value value, enum unit unit)
{
    SCOPED(buffer_release) struct buffer text = {0};
    if (value_is_number(value)) {
        figure_put_value(&text, value, unit);
        table_add_number(table, value, unit, buffer_text(&text));
    } else {
        value_put_exact(&text, value);
        table_add_text(table, buffer_text(&text));
    }
}

static void add_finite(struct table *table, double real, enum unit unit, struct number_text shown)
{
    if (isfinite(real))
        table_add_number(table, value_real(real), unit, shown.text);
    else
        table_add_missing(table);
}

void table_add_real(struct table *table, double real, enum unit unit)
{
    add_finite(table, real, unit, figure_scaled(real, unit));
}

void table_add_ratio(struct table *table, double ratio)
{
    add_finite(table, ratio, UNIT_NONE, figure_times(ratio));
}

void table_add_percent(struct table *table, double fraction)
{
    add_finite(table, fraction, UNIT_NONE, figure_percent(fraction));
}

void table_set_tone(struct table *table, enum tone tone)
{
    if (table->cell_count > 0)
        table->cells[table->cell_count - 1].tone = tone;
}

void table_add_note(struct table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *note = keep_format(table, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < table->note_count; i++)
        if (strcmp(table->notes[i], note) == 0)
            return;
    ARRAY_PUSH(table->notes, table->note_count, table->note_capacity, note);
}

size_t table_row_count(const struct table *table)
{
    return table->column_count > 0 ? table->cell_count / table->column_count : 0;
}

const struct table_cell *table_cell_at(const struct table *table, size_t row, size_t column)
{
    return &table->cells[row * table->column_count + column];
}

void table_release(struct table *table)
{
    free(table->columns);
    free(table->cells);
    free(table->notes);
    arena_release(&table->arena);
    *table = (struct table){0};
}
