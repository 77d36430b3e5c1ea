/* Users' text stays one cell of plain text. Real parsers judge that, where they are installed. */
#include "tests/collator/render/shown.h"

#include "collator/table/escape.h"
#include "schemas/util/array.h"
#include "schemas/util/random.h"

#include <fcntl.h>
#include <stdlib.h>

TestSuite(formats, .init = scratch_enter, .fini = scratch_leave);

static const char *const hostile[] = {
    "a|b,\"c\"<i>",
    "=1+1",
    "a\\|b\\",
    "*bold* _it_ `x` ~~y~~",
    "[l](http://e.org)",
    "www.e.org",
    "@someone",
    "$x^2$ #1 %&{}~",
    "</td><script>&amp;",
    "--x ``q'' ?` !`",
    "[1ex] *",
    "é ą 中 😀 µ",
    "\\input{x}",
    "]]> <!-- x",
    "2*3*4 6/6*",
};

static const char *table_as(const char *format, const char *const *names, size_t count)
{
    struct table table = {0};
    table_add_column(&table, "name", ALIGN_LEFT);
    table_add_column(&table, "time", ALIGN_RIGHT);
    for (size_t i = 0; i < count; i++) {
        table_add_text(&table, names[i]);
        table_add_real(&table, -1234.5e-3, UNIT_SECONDS);
    }
    FILE *stream = fopen("table", "w");
    struct error error;
    cr_assert(stream && table_print(&table, format, stream, &error));
    fclose(stream);
    table_release(&table);
    return scratch_read("table");
}

static void require_program(const char *name)
{
    if (shell("command -v %s", name).status != 0)
        cr_skip_test("%s is not installed", name);
}

Test(formats, text_aligns_wide_characters_and_defuses_controls)
{
    const char *names[] = {"中文", "e\xcc\x81", "a\nb\033[2J", "\xff\xe2\x80\x8b\xc2\x9b"};
    cr_assert_str_eq(table_as("text", names, 4),
                     "name        time\n"
                     "中文     -1.23 s\n"
                     "e\xcc\x81        -1.23 s\n"
                     "a b\xef\xbf\xbd[2J  -1.23 s\n"
                     "\xef\xbf\xbd\xe2\x80\x8b\xef\xbf\xbd       -1.23 s\n");
}

Test(formats, csv_quotes_text_and_leaves_numbers_whole)
{
    const char *names[] = {hostile[0], "=1+1", " @x", "a;b", "line\nbreak"};
    cr_assert_str_eq(table_as("csv", names, 5),
                     "name,time (seconds)\n\"a|b,\"\"c\"\"<i>\",-1.2345\n\"'=1+1\",-1.2345\n"
                     "\"' @x\",-1.2345\n\"a;b\",-1.2345\nline break,-1.2345\n");
}

/* Each row of the XML file has two cells, no element inside them, and the name in the first. */
static void expect_rows(const char *file, const char *const *names, size_t count)
{
    const char *shape = "concat(count(//tbody/tr), \" \", count(//td), \" \", count(//td/*))";
    cr_assert_str_eq(shell("xmllint --xpath '%s' %s", shape, file).out,
                     test_format("%zu %zu 0\n", count, 2 * count));
    for (size_t i = 0; i < count; i++)
        cr_assert_str_eq(shell("xmllint --xpath 'string(//tbody/tr[%zu]/td)' %s", i + 1, file).out,
                         test_format("%s\n", names[i]));
}

Test(formats, html_keeps_names_as_text)
{
    require_program("xmllint");
    table_as("html", hostile, ARRAY_COUNT(hostile));
    expect_rows("table", hostile, ARRAY_COUNT(hostile));
}

Test(formats, markdown_keeps_names_as_text_for_githubs_parser)
{
    require_program("xmllint");
    require_program("cmark-gfm");
    static const char marks[] = "\\`*_[]()<>|&~$#!@:./-+=1aw";
    const char *names[40];
    memcpy(names, hostile, sizeof hostile);
    uint64_t seed = 1;
    for (size_t i = ARRAY_COUNT(hostile); i < ARRAY_COUNT(names); i++) {
        char name[41] = "";
        for (size_t k = 0; k + 1 < sizeof name; k++)
            name[k] = marks[random_below(&seed, sizeof marks - 1)];
        names[i] = test_format("%s", name);
    }
    table_as("markdown", names, ARRAY_COUNT(names));
    expect_status(shell("cmark-gfm --unsafe -e table -e autolink -e strikethrough table > page"),
                  0);
    expect_rows("page", names, ARRAY_COUNT(names));
}

