/* LaTeX to \input into a paper. It needs no package, and uses booktabs' rules if that is loaded. */
#include "collator/render/format.h"
#include "collator/table/document.h"
#include "collator/table/escape.h"
#include "schemas/util/array.h"

/* pdfLaTeX stops at a character that it has no glyph for, so there it prints the code point.
 * A table wider than the text is shrunk if graphicx is loaded, and otherwise centred. */
static const char preamble[] =
    "\\providecommand{\\toprule}{\\hline}\\providecommand{\\midrule}{\\hline}"
    "\\providecommand{\\bottomrule}{\\hline}\n"
    "\\providecommand{\\evenarmchar}[2]{\\ifdefined\\Umathchar#1\\else[U+#2]\\fi}\n"
    "\\providecommand{\\evenarmfit}[1]{\\sbox{2}{#1}\\ifdim\\wd2>"
    "\\linewidth\\ifdefined\\resizebox\n"
    "  \\sbox{2}{\\resizebox{\\linewidth}{!}{#1}}\\fi\\fi\\makebox[\\linewidth]{\\usebox{2}}}\n";

static const struct {
    uint32_t character;
    const char *command;
} commands[] = {
    {'#', "\\#"},
    {'$', "\\$"},
    {'%', "\\%"},
    {'&', "\\&"},
    {'_', "\\_"},
    {'{', "\\{"},
    {'}', "\\}"},
    {'[', "{[}"}, /* after \\, LaTeX would read [ or * as its argument */
    {']', "{]}"},
    {'*', "{*}"},
    {'\\', "\\textbackslash{}"},
    {'^', "\\textasciicircum{}"},
    {'~', "\\textasciitilde{}"},
    {'<', "\\textless{}"},
    {'>', "\\textgreater{}"},
    {'|', "\\textbar{}"},
    {'"', "\\texttt{\\char34}"},
    {'`', "\\texttt{\\char18}"},
    {0x00B7, "$\\cdot$"},
    {0x00D7, "$\\times$"},
    {0x00F7, "$\\div$"},
    {0x2013, "--"},
    {0x2026, "\\dots{}"},
    {0x2192, "$\\rightarrow$"},
    {0x2264, "$\\le$"},
    {0x2265, "$\\ge$"},
};

/* ASCII, and the accented letters that LaTeX's default font encoding can build. */
static bool is_typeset(uint32_t character)
{
    static const uint32_t lacking[] = {0xD0,  0xDE,  0xF0,  0xFE,  0x104, 0x105, 0x110, 0x111,
                                       0x118, 0x119, 0x126, 0x127, 0x12E, 0x12F, 0x138, 0x13F,
                                       0x140, 0x149, 0x14A, 0x14B, 0x166, 0x167, 0x172, 0x173};
    for (size_t i = 0; i < ARRAY_COUNT(lacking); i++)
        if (character == lacking[i])
            return false;
    return character < 0x80 || (character >= 0xC0 && character < 0x17F);
}

static void put_character(struct buffer *out, uint32_t character)
{
    for (size_t i = 0; i < ARRAY_COUNT(commands); i++) {
        if (character == commands[i].character) {
            buffer_puts(out, commands[i].command);
            return;
        }
    }
    if (is_typeset(character)) {
        escape_put_character(out, character);
        return;
    }
    buffer_puts(out, "\\protect\\evenarmchar{");
    escape_put_character(out, character);
    buffer_printf(out, "}{%04X}", (unsigned)character);
}

static void put_text(struct buffer *out, const char *text)
{
    for (uint32_t character; (character = escape_next(&text));) {
        put_character(out, character);
        bool joins = (character == '-' || character == '\'') && *text == (char)character;
        buffer_puts(out, joins ? "{}" : "");
    }
}

static void put_tabular(struct buffer *out, const struct table *table)
{
    buffer_puts(out, "\\begin{table}[htbp]\n\\centering\n");
    buffer_puts(out, table->column_count > 7 ? "\\scriptsize\\setlength{\\tabcolsep}{3pt}\n"
                                             : "\\small\n");
    if (table->title) {
        buffer_puts(out, "\\caption{");
        put_text(out, table->title);
        buffer_puts(out, "}\n\\smallskip\n");
    }
    buffer_puts(out, "\\evenarmfit{%\n\\begin{tabular}{");
    for (size_t column = 0; column < table->column_count; column++)
        buffer_putc(out, table->columns[column].align == ALIGN_RIGHT ? 'r' : 'l');
    buffer_puts(out, "}\n\\toprule\n");
    for (size_t row = 0; row <= table_row_count(table); row++) {
        for (size_t column = 0; column < table->column_count; column++) {
            buffer_puts(out, column > 0 ? " & " : "");
            put_text(out, row == 0 ? table->columns[column].title
                                   : table_cell_at(table, row - 1, column)->text);
        }
        buffer_puts(out, row == 0 ? " \\\\\n\\midrule\n" : " \\\\\n");
    }
    buffer_puts(out, "\\bottomrule\n\\end{tabular}}\n");
    for (size_t i = 0; i < table->note_count; i++) {
        buffer_puts(out, i == 0 ? "\\par\\smallskip\\scriptsize\n" : "");
        put_text(out, table->notes[i]);
        buffer_putc(out, '\n');
    }
    buffer_puts(out, "\\end{table}\n");
}

static void put_table(struct buffer *out, const struct table *table, struct terminal terminal)
{
    (void)terminal;
    buffer_puts(out, preamble);
    put_tabular(out, table);
}

/* Writes a verdict, an entry or a paragraph: whichever it has of label, text, code and detail. */
static void put_prose(struct buffer *out, const struct block *block)
{
    buffer_puts(out, "\\noindent\\textbf{");
    put_text(out, block->label);
    buffer_puts(out, *block->label ? "} " : "}");
    put_text(out, block->text);
    if (*block->code) {
        buffer_puts(out, *block->text ? ": \\textsl{" : "\\textsl{");
        put_text(out, block->code);
        buffer_putc(out, '}');
    }
    struct buffer line = {0};
    for (const char *lines = block->detail; escape_next_line(&lines, &line);) {
        buffer_puts(out, "\\par\n");
        put_text(out, buffer_text(&line));
    }
    buffer_puts(out, "\\par\\smallskip\n");
    buffer_release(&line);
}

static void put_document(struct buffer *out, const struct document *document,
                         struct terminal terminal)
{
    (void)terminal;
    buffer_puts(out, preamble);
    for (size_t i = 0; i < document->count; i++) {
        const struct block *block = &document->blocks[i];
        if (block->kind == BLOCK_HEADING || block->kind == BLOCK_PLOT)
            continue;
        buffer_putc(out, '\n');
        if (block->is_folded)
            put_prose(
                out, &(struct block){.label = "", .text = block->detail, .code = "", .detail = ""});
        else if (block->kind == BLOCK_TABLE)
            put_tabular(out, &block->table);
        else
            put_prose(out, block);
    }
}

const struct format format_latex = {
    .name = "latex",
    .put_table = put_table,
    .put_document = put_document,
};
