/* An import compares only like with like, and exits with 3 when it could not compare. */
#include "tests/support/support.h"

TestSuite(import_matching, .init = scratch_enter, .fini = scratch_leave);

/* Single quotes stand for double ones. */
static void write_list(const char *path, const char *key, const char *entries)
{
    char *text = (char *)test_format("{'%s': [%s]}", key, entries);
    for (char *at = strchr(text, '\''); at; at = strchr(at, '\''))
        *at = '"';
    scratch_write(path, text);
}

static const char *command(const char *name, const char *parameters, int seconds)
{
    return test_format("{'command': '%s', 'parameters': {%s}, 'times': [%d]}", name, parameters,
                       seconds);
}

static const char *row(const char *name, const char *members, int time)
{
    return test_format("{'name': '%s', 'real_time': %d%s%s}", name, time, *members ? ", " : "",
                       members);
}

static const char *both(const char *first, const char *second)
{
    return test_format("%s, %s", first, second);
}

/* Each comparison is "cell|arm|ratio;", with a ratio of 0 where there is none. */
static void expect_compared(const char *arguments, int status, const char *expected)
{
    expect_status(shell("evenarm import %s --json verdict.json", arguments), status);
    const json_t *all = json_object_get(scratch_read_json("verdict.json"), "comparisons");
    const char *found = "";
    for (size_t i = 0; i < json_array_size(all); i++) {
        const json_t *item = json_array_get(all, i);
        found = test_format("%s%s|%s|%g;", found, json_string_value(json_object_get(item, "cell")),
                            json_string_value(json_object_get(item, "arm")),
                            json_number_value(json_object_get(item, "ratio")));
    }
    cr_expect_str_eq(found, expected, "%s: %s", arguments, found);
}

Test(import_matching, hyperfine_parameters_tell_commands_apart)
{
    const char *four = command("make", "'jobs': '4'", 1);
    write_list("a.json", "results", both(command("make", "'jobs': '1'", 4), four));
    write_list("b.json", "results", both(four, command("make", "'jobs': {'value': '2'}", 2)));
    expect_compared("a.json b.json", 3, "make (jobs=4)|b|1;");
    expect_compared("b.json", 0, "b|make (jobs=2)|2;");

    write_list("a.json", "results", command("old 1", "'n': '1'", 4));
    write_list("b.json", "results", command("new 1", "'n': '1'", 2));
    write_list("c.json", "results", command("new 2", "'n': '2'", 2));
    expect_compared("a.json b.json", 0, "old 1|b|0.5;");
    expect_compared("a.json c.json", 3, "old 1|c|0;");
    expect_compared("a.json c.json --trust-names", 0, "old 1|c|0.5;");
}

/* Older imports were stored without parameters, and must still match by name. */
Test(import_matching, a_parameter_inside_a_number_leaves_the_name_alone)
{
    write_list("a.json", "results", both(command("f 1000", "", 2), command("f 2000", "", 4)));
    write_list("b.json", "results",
               both(command("f 1000", "'n': '1'", 1), command("f 2000", "'n': '2'", 1)));
    expect_status(shell("evenarm import a.json --db h.db --name n"), 0);
    expect_compared("b.json --db h.db --against n", 0, "f 1000|b|0.5;f 2000|b|0.25;");
}

Test(import_matching, a_scan_compares_its_commands_at_each_value)
{
    write_list(
        "a.json", "results",
        both(both(command("old 1 -v", "'n': '1'", 2), command("new 1 -v", "'n': '1'", 1)),
             both(command("old 10 -v", "'n': '10'", 20), command("new 10 -v", "'n': '10'", 5))));
    expect_compared("a.json --db h.db --name n", 0, "n=1|new * -v|0.5;n=10|new * -v|0.25;");
    expect_status(shell("sed 's/\\[5]/[10]/' a.json > b.json"), 0);
    expect_compared("b.json --db h.db --against n", 0,
                    "old 1 -v|b|1;new 1 -v|b|1;old 10 -v|b|1;new 10 -v|b|2;");
}

Test(import_matching, one_name_twice_is_neither_pooled_nor_matched_by_position)
{
    static const char *const differences[][2] = {
        {"'family_index': 0", "'family_index': 1"},
        {"'per_family_instance_index': 0", "'per_family_instance_index': 1"},
        {"'repetition_index': 0", "'repetition_index': 0"},
        {"'label': 'x'", "'label': 'y'"},
    };
    for (size_t i = 0; i < 4; i++) {
        write_list("a.json", "benchmarks",
                   both(row("t", differences[i][0], 1), row("t", differences[i][1], 9)));
        expect_compared("a.json a.json --label a --label b", 3, "t|b|0;t #2|b|0;");
    }
    expect_compared("a.json a.json --label a --label b --trust-names", 0, "t|b|1;t #2|b|1;");
    write_list(
        "b.json", "benchmarks",
        both(row("new", "", 1), both(row("t", "'label': 'x'", 1), row("t", "'label': 'y'", 18))));
    expect_compared("a.json b.json --trust-names", 0, "t|b|1;t #2|b|2;");
    write_list("b.json", "benchmarks", row("t", "", 9));
    expect_status(shell("evenarm import a.json --db h.db --name n"), 0);
    expect_compared("b.json --db h.db --against n", 3, "t|b|0;");
}

