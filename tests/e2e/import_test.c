#include "tests/support/support.h"

TestSuite(import, .init = scratch_enter, .fini = scratch_leave);

static void write_hyperfine(const char *path, const char *command, const char *times)
{
    scratch_write(path, test_format("{\"results\": [{\"command\": \"%s\", \"times\": [%s]}]}",
                                    command, times));
}

static json_t *comparisons_of(const char *arguments, int status)
{
    expect_status(shell("evenarm import %s --json verdict.json", arguments), status);
    return json_object_get(scratch_read_json("verdict.json"), "comparisons");
}

static const char *text_of(const json_t *comparisons, size_t index, const char *key)
{
    const json_t *value = json_object_get(json_array_get(comparisons, index), key);
    cr_assert_not_null(value, "comparison %zu has no %s", index, key);
    if (json_is_number(value))
        return test_format("%.4g", json_number_value(value));
    return json_is_string(value) ? json_string_value(value)
           : json_is_null(value) ? "null"
                                 : "other";
}

static const char *count_rows(const char *view)
{
    struct outcome outcome =
        shell("evenarm query --db h.db --format csv 'SELECT count(*) FROM %s' | tail -n 1 | "
              "tr -d '\\r\\n'",
              view);
    return outcome.out;
}

Test(import, two_files_get_an_unpaired_test_and_are_stored_once)
{
    write_hyperfine("main.json", "old/solve", "2, 2.1, 1.9, 2.05, 1.95");
    write_hyperfine("branch.json", "new/solve", "1, 1.05, 0.95, 1.025, 0.975");
    json_t *found = comparisons_of("main.json branch.json --db h.db", 0);
    cr_assert_eq(json_array_size(found), 1);
    cr_expect_str_eq(text_of(found, 0, "baseline"), "main");
    cr_expect_str_eq(text_of(found, 0, "arm"), "branch");
    cr_expect_str_eq(text_of(found, 0, "test"), "unpaired-mann-whitney");
    cr_expect_str_eq(text_of(found, 0, "ratio"), "0.5");
    cr_expect_str_eq(text_of(found, 0, "p"), "0.007937"); /* 2 / C(10, 5) */
    cr_expect_str_eq(text_of(found, 0, "verdict"), "lower");

    struct outcome again = shell("evenarm import main.json branch.json --db h.db");
    expect_status(again, 0);
    expect_contains(again.out, "unpaired");
    cr_expect_str_eq(count_rows("runs"), "1");
    cr_expect_str_eq(count_rows("launches"), "10");
}

Test(import, the_commands_of_one_hyperfine_file_are_its_arms)
{
    scratch_write("h.json", "{\"results\": [{\"command\": \"a\", \"times\": [1, 2, 3, 4]},"
                            "{\"command\": \"b\", \"times\": [5, 6, 7, 8, 0.1],"
                            " \"exit_codes\": [0, 0, 0, 0, 1]}]}");
    json_t *found = comparisons_of("h.json", 3);
    cr_expect_str_eq(text_of(found, 0, "arm"), "b");
    cr_expect_str_eq(text_of(found, 0, "verdict"), "higher");
    cr_expect_str_eq(text_of(comparisons_of("h.json --keep-failed", 0), 0, "verdict"),
                     "unresolved");
    cr_expect_eq(json_array_size(comparisons_of("h.json --keep-failed --arms files", 0)), 0);
}

Test(import, benchmarks_are_matched_by_name_and_a_summary_gives_no_claim)
{
    scratch_write("a/out.json",
                  "{\"benchmarks\": [{\"name\": \"gone\", \"stats\": {\"median\": 1}},"
                  "{\"name\": \"t\", \"stats\": {\"median\": 4}}]}");
    scratch_write("b/out.json",
                  "{\"benchmarks\": [{\"name\": \"t\", \"stats\": {\"median\": 1}}]}");
    json_t *found = comparisons_of("a/out.json b/out.json --label before --db h.db", 3);
    cr_assert_eq(json_array_size(found), 1);
    cr_expect_str_eq(text_of(found, 0, "baseline"), "before");
    cr_expect_str_eq(text_of(found, 0, "arm"), "b/out");
    cr_expect_str_eq(text_of(found, 0, "ratio"), "0.25");
    cr_expect_str_eq(text_of(found, 0, "p"), "null");
    cr_expect_str_eq(text_of(found, 0, "verdict"), "unresolved");
    expect_contains(scratch_read("verdict.json"), "only a summary");
    expect_contains(scratch_read("verdict.json"), "gone");
}

