#include "schemas/yaml/yaml.h"
#include "tests/support/support.h"

static struct arena arena;
static struct error error;

static void release(void)
{
    arena_release(&arena);
}

TestSuite(yaml, .fini = release);

static const struct yaml_node *parse(const char *text)
{
    const struct yaml_node *root = yaml_parse(text, strlen(text), "f", &arena, &error);
    cr_assert(root, "%s", error.message);
    return root;
}

static void expect_refused(const char *text, const char *message)
{
    cr_assert_null(yaml_parse(text, strlen(text), "f", &arena, &error), "%.60s", text);
    cr_expect_eq(error.status, STATUS_BAD_INPUT);
    expect_contains(error.message, message);
}

static const struct yaml_node *value(const char *text)
{
    return yaml_get(parse(test_format("k: %s", text)), "k");
}

Test(yaml, remembers_places_in_characters)
{
    const struct yaml_node *list = yaml_get(parse("# c\né: [ü, \"x\", {a: 1}]\n"), "é");
    static const int columns[] = {5, 8, 13};
    for (size_t i = 0; i < 3; i++) {
        cr_expect_eq(list->items[i].place.line, 2);
        cr_expect_eq(list->items[i].place.column, columns[i]);
    }
}

Test(yaml, reads_json_indented_with_tabs_and_lists_closed_under_their_key)
{
    cr_expect_eq(yaml_get(parse("{\n\t\"a\": [\n\t\t1,\n\t\t2\n\t],\"b\":3\n}\n"), "a")->count, 2);
    cr_expect_eq(yaml_get(parse("a: [\n  1,\n  2,\n]\n"), "a")->count, 2);
    cr_expect_str_eq(value("\"\\ud83d\\ude00\"")->text, "\xF0\x9F\x98\x80");
}

Test(yaml, own_keys_outrank_merged_ones)
{
    const struct yaml_node *map = yaml_get(parse("a: &a {x: 1, y: 2}\nb: {y: 3, <<: *a}"), "b");
    cr_expect_eq(map->count, 2);
    cr_expect_str_eq(yaml_get(map, "x")->text, "1");
    cr_expect_str_eq(yaml_get(map, "y")->text, "3");
}

Test(yaml, names_the_cause_of_broken_files)
{
    expect_refused("", "f: the file is empty");
    expect_refused("a: 1\nb: 2\na: 3", "f:3:1: \"a\" is given twice; first on line 1");
    expect_refused("a:\n\t- 1\n", "indented with tabs");
    expect_refused("a:\u00A0x\nb: 1\n", "no-break space");
    expect_refused("// note\n{\"a\": 1}", "begins with #");
    expect_refused("```yaml\na: 1\n```", "Markdown fence");
    expect_refused("a: [1, 2\nb: 3\n", "not valid YAML");
    expect_refused("a: 1\n---\nb: 2", "f:2:1: a second document");
    expect_refused("a: &a [*a]", "no anchor &a");
    expect_refused("a: *.so", "put it in quotes");
    expect_refused("a: \"x\\0y\"", "NUL");
    expect_refused("[a]: 1", "a key must be a text");
}

Test(yaml, refuses_what_passes_a_limit)
{
    struct buffer text = {0};
    buffer_puts(&text, "a0: &a0 x\n");
    for (int i = 1; i < 30; i++)
        buffer_printf(&text, "a%d: &a%d [*a%d, *a%d, *a%d]\n", i, i, i - 1, i - 1, i - 1);
    expect_refused(text.data, "limit of 500000 values");
    buffer_clear(&text);
    buffer_puts(&text, "a0: &a0 x\n");
    for (int i = 1; i < 100; i++)
        buffer_printf(&text, "a%d: &a%d [*a%d]\n", i, i, i - 1);
    expect_refused(text.data, "limit of 64 levels");
    buffer_clear(&text);
    for (int i = 0; i < 100000; i++)
        buffer_putc(&text, '[');
    expect_refused(text.data, "limit of 64 levels");
    buffer_clear(&text);
    buffer_puts(&text, "- &a x\n");
    for (int i = 0; i <= YAML_MAX_ALIASES; i++)
        buffer_puts(&text, "- *a\n");
    expect_refused(text.data, "limit of 10000 aliases");
    static const char *const floods[][2] = {
        {"[a,", "brackets"}, {"\n", "blank lines"}, {"%TAG ! x\n", "directives"}};
    for (size_t i = 0; i < sizeof floods / sizeof *floods; i++) {
        buffer_clear(&text);
        for (int j = 0; j < 150000; j++)
            buffer_puts(&text, floods[i][0]);
        expect_refused(text.data, floods[i][1]);
    }
    buffer_release(&text);
}

Test(yaml, a_scalar_takes_the_type_that_is_asked_for)
{
    const char *text = NULL;
    bool flag = true;
    int count = 0;
    double real = 0;
    cr_expect(yaml_text(value("no"), &text, &error) && strcmp(text, "no") == 0);
    cr_expect(yaml_boolean(value("No"), &flag, &error) && !flag);
    cr_expect(yaml_int(value("\"6\""), 1, 9, &count, &error) && count == 6);
    cr_expect(yaml_int(value("010"), 1, 99, &count, &error) && count == 10);
    cr_expect(yaml_int(value("1e3"), 1, 9999, &count, &error) && count == 1000);
    cr_expect(yaml_real(value("1e-4"), &real, &error) && real == 1e-4);
    cr_expect(yaml_fraction(value("2.5 %"), &real, &error) && real == 0.025);
    cr_expect(!yaml_int(value("6.5"), 1, 9, &count, &error));
    cr_expect_str_eq(error.message, "f:1:4: \"k\" must be a whole number from 1 to 9, not \"6.5\"");
    cr_expect(!yaml_real(value("0,5"), &real, &error));
    cr_expect(!yaml_text(value(""), &text, &error));
    expect_contains(error.message, "f:1:1: \"k\" has no value");
    cr_expect(!yaml_text(value("{size}"), &text, &error));
    expect_contains(error.message, "write \"{size}\"");
}

Test(yaml, reads_times_as_slurm_does)
{
    static const struct {
        const char *text;
        double seconds;
    } cases[] = {{"4:00", 240},      {"2-12", 216000}, {"1:30:00", 5400}, {"1-0:1", 86460},
                 {"1-1:1:1", 90061}, {"90", 90},       {"1h30m", 5400},   {"1e-3", 0.001}};
    double seconds = 0;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        cr_expect(yaml_seconds(value(cases[i].text), &seconds, &error) &&
                      seconds == cases[i].seconds,
                  "%s", cases[i].text);
    cr_expect(!yaml_seconds(value("1:2:3:4"), &seconds, &error));
    cr_expect(!yaml_seconds(value("5 fortnights"), &seconds, &error));
    cr_expect(!yaml_seconds(value("0"), &seconds, &error));
}

Test(yaml, quoted_text_reads_back)
{
    static const char text[] = " a\"b\\c\n\t\x01\x7f: #é {x} '\xC2\x85\xE2\x80\xA8\xEF\xBB\xBF ";
    struct buffer quoted = {0};
    yaml_put_text(&quoted, text);
    cr_expect_str_eq(value(quoted.data)->text, text);
    buffer_release(&quoted);
}
