#include "schemas/importers/importer.h"
#include "tests/support/support.h"

static struct imported_file *file;
static struct error error;

static void release(void)
{
    imported_file_destroy(file);
    file = NULL;
}

TestSuite(importers, .fini = release);

static bool take(json_t *document, bool keep_failed)
{
    release();
    if (document)
        file = imported_file_create(document, &(struct imported_options){keep_failed}, &error);
    json_decref(document);
    return file != NULL;
}

/* Single quotes stand for double ones. */
static json_t *parse(const char *quoted)
{
    char *text = (char *)test_format("%s", quoted);
    for (char *at = strchr(text, '\''); at; at = strchr(at, '\''))
        *at = '"';
    return imported_json_parse(text, strlen(text), "in.json", &error);
}

static void load(const char *text)
{
    cr_assert(take(parse(text), false), "%s", error.message);
}

static void load_outside(const char *name)
{
    const char *path = test_outside(test_format("imports/%s", name));
    cr_assert(take(imported_json_read(path, &error), false), "%s", error.message);
}

static const char *refusal(const char *text)
{
    cr_assert_not(take(parse(text), false), "%s", text);
    cr_expect_eq(error.status, STATUS_BAD_INPUT);
    return error.message;
}

/* The samples, with "~" before a summary, or "-" if there are none. */
static const char *shown(const char *name, const char *metric)
{
    const struct imported_benchmark *benchmark = imported_file_find(file, name);
    cr_assert_not_null(benchmark, "no benchmark %s", name);
    const struct imported_series *series = imported_benchmark_find(benchmark, metric);
    if (!series)
        return "-";
    const char *text = series->is_summary ? "~" : "";
    for (size_t i = 0; i < series->count; i++)
        text = test_format("%s%s%g", text, i ? " " : "", series->values[i]);
    return text;
}

Test(importers, hyperfine_1_memory_is_a_running_maximum_and_is_left_out)
{
    load("{'results': [{'command': 'big', 'times': [1, 2], 'memory_usage_byte': [9, 9]},"
         "{'command': 'big', 'times': ['0.5'], 'memory_usage_byte': [9]},"
         "{'command': 'old', 'mean': 3, 'median': 4}]}");
    cr_expect_str_eq(shown("big", "wall_seconds"), "1 2");
    cr_expect_str_eq(shown("big", "peak_rss_bytes"), "-");
    cr_expect_str_eq(shown("big #2", "wall_seconds"), "0.5");
    cr_expect_str_eq(shown("old", "wall_seconds"), "~4");
    expect_contains(file->caveat, "memory_usage_byte");
}

Test(importers, a_failed_run_is_no_sample_unless_asked_for)
{
    const char *text = "{'results': [{'command': 'x', 'times': [1, 0.01, 0.02, 2],"
                       "'exit_codes': [0, 1, null, 0]}]}";
    load(text);
    cr_expect_str_eq(shown("x", "wall_seconds"), "1 2");
    cr_expect_eq(file->benchmarks->failed, 2);
    cr_assert(take(parse(text), true));
    cr_expect_str_eq(shown("x", "wall_seconds"), "1 0.01 0.02 2");
}

Test(importers, hyperfine_2)
{
    load("{'schema_version': 2, 'results': [{'command': './x', 'name': 'x', 'measurements': ["
         "{'time_wall_clock': {'value': 1, 'unit': 'second'}, 'instructions': {'value': 7},"
         " 'memory_peak_resident': {'value': 4096.0, 'unit': 'byte'}, 'exit_code': 0},"
         "{'time_wall_clock': {'value': 9, 'unit': 'second'}, 'exit_code': 3},"
         "{'time_wall_clock': {'value': 2}, 'instructions': {'value': null}}]}]}");
    cr_expect_str_eq(shown("x", "wall_seconds"), "1 2");
    cr_expect_str_eq(shown("x", "peak_rss_bytes"), "4096");
    cr_expect_str_eq(shown("x", "instructions"), "7");
}