Test(import, one_bad_file_stores_nothing)
{
    write_hyperfine("good.json", "x", "1, 2");
    write_hyperfine("bad.json", "x", "1, \"slow\"");
    expect_status(shell("evenarm import good.json --db h.db"), 0);
    struct outcome outcome = shell("evenarm import good.json bad.json --db h.db");
    expect_status(outcome, 2);
    expect_contains(outcome.err, "bad.json: results[0]: times[1] is not a finite number");
    cr_expect_str_eq(count_rows("runs"), "1");
    expect_status(shell("evenarm import missing.json"), 2);
    expect_status(shell("evenarm import --db h.db"), 2);
}

Test(import, real_files_alone_and_together)
{
    static const char *const names[] = {"gbench",           "gbench-legacy",
                                        "hyperfine-v1",     "hyperfine-v2",
                                        "pytest-benchmark", "pytest-benchmark-nodata"};
    const char *all = "";
    for (size_t i = 0; i < 6; i++) {
        const char *path = test_outside(test_format("imports/%s.json", names[i]));
        expect_status(shell("evenarm import '%s' --db h.db", path), 0);
        all = test_format("%s '%s'", all, path);
    }
    expect_status(shell("evenarm import %s --db h.db", all), 3);
    cr_expect_str_eq(count_rows("runs"), "7");
}

Test(import, an_earlier_import_can_be_the_baseline)
{
    write_hyperfine("1.json", "solve", "8, 8.1, 7.9, 8.05, 7.95");
    write_hyperfine("2.json", "solve", "2, 2.025, 1.975, 2.0125, 1.9875");
    write_hyperfine("3.json", "solve", "1, 1.0125, 0.9875, 1.00625, 0.99375");
    expect_status(shell("evenarm import 1.json --db h.db --name nightly"), 0);
    const char *options = "--db h.db --name nightly --against nightly";
    json_t *found = comparisons_of(test_format("2.json %s", options), 0);
    cr_expect_str_eq(text_of(found, 0, "baseline"), "nightly");
    cr_expect_str_eq(text_of(found, 0, "ratio"), "0.25");
    cr_expect_str_eq(text_of(found, 0, "verdict"), "lower");
    for (int again = 0; again < 2; again++)
        cr_expect_str_eq(text_of(comparisons_of(test_format("3.json %s", options), 0), 0, "ratio"),
                         "0.5");
    expect_status(shell("evenarm import 1.json --db h.db --against weekly"), 2);
    expect_status(shell("evenarm import 1.json --against nightly"), 2);
    cr_expect_str_eq(count_rows("launches"), "15");
}

Test(import, stored_benchmarks_are_matched_by_name_however_they_were_laid_out)
{
    const char *two = "{\"results\": [{\"command\": \"a\", \"times\": [%d]},"
                      "{\"command\": \"b\", \"times\": [%d]}]}";
    expect_status(shell("printf '%s' 1 2 > old.json; printf '%s' 4 5 > mid.json; "
                        "printf '%s' 8 20 > new.json; evenarm import old.json --db h.db --name one "
                        "&& evenarm import old.json mid.json --db h.db --name two",
                        two, two, two),
                  0);
    json_t *found = comparisons_of("new.json --db h.db --against one", 0);
    cr_expect_str_eq(text_of(found, 1, "cell"), "b");
    cr_expect_str_eq(text_of(found, 1, "ratio"), "10");
    found = comparisons_of("new.json --db h.db --against two", 0);
    cr_expect_str_eq(text_of(found, 0, "ratio"), "2");
    cr_expect_str_eq(text_of(found, 1, "ratio"), "4");
}

Test(import, files_that_share_no_benchmark_say_so)
{
    scratch_write("a.json", "{\"benchmarks\": [{\"name\": \"x\", \"stats\": {\"data\": [1]}}]}");
    scratch_write("b.json", "{\"benchmarks\": [{\"name\": \"y\", \"stats\": {\"data\": [1]}}]}");
    cr_expect_eq(json_array_size(comparisons_of("a.json b.json", 3)), 0);
    expect_contains(scratch_read("verdict.json"), "shares no benchmark");
}