Test(import_matching, threads_labels_units_and_counters)
{
    write_list("a.json", "benchmarks", row("t", "'threads': 1, 'label': 'html'", 2000));
    write_list("b.json", "benchmarks", row("t", "'threads': 8", 1));
    write_list("c.json", "benchmarks", row("t", "'label': 'jpeg'", 1));
    write_list("d.json", "benchmarks",
               both(row("t", "'repetition_index': 0, 'label': '3 hits', 'time_unit': 'us'", 1),
                    row("t", "'repetition_index': 1, 'label': '4 hits', 'time_unit': 'us'", 1)));
    expect_compared("a.json b.json", 3, "");
    expect_compared("a.json c.json", 3, "t|c|0;");
    expect_compared("a.json d.json", 0, "t|d|0.5;");
    expect_status(shell("evenarm import a.json --db h.db --name n"), 0);
    expect_compared("c.json --db h.db --against n", 3, "t|c|0;");

    write_list("a.json", "benchmarks", row("t", "'miss#': 10, 'miss%': 1", 1));
    write_list("b.json", "benchmarks", row("t", "'miss#': 20, 'miss%': 3", 1));
    expect_compared("a.json b.json", 0, "t|b|1;t|b|2;t|b|3;");
}

static const char *pytest_entry(const char *file, int size, unsigned address)
{
    return test_format("{'name': 't[0]', 'fullname': '%s::t[0]', 'stats': {'data': [1]},"
                       " 'params': {'size': [%d], 'f': '<function f at 0x%x>'}}",
                       file, size, address);
}

Test(import_matching, pytest_parameters_and_files)
{
    write_list("a.json", "benchmarks", pytest_entry("x.py", 1, 0x7fa));
    write_list("b.json", "benchmarks", pytest_entry("x.py", 1, 0x7fb));
    write_list("c.json", "benchmarks", pytest_entry("x.py", 2, 0x7fa));
    write_list("d.json", "benchmarks", pytest_entry("y.py", 1, 0x7fa));
    write_list("e.json", "benchmarks", row("x.py::t[0]", "", 1));
    expect_compared("a.json b.json", 0, "x.py::t[0]|b|1;");
    expect_compared("a.json c.json", 3, "x.py::t[0]|c|0;");
    expect_compared("a.json d.json", 3, "");
    expect_compared("a.json e.json", 3, "x.py::t[0]|e|0;");
}

Test(import_matching, a_failed_or_lost_benchmark_is_incomplete_and_a_new_one_is_not)
{
    const char *kept = row("t", "", 1);
    write_list("one.json", "benchmarks", kept);
    write_list("two.json", "benchmarks", both(kept, row("u", "", 1)));
    write_list("error.json", "benchmarks", both(kept, row("u", "'error_occurred': true", 0)));
    write_list("skip.json", "benchmarks", both(kept, row("u", "'skipped': true", 0)));
    expect_compared("one.json two.json", 0, "t|two|1;");
    expect_compared("two.json one.json", 3, "t|one|1;");
    expect_compared("error.json", 3, "");
    expect_compared("error.json two.json", 3, "t|two|1;");
    expect_compared("two.json skip.json", 3, "t|skip|1;");
    expect_compared("skip.json - < skip.json", 0, "t|stdin|1;");
}

Test(import_matching, a_near_miss_gets_its_cause)
{
    static const char *const cases[][2] = {
        {"echo '[info] 4096 cells'; cat a.json", "text before the JSON"},
        {"cat a.json; echo done", "text after the JSON"},
        {"cat a.json a.json", "a second JSON document"},
        {"echo [; cat a.json; echo ]", "a list of documents"},
        {"head -c 30 a.json", "ends early"},
        {"gzip < a.json", "compressed with gzip"},
        {"echo command,mean,stddev", "CSV"},
        {"echo '| Command | Mean [s] |'", "--export-json"},
        {"true", "it is empty"},
    };
    write_list("a.json", "benchmarks", row("t", "", 1));
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct outcome outcome = shell("(%s) > b.json; evenarm import b.json", cases[i][0]);
        expect_status(outcome, 2);
        expect_contains(outcome.err, cases[i][1]);
    }
}

Test(import_matching, an_edited_baseline_is_named_until_it_is_imported_again)
{
    const char *date = "sqlite3 h.db 'SELECT started FROM stored_run WHERE id = 1'";
    write_list("a.json", "benchmarks", row("t", "", 1));
    write_list("b.json", "benchmarks", row("t", "", 2));
    expect_status(shell("evenarm import a.json --db h.db --name n"), 0);
    const char *started = shell("%s", date).out;
    expect_status(shell("sqlite3 h.db 'UPDATE stored_value SET value = 4 * value'"), 0);
    expect_compared("b.json --db h.db --against n", 3, "t|b|0.5;");
    expect_contains(scratch_read("verdict.json"), "was edited in its database");
    expect_status(shell("evenarm import a.json --db h.db --name n"), 0);
    expect_compared("b.json --db h.db --against n", 0, "t|b|2;");
    cr_expect_str_eq(shell("%s", date).out, started);
    expect_status(shell("sqlite3 h.db 'DELETE FROM stored_launch WHERE run_id = 1'"), 0);
    expect_status(shell("evenarm import a.json --db h.db --name n"), 0);
    expect_compared("b.json --db h.db --against n", 0, "t|b|2;");
}

Test(import_matching, an_incomplete_baseline_is_named)
{
    write_list("a.json", "benchmarks", row("t", "'label': 'html'", 1));
    write_list("b.json", "benchmarks", row("t", "'label': 'jpeg'", 1));
    expect_compared("a.json b.json --db h.db", 3, "t|b|0;");
    expect_compared("b.json --db h.db --against $(sqlite3 h.db 'SELECT run FROM stored_run')", 3,
                    "t|b|1;");
    expect_contains(scratch_read("verdict.json"), "is incomplete; name another");
    expect_status(shell("sqlite3 h.db 'UPDATE stored_run SET complete = 1, campaign = id, "
                        "started = 2000'"),
                  0);
    expect_compared("b.json --db h.db --name again --against 1", 3, "t|b|1;");
}
