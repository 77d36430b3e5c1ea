/* One page that needs nothing else: no script, no font and no request. */
#include "collator/render/format.h"
#include "collator/table/document.h"
#include "collator/table/escape.h"

/* The style sheet of the HTML report, in light and dark. */

static const char html_style[] =
    ":root{color-scheme:light dark;--page:#f6f7f9;--card:#fff;--ink:#1c2128;--muted:#5d6773;"
    "--rule:#dfe3e8;--good:#137a4b;--bad:#c2372b;--warn:#946200;--link:#1f66c2}\n"
    "@media(prefers-color-scheme:dark){:root{--page:#0e1116;--card:#171b22;--ink:#e3e8ee;"
    "--muted:#98a3b0;--rule:#2c333d;--good:#52c98b;--bad:#ff8275;--warn:#e2b13c;"
    "--link:#6cb0ff}}\n"
    "*{box-sizing:border-box}\n"
    "body{max-width:1160px;margin:0 auto;padding:32px 24px 64px;background:var(--page);"
    "color:var(--ink);font:15px/1.5 Inter,system-ui,-apple-system,'Segoe UI',sans-serif;"
    "overflow-wrap:break-word;font-variant-ligatures:none}\n"
    "p,figure,ul{margin:0}\n"
    "header{display:flex;flex-wrap:wrap;gap:8px 32px;justify-content:space-between;"
    "align-items:flex-end;margin-bottom:20px;font-size:13px}\n"
    "header div,.entries div,.headline strong{min-width:0}\n"
    "h1{margin:0;font-size:26px;font-weight:650;letter-spacing:-.02em}\n"
    "h2{margin:36px 0 12px;font-size:18px;font-weight:600;letter-spacing:-.01em}\n"
    "nav{display:flex;flex-wrap:wrap;gap:4px 18px}\n"
    "a{color:var(--link);text-decoration:none}a:hover{text-decoration:underline}\n"
    ".verdict,.entries,figure{background:var(--card);border:1px solid var(--rule);"
    "border-radius:8px;margin-bottom:16px;break-inside:avoid}\n"
    ".is-plain,.is-muted{--tone:var(--muted)}.is-good{--tone:var(--good)}"
    ".is-bad{--tone:var(--bad)}.is-warn{--tone:var(--warn)}\n"
    ".verdict{padding:18px 22px;border-left:4px solid var(--tone)}\n"
    ".headline{display:flex;gap:12px;align-items:center;font-size:19px}\n"
    ".headline strong{font-weight:600}.headline+p{margin-top:8px}\n"
    ".badge{flex:none;min-width:60px;padding:1px 8px;border:1px solid;border-radius:5px;"
    "color:var(--tone);font-size:12px;font-weight:650;letter-spacing:.03em;text-align:center}\n"
    ".headline .badge{padding:3px 10px;background:var(--tone);border:0;color:var(--card);"
    "font-size:13px}\n"
    ".entries{padding:0;list-style:none;font-size:14px}\n"
    ".entries li{display:flex;gap:14px;align-items:baseline;padding:10px 18px}\n"
    ".entries li+li{border-top:1px solid var(--rule)}\n"
    "code{font:12.5px/1.5 ui-monospace,Menlo,Consolas,'DejaVu Sans Mono',monospace}\n"
    "p+code,.is-good .detail{color:var(--muted)}\n"
    ".detail{font-size:13px;white-space:pre-wrap}\n"
    "summary{margin-bottom:16px;color:var(--link);cursor:pointer}\n"
    ".scroll{overflow-x:auto}\n"
    ".table{padding:14px 18px}\n"
    ".table figcaption{margin-bottom:4px;font-weight:600}\n"
    "table{width:100%;border-collapse:collapse;font-size:13.5px;"
    "font-variant-numeric:tabular-nums}\n"
    "th,td{padding:6px 10px;text-align:left}td{white-space:nowrap}\n"
    "tr :first-child{padding-left:0}tr :last-child{padding-right:0}\n"
    "th{color:var(--muted);font-size:12.5px;font-weight:500;vertical-align:bottom}\n"
    "td{border-top:1px solid var(--rule)}tbody tr:hover{background:var(--page)}\n"
    ".r{text-align:right}.r+:not(.r){padding-left:32px}\n"
    ".muted,.note{color:var(--muted)}.good{color:var(--good)}.bad{color:var(--bad)}"
    ".warn{color:var(--warn)}\n"
    ".note{font-size:12.5px}.scroll+.note{margin-top:8px}\n"
    ".plots{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(440px,100%),1fr));"
    "gap:0 16px}\n"
    ".plot{padding:4px 2px;min-width:0}.wide{grid-column:1/-1}\n"
    ".plot svg{display:block;width:100%;height:auto}.wide svg{min-width:760px}\n"
    ".plot .note{margin:0;padding:0 16px 10px}\n";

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
        buffer_puts(out, block->is_folded ? "<details>\n" : "");
        put_element(out, "summary", NULL, block->is_folded ? block->text : NULL);
        put_table(out, &block->table, (struct terminal){0});
        buffer_puts(out, block->is_folded ? "</details>\n" : "");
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
