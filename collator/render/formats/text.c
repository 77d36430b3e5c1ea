/* Aligned columns for a terminal. Rows are never wrapped or cut, so that they can be searched. */
#include "collator/render/format.h"
#include "collator/table/document.h"
#include "collator/table/escape.h"
#include "schemas/util/alloc.h"

#include <string.h>

enum {
    GAP = 2,
    LABEL_WIDTH = 4,
    LONG_LINE = 100,
};

static const char *const bold = "1";
static const char *const colors[] = {[TONE_PLAIN] = NULL,
                                     [TONE_MUTED] = "2",
                                     [TONE_GOOD] = "32",
                                     [TONE_BAD] = "31",
                                     [TONE_WARN] = "33"};

static void put_spaces(struct buffer *out, size_t count)
{
    while (count-- > 0)
        buffer_putc(out, ' ');
}

static void start_color(struct buffer *out, const char *color, struct terminal terminal)
{
    if (terminal.color && color)
        buffer_printf(out, "\033[%sm", color);
}

static void end_color(struct buffer *out, const char *color, struct terminal terminal)
{
    if (terminal.color && color)
        buffer_puts(out, "\033[0m");
}

static void put_colored(struct buffer *out, const char *text, const char *color,
                        struct terminal terminal)
{
    start_color(out, color, terminal);
    escape_put(out, text);
    end_color(out, color, terminal);
}

/* Continues a line that is `column` wide so far. Further lines start at `indent`. */
static void put_wrapped(struct buffer *out, const char *text, size_t column, size_t indent,
                        struct terminal terminal)
{
    SCOPED(buffer_release) struct buffer word = {0};
    for (bool first = true; *text; first = false) {
        size_t spaces = strspn(text, " ");
        size_t length = strcspn(text + spaces, " ");
        buffer_clear(&word);
        buffer_add(&word, text + spaces, length);
        text += spaces + length;
        size_t width = escape_width(buffer_text(&word));
        if (!first && terminal.width > 0 && column + spaces + width > terminal.width) {
            buffer_putc(out, '\n');
            column = 0;
            spaces = indent;
        }
        put_spaces(out, spaces);
        escape_put(out, buffer_text(&word));
        column += spaces + width;
    }
}

static void put_lines(struct buffer *out, const char *lines, size_t indent, const char *color,
                      struct terminal terminal)
{
    SCOPED(buffer_release) struct buffer line = {0};
    while (escape_next_line(&lines, &line)) {
        put_spaces(out, indent);
        start_color(out, color, terminal);
        put_wrapped(out, buffer_text(&line), indent, indent, terminal);
        end_color(out, color, terminal);
        buffer_putc(out, '\n');
    }
}

/* Row 0 is the header. Blanks are held back until text follows, so no line ends in one. */
static void put_row(struct buffer *out, const struct table *table, size_t row, const size_t *widths,
                    struct terminal terminal)
{
    size_t blanks = 0;
    for (size_t column = 0; column < table->column_count; column++) {
        struct table_cell cell = {.text = table->columns[column].title, .tone = TONE_MUTED};
        if (row > 0)
            cell = *table_cell_at(table, row - 1, column);
        size_t spare = widths[column] - escape_width(cell.text);
        size_t before = table->columns[column].align == ALIGN_RIGHT ? spare : 0;
        blanks += before;
        if (*cell.text) {
            put_spaces(out, blanks);
            put_colored(out, cell.text, colors[cell.tone], terminal);
            blanks = 0;
        }
        blanks += spare - before + GAP;
    }
    buffer_putc(out, '\n');
}

static size_t column_width(const struct table *table, size_t column)
{
    size_t widest = escape_width(table->columns[column].title);
    for (size_t row = 0; row < table_row_count(table); row++) {
        size_t width = escape_width(table_cell_at(table, row, column)->text);
        widest = width > widest ? width : widest;
    }
    return widest;
}

static void put_table(struct buffer *out, const struct table *table, struct terminal terminal)
{
    SCOPED_FREE size_t *widths = xcalloc(table->column_count, sizeof *widths);
    if (table->title)
        put_lines(out, table->title, 0, bold, terminal);
    for (size_t column = 0; column < table->column_count; column++)
        widths[column] = column_width(table, column);
    for (size_t row = 0; row <= table_row_count(table); row++)
        put_row(out, table, row, widths, terminal);
    for (size_t i = 0; i < table->note_count; i++)
        put_lines(out, table->notes[i], GAP, colors[TONE_MUTED], terminal);
}

/* Writes the label, padded to `least` columns, and returns the column after it. */
static size_t put_label(struct buffer *out, const struct block *block, size_t least,
                        struct terminal terminal)
{
    size_t width = escape_width(block->label);
    size_t end = (width > least ? width : least) + GAP;
    put_colored(out, block->label, colors[block->tone], terminal);
    put_spaces(out, end - width);
    return end;
}

/* The tone goes to the label, or without one to the whole headline. */
static void put_verdict(struct buffer *out, const struct block *block, struct terminal terminal)
{
    start_color(out, bold, terminal);
    if (*block->label) {
        size_t column = put_label(out, block, 0, terminal);
        start_color(out, bold, terminal);
        put_wrapped(out, block->text, column, 0, terminal);
        buffer_putc(out, '\n');
    } else {
        put_lines(out, block->text, 0, colors[block->tone], terminal);
    }
    end_color(out, bold, terminal);
    put_lines(out, block->detail, 0, NULL, terminal);
}

static void put_entry(struct buffer *out, const struct block *block, struct terminal terminal)
{
    size_t indent = put_label(out, block, LABEL_WIDTH, terminal);
    put_wrapped(out, block->text, indent, indent, terminal);
    size_t end = indent + escape_width(block->text) + 2 * GAP + escape_width(block->code);
    bool fits = end <= (terminal.width > 0 ? terminal.width : LONG_LINE);
    if (*block->code && fits) {
        put_spaces(out, 2 * GAP);
        put_colored(out, block->code, colors[TONE_MUTED], terminal);
    }
    buffer_putc(out, '\n');
    if (!fits)
        put_lines(out, block->code, indent, colors[TONE_MUTED], terminal);
    put_lines(out, block->detail, indent, NULL, terminal);
}

static void put_document(struct buffer *out, const struct document *document,
                         struct terminal terminal)
{
    for (size_t i = 0; i < document->count; i++) {
        const struct block *block = &document->blocks[i];
        if (block->kind == BLOCK_HEADING || block->kind == BLOCK_PLOT)
            continue;
        bool continues =
            block->kind == BLOCK_ENTRY && document_has_at(document, i - 1, BLOCK_ENTRY);
        if (i > 0 && !continues)
            buffer_putc(out, '\n');
        if (block->kind == BLOCK_VERDICT)
            put_verdict(out, block, terminal);
        else if (block->kind == BLOCK_ENTRY)
            put_entry(out, block, terminal);
        else if (block->is_folded)
            put_lines(out, block->detail, 0, colors[TONE_MUTED], terminal);
        else if (block->kind == BLOCK_TABLE)
            put_table(out, &block->table, terminal);
        else
            put_lines(out, block->text, 0, colors[block->tone], terminal);
    }
}

const struct format format_text = {
    .name = "text",
    .put_table = put_table,
    .put_document = put_document,
};
