#include "harness/extract/internal.h"
#include "harness/process/interrupt.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/buffer.h"
#include "schemas/util/random.h"
#include "tests/support/support.h"

#include <regex.h>

/* The value, or the refusal. */
static const char *read_with(const char *pattern, const char *text, enum metric_take take)
{
    struct metric metric = {0};
    struct error error;
    if (select_by_pattern(pattern, take, text, strlen(text), &metric, &error) == IMPORTED_FOUND)
        return test_format("%g", metric.real);
    return test_format("%s", error.message);
}

Test(pattern, a_cut_number_is_refused_with_its_cause)
{
    static const char *const cases[][3] = {
        {"([0-9.]+) ops", "1,234,567 ops", "with a comma"},
        {"n=([0-9]+)", "n=1,234, m=5", "with a comma"},
        {"n=([0-9]+),", "n=1,234, m=5", "with a comma"},
        {"n=([0-9]+).*", "n=12,34,567", "with a comma"},
        {"^([0-9]+)", "1,234", "with a comma"},
        {"time ([0-9.]+)", "time 1,9", "with a comma"},
        {"time ([0-9.]+)", "time 1.234,5", "with a comma"},
        {"([0-9]+) s", "-0,25 s", "with a comma"},
        {";([0-9.]+)", "a;1,5", "with a comma"},
        {"([0-9]+) ops", "1'234 ops", "thousands"},
        {"([0-9]+) ops", "1\u2019234 ops", "thousands"},
        {"n=([0-9]+)", "n=1_000_000", "thousands"},
        {"([0-9.]+) ops", "1\u202F234.5 ops", "thousands"},
        {"n=([0-9]+)", "n=1\u00A0234", "thousands"},
        {"([0-9]+) ops", "did 1 234 567 ops", "thousands"},
        {"n ([0-9]+)", "n 12 345", "thousands"},
        {"([0-9]+) ms", "9.99 ms", "its digits"},
        {"([0-9]+) ms", "t .5 ms", "its digits"},
        {"t=([0-9]+)", "t=10.01", "its digits"},
        {"t=([0-9]{2})", "t=123", "its digits"},
        {"t.*([0-9.]+) s", "t is 125 s", "its digits"},
        {"(\\.[0-9]+) s", "12.5 s", "its digits"},
        {"([0-9.]+) Ha", "E -1.5 Ha", "negative"},
        {"([0-9.]+) Ha", "E=-.5 Ha", "negative"},
        {"-?([0-9.]+) Ha", "-1.5 Ha", "negative"},
        {"(-?[0-9.]+) Ha", "E \u22121.5 Ha", "negative"},
        {"([0-9.]+)$", "5.25-1.50", "negative"},
        {"([0-9.]+E[-+][0-9]+)$", "1.0E+00-2.0E+00", "negative"},
        {"(-?[0-9]+) ms", "10-20 ms", "range"},
        {"t=([0-9.]+)", "t=9.0D-01", "exponent"},
        {"t=([0-9.]+)", "t=1.E5", "exponent"},
        {"t=([0-9.]+)", "t=1.0-100", "exponent"},
        {"t=([0-9.]+)", "t=1.5 \u00D7 10^3", "exponent"},
        {"t=([0-9.]+)", "t=1.5e\u22123", "exponent"},
        {"([0-9.]+) s", "1.5e3 s", "exponent"},
        {"([-+0-9.]+) s", "1.5D+03 s", "exponent"},
        {"([0-9.]+) s", "0.25-100 s", "exponent"},
        {"([0-9]+) s", "2^10 s", "exponent"},
        {"([0-9.]+)s", "real 1m2.5s", "several units"},
        {"real ([0-9]+)m", "real 0m2.5s", "several units"},
        {"([0-9.]+)s", "1h0m2s", "several units"},
        {"([0-9.]+) seconds", "2 minutes and 3.5 seconds", "several units"},
        {"([0-9.]+)s$", "took 1m 2s", "several units"},
        {"([0-9.]+)s WALL", "1m  3.50s WALL", "several units"},
        {"([0-9.]+) seconds", "0 days  1 hours  0 minutes  2.5 seconds.", "several units"},
        {"([0-9]+) minutes", "1 minutes  2.5 seconds", "several units"},
        {"([0-9]+) sec", "1 min. 5 sec.", "several units"},
        {"([0-9]+) Seconds", "1 Minute 5 Seconds", "several units"},
        {"([0-9]+)us", "1ms 250us", "several units"},
        {"([0-9]+)ms", "1ms 250\u00B5s", "several units"},
        {"([0-9.]+)$", "f -1.250-2.500", "negative"},
        {"([0-9.]+)$", "1.250-2.500-3.125", "negative"},
        {"([0-9.]+)elapsed", "1:02.50elapsed", "several units"},
        {"wall ([0-9.]+)", "wall 1:02.5", "several units"},
        {"([0-9]+)$", "1-00:00:05", "several units"},
        {"at ([0-9]+)", "at 0x1F", "not decimal"},
        {"([0-9]+) B", "0xff10 B", "not decimal"},
        {"([0-9]+) B", "n 0b101 B", "not decimal"},
        {"n=(.*)", "n=2d5", "not a finite number"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        const char *answer = read_with(cases[i][0], cases[i][1], TAKE_FIRST);
        cr_expect(strstr(answer, cases[i][2]), "%s on %s: %s", cases[i][0], cases[i][1], answer);
    }
}

Test(pattern, a_whole_number_is_read_whatever_stands_beside_it)
{
    static const char *const cases[][3] = {
        {"t=([-+0-9.eEdD]+)", "t=9.0D-01", "0.9"},
        {"t=(.*)", "t= -0.15d+01 ", "-1.5"},
        {"t=(.*)", "t=1.0-100", "1e-100"},
        {"t=(.*)", "t=0.25+101", "2.5e+100"},
        {"t=([^ ]+)", "t=\u22121.5e\u22122", "-0.015"},
        {"took ([0-9.]+)", "It took 1.5. Done", "1.5"},
        {"took ([0-9]+)", "It took 15. 3 remain", "15"},
        {"n=([0-9,]+)", "n=15, 200 more", "15"},
        {"^solve,([0-9]+)", "solve,100,250", "100"},
        {"([0-9]+)$", "solve,100,250", "250"},
        {"^([0-9]+)", "4,250,ok", "4"},
        {"^[0-9]+,([0-9]+)$", "4,250", "250"},
        {"^([0-9]+),", "4,250", "4"},
        {"^run1,([0-9]+)", "run1,250,300", "250"},
        {"t=([0-9.]+)", "t=1.5,2.5", "1.5"},
        {"\\[([0-9]+)", "[1,2,3]", "1"},
        {"\\(([0-9]+),[0-9]+\\)", "(3,4)", "3"},
        {"([0-9]+)$", "x-5", "5"},
        {"([0-9]+) ms", "10-20 ms", "20"},
        {"([0-9]+)", "10\u201320 ms", "10"},
        {"([0-9.]+)-[0-9]+ ms", "0.5-100 ms", "0.5"},
        {"([0-9.]+) ms", "1.5-2.5 ms", "2.5"},
        {"(-?[0-9.]+E[-+][0-9]+)$", "1.0E+00-2.0E+00", "-2"},
        {"([0-9]+) ms", "12 s, 3 ms each", "3"},
        {"([0-9]+) us", "5 ms 250 us", "250"},
        {"([0-9]+)s", "5M 3s", "3"},
        {"([0-9.]+) seconds", "0 days  0 hours  0 minutes  2.5 seconds.", "2.5"},
        {"^f [0-9.]+(-[0-9.]+)", "f 1.250-2.500-1.125", "-2.5"},
        {"([0-9]+) ms", "thread-1 250 ms", "250"},
        {"([0-9]+) ms", "2026-12-26 250 ms", "250"},
        {"gzip -([0-9])", "gzip -9", "9"},
        {"([0-9]+) s", "time-----5 s", "5"},
        {"([0-9]+) s", "time.....5 s", "5"},
        {"([0-9.]+)s", "real 0m59.1s", "59.1"},
        {"([0-9.]+)elapsed", "0:00:02.50elapsed", "2.5"},
        {"([0-9.]+)$", "rank3:12.5", "12.5"},
        {"([0-9.]+) s$", "12:30:01 5 s 7 s", "7"},
        {"^step [0-9]+ ([0-9]+)", "step 3 250", "250"},
        {"^step ([0-9]+) +[0-9]+", "step 3 250", "3"},
        {"([0-9]+) ms", "L2 250 ms", "250"},
        {"([0-9]+) ms", "0.5 250 ms", "250"},
        {"([0-9]+) ms", "rank 0 250 ms", "250"},
        {"([0-9]+)$", "run_1_250", "250"},
        {"x([0-9]+)", "grid 100x200", "200"},
        {"([0-9]+)/", "3/10", "3"},
        {"([0-9]+)d", "3d mesh", "3"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        const char *answer = read_with(cases[i][0], cases[i][1], TAKE_FIRST);
        cr_expect_str_eq(answer, cases[i][2], "%s on %s: %s", cases[i][0], cases[i][1], answer);
    }
    cr_expect_str_eq(read_with("[0-9]+", "100 200 300", TAKE_MEAN), "200");
}

static size_t choose(uint64_t *seed, size_t count)
{
    return (size_t)(random_mix(++*seed) % count);
}

/* Groups get no counted repeat: regexec() does not give their last iteration as POSIX does. */
static void put_random_pattern(struct buffer *pattern, uint64_t *seed, bool is_nested)
{
    static const char *const atoms[] = {"a",   "1",   " ",     "\\.", ".",        "[0-9.]", "[^ ]",
                                        "\\s", "\\W", "[]a-]", "\\t", "[[.-.]1]", "}",      "\xC3"};
    static const char *const anchors[] = {"^", "$", "\\b", "\\<", "\\>"};
    static const char *const repeats[] = {"", "", "?", "+", "*", "{2}", "{1,3}", "{,2}", "{2,}"};
    for (size_t count = 1 + choose(seed, 3); count > 0; count--) {
        size_t kind = is_nested ? 9 : choose(seed, 10);
        if (kind == 0) {
            buffer_puts(pattern, anchors[choose(seed, ARRAY_COUNT(anchors))]);
        } else if (kind < 4) {
            buffer_putc(pattern, '(');
            put_random_pattern(pattern, seed, true);
            if (kind == 1) {
                buffer_putc(pattern, '|');
                put_random_pattern(pattern, seed, true);
            }
            buffer_printf(pattern, ")%s", repeats[choose(seed, 3)]);
        } else {
            buffer_puts(pattern, atoms[choose(seed, ARRAY_COUNT(atoms))]);
            buffer_puts(pattern, repeats[choose(seed, ARRAY_COUNT(repeats))]);
        }
    }
}

static void expect_matches_of_regexec(const char *pattern, const char *text)
{
    regex_t regex;
    struct error error;
    struct match match;
    cr_assert_eq(regcomp(&regex, pattern, REG_EXTENDED | REG_NEWLINE), 0, "%s", pattern);
    struct matcher *matcher = matcher_create(pattern, text, strlen(text), &error);
    regoff_t length = (regoff_t)strlen(text);
    bool agrees = true;
    for (regoff_t from = 0; agrees && from <= length;) {
        regmatch_t spans[2] = {{from, length}};
        if (regexec(&regex, text, 2, spans, REG_STARTEND) != 0)
            break;
        from = spans[0].rm_eo + (spans[0].rm_eo == spans[0].rm_so);
        regmatch_t number = spans[regex.re_nsub > 0];
        if (number.rm_eo > number.rm_so)
            agrees = matcher_next(matcher, &match, &error) == IMPORTED_FOUND &&
                     match.number == text + number.rm_so && match.number_end == text + number.rm_eo;
    }
    if (!agrees || matcher_next(matcher, &match, &error) != IMPORTED_ABSENT)
        cr_assert_fail("/%s/ on \"%s\"", pattern, text);
    matcher_destroy(matcher);
    regfree(&regex);
}

Test(pattern, matches_are_those_of_the_c_library)
{
    static const char alphabet[] = "a112. ,\nt-]\xC3";
    uint64_t seed = 1;
    for (int i = 0; i < 2000; i++) {
        SCOPED(buffer_release) struct buffer pattern = {0};
        put_random_pattern(&pattern, &seed, false);
        char text[16] = "";
        for (size_t length = choose(&seed, sizeof text); length > 0; length--)
            text[length - 1] = alphabet[choose(&seed, sizeof alphabet - 1)];
        expect_matches_of_regexec(buffer_text(&pattern), text);
    }
    expect_matches_of_regexec("a)|\\`1|2\\'|\\Bt", "1a)1 tt 22");
    expect_matches_of_regexec("(1|12)(2|a)*", "122a 12");
}

/* Only a campaign that is loaded from a file has had its syntax checked. */
Test(pattern, wrong_syntax_is_refused)
{
    static const char *const patterns[] = {"(1", "1{2", "1{3,2}", "[1", "[9-0]", "*1", "(1|+)"};
    for (size_t i = 0; i < ARRAY_COUNT(patterns); i++)
        expect_contains(read_with(patterns[i], "1", TAKE_ONLY), "cannot compile");
}

static char *repeated(const char *piece, size_t count, const char *end)
{
    struct buffer text = {0};
    for (size_t i = 0; i < count; i++)
        buffer_puts(&text, piece);
    buffer_puts(&text, end);
    return buffer_take(&text);
}

/* The matcher refuses to read more than a fixed multiple of the text, so no clock is needed. */
Test(pattern, a_search_reads_the_text_a_bounded_number_of_times)
{
    SCOPED_FREE char *dots = repeated(".", 1000000, "\n5 ms");
    cr_expect_str_eq(read_with("([0-9.]+) ms", dots, TAKE_ONLY), "5");
    SCOPED_FREE char *ones = repeated("1 ", 20000, "");
    cr_expect_str_eq(read_with("[0-9]+", ones, TAKE_SUM), "20000");
    expect_contains(read_with("([0-9])( .*x)?", ones, TAKE_SUM), "quadratic");
}

Test(pattern, an_interrupt_ends_a_search)
{
    SCOPED_FREE char *dots = repeated(".", 100000, "\n5 ms");
    sigset_t previous;
    interrupt_hold(&previous);
    raise(SIGTERM);
    expect_contains(read_with("([0-9.]+) ms", dots, TAKE_ONLY), "interrupted");
    interrupt_clear();
    interrupt_release(&previous);
}
