/* One page that needs nothing else: no script, no font and no request. */
#include "collator/render/format.h"
#include "collator/render/formats/html_style.h"
#include "collator/table/document.h"
#include "collator/table/escape.h"

static const char *const tones[] = {[TONE_PLAIN] = "plain",
                                    [TONE_MUTED] = "muted",
                                    [TONE_GOOD] = "good",
                                    [TONE_BAD] = "bad",
                                    [TONE_WARN] = "warn"};

/* Empty text gives no element. */
static void put_element(struct buffer *out, const char *tag, const char *class, const char *text)
{
    if (!text || !*text)
        return;
    buffer_printf(out, "<%s", tag);
    if (class)
        buffer_printf(out, " class=\"%s\"", class);
    buffer_putc(out, '>');
    escape_put_markup(out, text);
    buffer_printf(out, "</%s>\n", tag);
}

static void put_lines(struct buffer *out, const char *class, const char *lines)
{
    struct buffer line = {0};
    while (escape_next_line(&lines, &line))
        put_element(out, "p", class, buffer_text(&line));
    buffer_release(&line);
}

static void put_cell(struct buffer *out, const char *tag, struct table_cell cell, enum align align)
{
    buffer_printf(out, "<%s", tag);
    if (align == ALIGN_RIGHT || cell.tone != TONE_PLAIN)
        buffer_printf(out, " class=\"%s%s\"", tones[cell.tone], align == ALIGN_RIGHT ? " r" : "");
    buffer_putc(out, '>');
    escape_put_markup(out, cell.text);
    buffer_printf(out, "</%s>", tag);
}

static void put_table(struct buffer *out, const struct table *table, struct terminal terminal)
{
    (void)terminal;
    buffer_puts(out, "<figure class=\"table\">\n");
    put_element(out, "figcaption", NULL, table->title);
    buffer_puts(out, "<div class=\"scroll\"><table>\n<thead><tr>");
    for (size_t column = 0; column < table->column_count; column++)
        put_cell(out, "th", (struct table_cell){.text = table->columns[column].title},
                 table->columns[column].align);
    buffer_puts(out, "</tr></thead>\n<tbody>\n");
    for (size_t row = 0; row < table_row_count(table); row++) {
        buffer_puts(out, "<tr>");
        for (size_t column = 0; column < table->column_count; column++)
            put_cell(out, "td", *table_cell_at(table, row, column), table->columns[column].align);
        buffer_puts(out, "</tr>\n");
    }
    buffer_puts(out, "</tbody></table></div>\n");
    for (size_t i = 0; i < table->note_count; i++)
        put_element(out, "p", "note", table->notes[i]);
    buffer_puts(out, "</figure>\n");
}

static void put_verdict(struct buffer *out, const struct block *block)
{
    buffer_printf(out, "<section class=\"verdict is-%s\">\n<div class=\"headline\">",
                  tones[block->tone]);
    put_element(out, "span", "badge", block->label);
    put_element(out, "strong", NULL, block->text);
    buffer_puts(out, "</div>\n");
    put_lines(out, NULL, block->detail);
    buffer_puts(out, "</section>\n");
}

static void put_entry(struct buffer *out, const struct block *block)
{
    buffer_printf(out, "<li class=\"is-%s\">", tones[block->tone]);
    put_element(out, "span", "badge", block->label);
    buffer_puts(out, "<div>");
    put_element(out, "p", NULL, block->text);
    put_element(out, "code", NULL, block->code);
    put_lines(out, "detail", block->detail);
    buffer_puts(out, "</div></li>\n");
}

static void put_plot(struct buffer *out, const struct block *block)
{
    buffer_printf(out, "<figure class=\"plot%s\">\n<div class=\"scroll\">%s</div>",
                  block->is_wide ? " wide" : "", block->code);
    put_element(out, "figcaption", "note", block->detail);
    buffer_puts(out, "</figure>\n");
}

static void put_block(struct buffer *out, const struct document *document, size_t index)
{
    const struct block *block = &document->blocks[index];
    bool opens = !document_has_at(document, index - 1, block->kind);
    bool closes = !document_has_at(document, index + 1, block->kind);
    switch (block->kind) {
    case BLOCK_VERDICT:
        put_verdict(out, block);
        break;
    case BLOCK_HEADING:
        buffer_printf(out, "<h2 id=\"part-%zu\">", index);
        escape_put_markup(out, block->text);
        buffer_puts(out, "</h2>\n");
        break;
    case BLOCK_PARAGRAPH:
        put_lines(out, tones[block->tone], block->text);
        break;
    case BLOCK_ENTRY:
        buffer_puts(out, opens ? "<ul class=\"entries\">\n" : "");
        put_entry(out, block);
        buffer_puts(out, closes ? "</ul>\n" : "");
        break;
    case BLOCK_TABLE:
        put_table(out, &block->table, (struct terminal){0});
        break;
    case BLOCK_PLOT:
        buffer_puts(out, opens ? "<div class=\"plots\">\n" : "");
        put_plot(out, block);
        buffer_puts(out, closes ? "</div>\n" : "");
        break;
    }
}

static void put_header(struct buffer *out, const struct document *document)
{
    buffer_puts(out, "<header>\n<div>");
    put_element(out, "h1", NULL, document->title);
    put_element(out, "p", "muted", document->subtitle);
    buffer_puts(out, "</div>\n<nav>");
    for (size_t i = 0; i < document->count; i++) {
        if (document->blocks[i].kind != BLOCK_HEADING)
            continue;
        buffer_printf(out, "<a href=\"#part-%zu\">", i);
        escape_put_markup(out, document->blocks[i].text);
        buffer_puts(out, "</a>");
    }
    buffer_puts(out, "</nav>\n</header>\n");
}

static void put_document(struct buffer *out, const struct document *document,
                         struct terminal terminal)
{
    (void)terminal;
    buffer_puts(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\"/>\n"
                     "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"/>\n"
                     "<meta http-equiv=\"Content-Security-Policy\" "
                     "content=\"default-src 'none'; style-src 'unsafe-inline'\"/>\n");
    put_element(out, "title", NULL, document->title);
    buffer_printf(out, "<style>\n%s</style>\n</head>\n<body>\n", html_style);
    put_header(out, document);
    buffer_puts(out, "<main>\n");
    for (size_t i = 0; i < document->count; i++)
        put_block(out, document, i);
    buffer_puts(out, "</main>\n</body>\n</html>\n");
}

const struct format format_html = {
    .name = "html",
    .shows_plots = true,
    .put_table = put_table,
    .put_document = put_document,
};