static void steady(struct staged *staged)
{
    stage_metric(staged, "wall_seconds", (double)(1 + staged->launch.arm) / staged->n);
    stage_metric(staged, "peak_rss_bytes", 4096);
}

/* Every place that takes a name has a hostile one. */
static const char *hostile_campaign(void)
{
    struct buffer yaml = {0};
    buffer_puts(&yaml, "arms: [{name: '1. <a>', args: [1]}, {name: '- $b_', args: [2]}]\ncells:\n");
    for (size_t i = 0; i < ARRAY_COUNT(hostile); i++) {
        buffer_printf(&yaml, "- vars: {n: %zu}\n  name: ", i + 1);
        yaml_put_text(&yaml, hostile[i]);
        buffer_putc(&yaml, '\n');
    }
    buffer_puts(&yaml, "assert: [{name: '<b>&%', holds: 'cell.name == \"`<u>`\"'}]\n"
                       "tables: [{name: '</svg> 中 #', note: '# <p>', scaling: wall_seconds, "
                       "over: {name: '<x>', value: n}}]\n");
    return shown_buffer(&yaml);
}

Test(formats, whole_reports_are_well_formed)
{
    require_program("xmllint");
    require_program("cmark-gfm");
    struct report *report = shown_report(hostile_campaign(), steady);
    struct buffer junit = {0};
    struct error error;
    cr_assert(render_junit(report, &junit, &error) && render_plots(report, "plots", &error));
    report_destroy(report);
    scratch_write("junit.xml", shown_buffer(&junit));
    scratch_write("report.html", shown_as("html", NULL, hostile_campaign(), steady));
    scratch_write("report.md", shown_as("markdown", NULL, hostile_campaign(), steady));
    expect_status(shell("(echo '<div>'; cmark-gfm --unsafe -e table report.md; echo '</div>') > md"
                        " && xmllint --noout md junit.xml report.html plots/*.svg"),
                  0);
    const char *strays = "count(//script | //i | //u | //b | //ol | //em | //*[@src] | //link)";
    cr_assert_str_eq(shell("xmllint --xpath '%s' md report.html", strays).out, "0\n0\n");
}

Test(formats, latex_escapes_its_special_characters)
{
    const char *names[] = {"[a]_b\\c{%}", "--中"};
    const char *latex = table_as("latex", names, 2);
    expect_contains(latex, "{[}a{]}\\_b\\textbackslash{}c\\{\\%\\} & -1.23 s \\\\\n");
    expect_contains(latex, "-{}-\\protect\\evenarmchar{中}{4E2D} &");
}

Test(formats, latex_compiles)
{
    require_program("pdflatex");
    struct buffer letters = {0};
    for (uint32_t character = 1; character < 0x200; character++)
        escape_put_character(&letters, character);
    table_as("latex", (const char *[]){shown_buffer(&letters)}, 1);
    scratch_write("report.tex", shown_as("latex", NULL, hostile_campaign(), steady));
    scratch_write("paper.tex", "\\documentclass{article}\\begin{document}"
                               "\\input{report}\\input{./table}\\end{document}\n");
    expect_status(shell("pdflatex -interaction=nonstopmode -halt-on-error paper"), 0);
}

Test(formats, no_color_is_heeded)
{
    int master = posix_openpt(O_RDWR | O_NOCTTY);
    if (master < 0)
        cr_skip_test("there is no pseudo-terminal");
    FILE *terminal = fdopen(master, "w");
    setenv("TERM", "xterm", 1);
    setenv("NO_COLOR", "", 1);
    cr_assert(terminal_of(terminal).color);
    setenv("NO_COLOR", "1", 1);
    cr_assert_not(terminal_of(terminal).color);
    fclose(terminal);
}

Test(formats, a_full_disk_and_an_unknown_format_are_errors)
{
    struct table table = {0};
    table_add_column(&table, "name", ALIGN_LEFT);
    FILE *full = fopen("/dev/full", "w");
    struct error error;
    cr_assert_not(table_print(&table, "pdf", full, &error));
    cr_assert_eq(error.status, STATUS_BAD_INPUT);
    cr_assert_not(table_print(&table, NULL, full, &error));
    cr_assert_eq(error.status, STATUS_INCOMPLETE);
    fclose(full);
    table_release(&table);
}
