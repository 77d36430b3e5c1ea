#include "schemas/util/buffer.h"
#include "schemas/util/file.h"
#include "schemas/util/json.h"
#include "schemas/util/number.h"
#include "schemas/util/text.h"
#include "tests/support/support.h"

#include <errno.h>
#include <stdlib.h>

TestSuite(util, .init = scratch_enter, .fini = scratch_leave);

static void expect_decodes(const char *bytes, size_t size, const char *expected)
{
    struct error error;
    char *text = text_decode(bytes, size, "f", NULL, &error);
    cr_assert_not_null(text, "%s", error.message);
    cr_expect_str_eq(text, expected);
    free(text);
}

Test(util, ordinary_encodings_give_the_same_text)
{
    expect_decodes("\xEF\xBB\xBF\xC3\xA9\r\nb\r", 9, "\xC3\xA9\nb\n");
    expect_decodes("\xFF\xFE\xE9\0\r\0\n\0", 8, "\xC3\xA9\n");
    expect_decodes("\xFE\xFF\0\xE9\0\n", 6, "\xC3\xA9\n");
    expect_decodes("", 0, "");
}

Test(util, utf16_without_a_mark_is_refused_by_name)
{
    struct error error;
    cr_assert_null(text_decode("a\0b\0", 4, "f", NULL, &error));
    expect_contains(error.message, "f:1:2: byte 0x00");
    expect_contains(error.message, "UTF-16 with no byte-order mark");
}

Test(util, latin1_is_refused_with_its_place)
{
    struct error error;
    cr_assert_null(text_decode("ab\nca\xE9!", 7, "f", NULL, &error));
    expect_contains(error.message, "f:2:3: byte 0xE9");
    cr_expect_eq(error.status, STATUS_BAD_INPUT);
}

Test(util, an_endless_file_stops_at_the_limit)
{
    struct error error;
    cr_assert_null(file_read("/dev/zero", MEBIBYTE, NULL, &error));
    expect_contains(error.message, "limit of 1 MiB");
}

Test(util, a_kept_file_is_never_replaced)
{
    struct error error;
    cr_assert(file_write("f", "one", 3, FILE_KEEP_OLD, &error));
    cr_assert_not(file_write("f", "two", 3, FILE_KEEP_OLD, &error));
    cr_expect_eq(errno, EEXIST);
    cr_expect_str_eq(scratch_read("f"), "one");
    cr_expect_str_eq(shell("ls -A").out, "f\n");
}

Test(util, shell_words_come_back_unchanged)
{
    const char *words[] = {"plain", "", "a b", "it's", "$(id)`id`", "A=1", "*", "~", "a\nb"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        struct buffer word = {0};
        buffer_put_shell_word(&word, words[i]);
        cr_expect_str_eq(shell("printf '[%%s]' %s", word.data).out, test_format("[%s]", words[i]));
        buffer_release(&word);
    }
}

Test(util, quantities_are_read_with_their_units)
{
    double value = 0;
    int64_t bytes = 0;
    cr_expect(number_parse_seconds("1h30m", &value) && value == 5400);
    cr_expect(number_parse_seconds("250ms", &value) && value == 0.25);
    cr_expect(number_parse_bytes("1.5GiB", &bytes) && bytes == 1610612736);
    cr_expect(number_parse_bytes("2 GB", &bytes) && bytes == 2000000000);
    const char *wrong[] = {"", "nan", "inf", "0x10", "1,5", "1e999", "--1", "5 parsecs"};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
        cr_expect(!number_parse_real(wrong[i], &value) && !number_parse_seconds(wrong[i], &value) &&
                      !number_parse_bytes(wrong[i], &bytes),
                  "%s", wrong[i]);
}

Test(util, quantities_are_scaled_for_reading)
{
    cr_expect_str_eq(number_format_bytes(2474639).text, "2.36 MiB");
    cr_expect_str_eq(number_format_bytes(12).text, "12 B");
    cr_expect_str_eq(number_format_seconds(0.0147).text, "14.7 ms");
    cr_expect_str_eq(number_format_real(0.1).text, "0.1");
}

Test(util, slips_get_a_suggestion)
{
    const char *keys[] = {"name", "ranks", "threads"};
    cr_expect_str_eq(text_suggest("rank", keys, 3), "ranks");
    cr_expect_str_eq(text_suggest("nmae", keys, 3), "name");
    cr_expect_null(text_suggest("colour", keys, 3));
}

Test(util, a_newer_format_asks_for_an_upgrade)
{
    struct error error;
    cr_assert_not(schema_check("evenarm.x/2", "evenarm.x/1", (struct place){.file = "f"}, &error));
    expect_contains(error.message, "upgrade");
}