static const char mixed_rows[] =
    "{'context': {}, 'benchmarks': ["
    "{'name': 'a', 'run_type': 'iteration', 'real_time': 1500, 'time_unit': 'us', 'hits/s': 4},"
    "{'name': 'a', 'run_type': 'iteration', 'real_time': 2.5, 'time_unit': 'ms', 'hits/s': NaN},"
    "{'name': 'a_mean', 'run_name': 'a', 'run_type': 'aggregate', 'aggregate_name': 'mean',"
    " 'real_time': 99},"
    "{'name': 'a_BigO', 'run_type': 'aggregate', 'big_o': 'N', 'real_coefficient': -Infinity},"
    "{'name': 'b_mean', 'run_type': 'aggregate', 'aggregate_name': 'mean', 'real_time': 3},"
    "{'name': 'b_median', 'run_type': 'aggregate', 'aggregate_name': 'median', 'real_time': 4},"
    "{'name': 'b_cv', 'run_type': 'aggregate', 'aggregate_name': 'cv', 'real_time': -nan},"
    "{'name': 'NaN', 'skipped': true, 'skip_message': 'no GPU', 'real_time': 0},"
    "{'name': 'old', 'real_time': 5, 'cpu_time': 6}, {'name': 'old_stddev', 'real_time': 1},"
    "{'name': 'moving_mean', 'real_time': 7}]}";

Test(importers, google_benchmark_rows_are_sorted_out)
{
    load(mixed_rows);
    cr_expect_eq(file->benchmark_count, 5);
    cr_expect_str_eq(shown("a", "wall_seconds"), "0.0015 0.0025");
    cr_expect_str_eq(shown("a", "hits_s"), "4");
    cr_expect_str_eq(shown("b", "wall_seconds"), "~4e-09");
    cr_expect_str_eq(shown("NaN", "wall_seconds"), "-");
    cr_expect_str_eq(imported_file_find(file, "NaN")->cause, "no GPU");
    cr_expect_str_eq(shown("old", "cpu_seconds"), "6e-09");
    cr_expect_str_eq(shown("old", "wall_seconds"), "5e-09");
    cr_expect_str_eq(shown("moving_mean", "wall_seconds"), "7e-09");
}

static const char two_tests[] =
    "{'machine_info': {'node': 'n1'}, 'commit_info': {'id': 'unversioned'}, 'benchmarks': ["
    "{'fullname': 'd/b.py::test_x[1]', 'stats': {'median': 2, 'min': 1, 'ops': Infinity,"
    " 'data': [1, 2, 4]}, 'extra_info': {'terms': '12', 'kind': 'pauli'}},"
    "{'fullname': 'd/c.py::test_x[1]', 'stats': {'median': 5, 'mean': 6}}]}";

Test(importers, pytest_benchmark_with_and_without_data)
{
    load(two_tests);
    cr_expect_str_eq(shown("d/b.py::test_x[1]", "wall_seconds"), "1 2 4");
    cr_expect_str_eq(shown("d/b.py::test_x[1]", "terms"), "~12");
    cr_expect_str_eq(shown("d/c.py::test_x[1]", "wall_seconds"), "~5");
    cr_expect_str_eq(file->host, "n1");
    cr_expect_null(file->commit);

    load("{'benchmarks': [{'name': 'cut', 'stats': {'median': 2, 'data': [9, 8, '...']}}]}");
    cr_expect_str_eq(shown("cut", "wall_seconds"), "~2");
    expect_contains(file->caveat, "stats.data");
}

/* The figure, or why there is none. */
static const char *pick(const struct importer *format, const char *text, const char *benchmark,
                        const char *field)
{
    json_t *document = parse(text);
    double value = 0;
    enum imported_answer answer =
        format->pick(document, NULL, (struct imported_query){benchmark, field}, &value, &error);
    json_decref(document);
    if (answer == IMPORTED_FOUND)
        return test_format("%g", value);
    return test_format("%s: %s", answer == IMPORTED_ABSENT ? "absent" : "broken", error.message);
}

