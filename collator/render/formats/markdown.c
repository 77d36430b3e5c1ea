/* GitHub's Markdown. Only what could start markup is escaped, so the source stays readable. */
#include "collator/render/format.h"
#include "collator/table/document.h"
#include "collator/table/escape.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* Whether the ASCII character at `at` could be markup. */
static bool needs_escape(const char *start, const char *at)
{
    unsigned char before = at > start ? (unsigned char)at[-1] : ' ';
    switch (*at) {
    case '_':
        return !isalnum(before) || !isalnum((unsigned char)at[1]);
    case '*': /* a final * after a digit cannot open emphasis */
        return !isdigit(before) || at[1] != '\0';
    case ':':
        return at[1] == '/';
    case '.':
        return at - start >= 3 && strncasecmp(at - 3, "www", 3) == 0;
    default:
        return strchr("\\`[]|~$#", *at) != NULL;
    }
}

/* `marked` is a character that would start a list, or NULL. */
static void put_escaped(struct buffer *out, const char *text, const char *marked)
{
    const char *at = text;
    const char *next = text;
    for (uint32_t character; (character = escape_next(&next)); at = next) {
        bool starts_tag = character == '<' && *next != ' ' && !isdigit((unsigned char)*next);
        if (starts_tag || character == '>' || character == '&') {
            escape_put_markup(out, (char[]){(char)character, '\0'});
            continue;
        }
        if (character < 0x80 && (at == marked || needs_escape(text, at)))
            buffer_putc(out, '\\');
        escape_put_character(out, character);
        /* A backslash does not keep GitHub from notifying whoever has that name. */
        if (character == '@')
            buffer_puts(out, "<!-- -->");
    }
}

/* For text that starts a line, or stands between the marks of emphasis. */
static void put_sentence(struct buffer *out, const char *text)
{
    text += strspn(text, " \t\r\n");
    const char *after_digits = text + strspn(text, "0123456789");
    bool starts_list = *after_digits && strchr(after_digits > text ? ".)*" : "-+=", *after_digits);
    put_escaped(out, text, starts_list ? after_digits : NULL);
}

static void put_heading(struct buffer *out, const char *marks, const char *text)
{
    buffer_printf(out, "%s ", marks);
    put_escaped(out, text, NULL);
    buffer_putc(out, '\n');
}

static void put_cell(struct buffer *out, const char *text)
{
    buffer_putc(out, ' ');
    put_escaped(out, text, NULL);
    buffer_puts(out, " |");
}

static void put_table(struct buffer *out, const struct table *table, struct terminal terminal)
{
    (void)terminal;
    if (table->title) {
        put_heading(out, "####", table->title);
        buffer_putc(out, '\n');
    }
    buffer_putc(out, '|');
    for (size_t column = 0; column < table->column_count; column++)
        put_cell(out, table->columns[column].title);
    buffer_puts(out, "\n|");
    for (size_t column = 0; column < table->column_count; column++)
        buffer_puts(out, table->columns[column].align == ALIGN_RIGHT ? "---:|" : "---|");
    for (size_t row = 0; row < table_row_count(table); row++) {
        buffer_puts(out, "\n|");
        for (size_t column = 0; column < table->column_count; column++)
            put_cell(out, table_cell_at(table, row, column)->text);
    }
    buffer_putc(out, '\n');
    for (size_t i = 0; i < table->note_count; i++) {
        buffer_puts(out, i == 0 ? "\n" : "");
        put_sentence(out, table->notes[i]);
        buffer_putc(out, '\n');
    }
}

static void put_items(struct buffer *out, const char *lines, const char *bullet)
{
    struct buffer line = {0};
    while (escape_next_line(&lines, &line)) {
        buffer_puts(out, bullet);
        put_sentence(out, buffer_text(&line));
        buffer_putc(out, '\n');
    }
    buffer_release(&line);
}

/* A code span ends at a run of backticks as long as the opening one, so the delimiter is longer
 * than any run inside. */
static void put_code(struct buffer *out, const char *code)
{
    size_t longest = 0;
    for (const char *at = code; (at = strchr(at, '`')); at += strspn(at, "`"))
        longest = strspn(at, "`") > longest ? strspn(at, "`") : longest;
    for (size_t i = 0; i <= longest; i++)
        buffer_putc(out, '`');
    buffer_puts(out, longest > 0 ? " " : "");
    escape_put(out, code);
    buffer_puts(out, longest > 0 ? " " : "");
    for (size_t i = 0; i <= longest; i++)
        buffer_putc(out, '`');
}

static void put_entry(struct buffer *out, const struct block *block)
{
    buffer_puts(out, "- **");
    put_escaped(out, block->label, NULL);
    buffer_puts(out, "** ");
    put_escaped(out, block->text, NULL);
    if (*block->code) {
        buffer_puts(out, *block->text ? ": " : "");
        put_code(out, block->code);
    }
    buffer_putc(out, '\n');
    put_items(out, block->detail, "  - ");
}

static void put_verdict(struct buffer *out, const struct block *block)
{
    buffer_printf(out, "## %s%s", block->label, *block->label ? ": " : "");
    put_escaped(out, block->text, NULL);
    buffer_puts(out, *block->detail ? "\n\n" : "\n");
    put_items(out, block->detail, "- ");
}

/* A comment on GitHub holds 65,536 characters, so a long table is left out. */
static void put_folded(struct buffer *out, const struct block *block, struct terminal terminal)
{
    enum {
        MOST_FOLDED_ROWS = 200
    };
    if (table_row_count(&block->table) > MOST_FOLDED_ROWS) {
        put_items(out, block->detail, "");
        return;
    }
    buffer_puts(out, "<details><summary>");
    escape_put_markup(out, block->text);
    buffer_puts(out, "</summary>\n\n");
    put_table(out, &block->table, terminal);
    buffer_puts(out, "\n</details>\n");
}

static void put_document(struct buffer *out, const struct document *document,
                         struct terminal terminal)
{
    for (size_t i = 0; i < document->count; i++) {
        const struct block *block = &document->blocks[i];
        bool continues =
            block->kind == BLOCK_ENTRY && document_has_at(document, i - 1, BLOCK_ENTRY);
        if (i > 0 && !continues)
            buffer_putc(out, '\n');
        if (block->kind == BLOCK_VERDICT)
            put_verdict(out, block);
        else if (block->kind == BLOCK_HEADING)
            put_heading(out, "###", block->text);
        else if (block->kind == BLOCK_ENTRY)
            put_entry(out, block);
        else if (block->is_folded)
            put_folded(out, block, terminal);
        else if (block->kind == BLOCK_TABLE)
            put_table(out, &block->table, terminal);
        else if (block->kind == BLOCK_PARAGRAPH)
            put_items(out, block->text, "");
    }
}

const struct format format_markdown = {
    .name = "markdown",
    .put_table = put_table,
    .put_document = put_document,
};
