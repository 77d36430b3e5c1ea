/* Comma-separated values, quoted as in RFC 4180. Numbers are unscaled and keep every digit. */
#include "collator/render/format.h"
#include "collator/table/document.h"
#include "collator/table/escape.h"

#include <string.h>

static void put_field(struct buffer *out, const char *text, const char *suffix)
{
    /* Spreadsheets evaluate a field that starts like a formula, even in quotes; a leading
     * apostrophe marks it as text. Those set to a decimal comma split fields at semicolons. */
    const char *first = text + strspn(text, " \t\r\n");
    bool is_formula = *first && strchr("=+-@", *first);
    bool quoted = is_formula || first > text || strpbrk(text, ",;\"");
    buffer_puts(out, quoted ? "\"" : "");
    buffer_puts(out, is_formula ? "'" : "");
    for (uint32_t character; (character = escape_next(&text));) {
        if (character == '"')
            buffer_putc(out, '"');
        escape_put_character(out, character);
    }
    buffer_puts(out, suffix);
    buffer_puts(out, quoted ? "\"" : "");
}

static const char *unit_suffix(const struct table_column *column)
{
    if (column->unit == UNIT_NONE || column->unit == unit_of_name(column->title))
        return "";
    return column->unit == UNIT_BYTES ? " (bytes)" : " (seconds)";
}

static void put_table(struct buffer *out, const struct table *table, struct terminal terminal)
{
    (void)terminal;
    for (size_t column = 0; column < table->column_count; column++) {
        buffer_puts(out, column > 0 ? "," : "");
        put_field(out, table->columns[column].title, unit_suffix(&table->columns[column]));
    }
    buffer_putc(out, '\n');
    for (size_t row = 0; row < table_row_count(table); row++) {
        for (size_t column = 0; column < table->column_count; column++) {
            const struct table_cell *cell = table_cell_at(table, row, column);
            buffer_puts(out, column > 0 ? "," : "");
            if (cell->number)
                buffer_puts(out, cell->number);
            else
                put_field(out, cell->text, "");
        }
        buffer_putc(out, '\n');
    }
}

/* Each table after the first comes after an empty line and a line with its name. */
static void put_document(struct buffer *out, const struct document *document,
                         struct terminal terminal)
{
    bool first = true;
    for (size_t i = 0; i < document->count; i++) {
        const struct block *block = &document->blocks[i];
        if (block->kind != BLOCK_TABLE)
            continue;
        if (!first) {
            buffer_putc(out, '\n');
            put_field(out, block->name, "");
            buffer_putc(out, '\n');
        }
        put_table(out, &block->table, terminal);
        first = false;
    }
}

const struct format format_csv = {
    .name = "csv",
    .for_programs = true,
    .put_table = put_table,
    .put_document = put_document,
};