Test(importers, one_figure_is_picked_by_name)
{
    const struct importer *pytest = &importer_pytest_benchmark;
    cr_expect_str_eq(pick(pytest, two_tests, "c.py::test_x[1]", NULL), "5");
    cr_expect_str_eq(pick(pytest, two_tests, "d/b.py::test_x[1]", "min"), "1");
    cr_expect_str_eq(pick(pytest, two_tests, "b.py::test_x[1]", "terms"), "12");
    expect_contains(pick(pytest, two_tests, "test_x[1]", NULL),
                    "broken: `benchmark` must name one");
    expect_contains(pick(pytest, two_tests, "x[1]", NULL), "absent: it has no benchmark");
    expect_contains(pick(pytest, two_tests, "b.py::test_x[1]", "ops"), "not a finite number");

    const struct importer *google = &importer_google_benchmark;
    cr_expect_str_eq(pick(google, mixed_rows, "a", NULL), "0.002");
    cr_expect_str_eq(pick(google, mixed_rows, "a", "hits/s"), "4");
    cr_expect_str_eq(pick(google, mixed_rows, "old", "cpu_time"), "6e-09");
    expect_contains(pick(google, mixed_rows, "NaN", NULL), "did not run: no GPU");

    const char *twice = "{'benchmarks': [{'name': 'a', 'real_time': 1, 'family_index': 0},"
                        "{'name': 'a', 'real_time': 9, 'family_index': 1}]}";
    expect_contains(pick(google, twice, "a", NULL), "broken: several benchmarks are named");
    expect_contains(pick(pytest, twice, "a", NULL), "broken: several benchmarks are named");
}

Test(importers, faults_are_named_with_their_place)
{
    expect_contains(refusal("[1]"), "not the JSON of hyperfine");
    expect_contains(refusal("{'results': []}"), "holds no benchmark");
    expect_contains(refusal("{'results': [{'command': 'x', 'times': [1, NaN]}]}"),
                    "results[0]: times[1] is not a finite number");
    expect_contains(refusal("{'results': [{'command': 'x', 'times': [-1]}]}"), "is negative");
    expect_contains(refusal("{'results': [{'command': 'x'}]}"), "no times");
    expect_contains(refusal("{'schema_version': 3, 'results': []}"), "newer");
    expect_contains(refusal("{'results': [{'command': 'x', 'measurements': "
                            "[{'time_wall_clock': {'value': 1, 'unit': 'ms'}}]}]}"),
                    "the unit of time_wall_clock");
    expect_contains(refusal("{'results': [{'times': [1]}]}"), "results[0]: it has no \"command\"");
    expect_contains(refusal("{'results': [{'command': 'x', 'measurements': [{}]}]}"),
                    "time_wall_clock[0] is not a finite number");
    expect_contains(refusal("{'benchmarks': [{'name': 'a', 'real_time': 1, 'time_unit': 'h'}]}"),
                    "benchmarks[0]: time_unit");
    expect_contains(refusal("{'a': NaN, ?}"), "in.json:1:12");
}

Test(importers, real_files)
{
    load_outside("hyperfine-v1.json");
    cr_expect(file->benchmarks->series_count == 1 && file->benchmarks->series->count == 4);
    load_outside("hyperfine-v2.json");
    cr_expect_str_eq(shown("sleep 0.01", "wall_seconds"), "0.0105502");
    cr_expect_str_eq(shown("sleep 0.01", "peak_rss_bytes"), "3.40787e+06");
    load_outside("gbench.json");
    cr_expect_str_eq(shown("fib_20", "wall_seconds"), "2.74556e-05");
    cr_expect_eq(imported_file_find(file, "fib_20")->series_count, 2);
    load_outside("gbench-legacy.json");
    cr_expect_str_eq(shown("BM_Two", "cpu_seconds"), "9e-08 8.6e-08");
    cr_expect_str_eq(shown("short", "cpu_seconds"), "~8e-08");
    load_outside("pytest-benchmark.json");
    cr_expect_str_eq(shown("bench.py::test_fib_10", "wall_seconds"), "~2.23e-05");
    cr_expect_eq(strlen(file->commit), 40);
    load_outside("pytest-benchmark-nodata.json");
    cr_expect_str_eq(shown(file->benchmarks->name, "wall_seconds"), "~2.20166e-07");
}
