#include "harness/extract/extract.h"
#include "tests/support/support.h"

#include <inttypes.h>
#include <limits.h>
#include <unistd.h>

TestSuite(extract, .init = scratch_enter, .fini = scratch_leave);

static const char *show_record(const struct record *record)
{
    const char *text = "";
    for (size_t i = 0; i < record->metrics.count; i++) {
        const struct metric *metric = &record->metrics.items[i];
        text = test_format("%s%s%s=%s", text, i ? " " : "", metric->name,
                           metric->is_integer ? test_format("%" PRId64, metric->integer)
                                              : test_format("%g", metric->real));
    }
    if (record->config)
        text = test_format("%s %s", text, record->config);
    return record->warnings.count ? test_format("%s (%s)", text, record->warnings.items[0]) : text;
}

/* Runs `script` as rep 3 of the arm "new", whose result file is ./result. Gives the metrics that
 * follow the harness's own, or "refused: " and the cause. */
static const char *launch(const char *keys, const char *script)
{
    char folder[PATH_MAX];
    cr_assert_not_null(getcwd(folder, sizeof folder));
    const char *text = test_format(
        "schema: evenarm.campaign/1\nname: t\ncommand: [x]\narms: [{name: new}]\n%s\n", keys);
    struct error error;
    struct campaign *campaign = campaign_parse(text, strlen(text), "t.yaml", folder, &error);
    cr_assert_not_null(campaign, "%s", error.message);
    struct scope scope = {campaign, campaign->arms, campaign->cells, .rep = 3, .result = "result"};
    unlink("result");

    struct arena arena = {0};
    struct record record = {0};
    metrics_set(&record.metrics, metric_real("wall_seconds", 9, REDUCTION_MAX), &arena);
    struct extraction *extraction = extraction_create(&scope, &error);
    cr_assert_not_null(extraction, "%s", error.message);
    expect_status(shell("(%s) >out 2>err", script), 0);
    bool ok = extraction_collect(extraction, (struct extraction_logs){"out", "err"}, &record,
                                 &arena, &error);
    extraction_destroy(extraction);
    campaign_destroy(campaign);

    cr_expect(ok || error.status == STATUS_INCOMPLETE);
    const char *answer = ok ? show_record(&record) + strlen("wall_seconds=9")
                            : test_format("refused: %s", error.message);
    cr_expect(record.metrics.items[0].real == 9);
    arena_release(&arena);
    return answer + (*answer == ' ');
}

Test(extract, the_result_file_is_optional_until_a_metric_is_expected)
{
    cr_expect_str_empty(launch("", "true"));
    cr_expect_str_eq(launch("", "echo '{\"config\":{\"k\":1},\"metrics\":{\"n\":2}}' >result"),
                     "n=2 {\"k\":1}");
    expect_contains(launch("expect: [n]", "true"), "wrote nothing to EVENARM_RESULT");
    expect_contains(launch("expect: [n, m]", "echo '{\"metrics\":{\"n\":2}}' >result"),
                    "partial: it lacks the expected metric m");
    expect_contains(launch("", "printf '{\"metrics\":\\n{\"n\": -nan}}' >result"),
                    "EVENARM_RESULT:2:");
    expect_contains(launch("", "mkfifo result"), "not a regular file");
}

Test(extract, a_program_cannot_replace_what_the_harness_measured)
{
    expect_contains(launch("", "echo '{\"metrics\":{\"wall_seconds\":0.1}}' >result"),
                    "own wall_seconds is left out");
}

Test(extract, pointers)
{
    scratch_write("sample", "{\"a/b\": {\"t[x]::~\": [0, \"9007199254740993\"]}, \"junk\": NaN,"
                            " \"new\": {\"ms\": 250, \"kib\": 3}, \"none\": null}");
    cr_expect_str_eq(launch("metrics:\n"
                            "  terms: {file: '{arm}.json', pointer: '/a~1b/t[x]::~0/1'}\n"
                            "  t_seconds: {file: new.json, pointer: '/{arm}/ms', scale: 1e-3}\n"
                            "  m_bytes: {file: new.json, pointer: /new/kib, scale: 1024}\n"
                            "  spare: {file: new.json, pointer: /none, optional: true}\n"
                            "  other: {file: other.json, pointer: /x, optional: true}",
                            "cp sample new.json"),
                     "terms=9007199254740993 t_seconds=0.25 m_bytes=3072");
    expect_contains(launch("metrics: {n: {file: f, pointer: /new/s}}", "cp sample f"),
                    "metric n: f: nothing at /new/s: /new has no \"s\"");
    expect_contains(
        launch("metrics: {n: {file: f, pointer: /junk, optional: true}}", "cp sample f"),
        "/junk is not a finite number");
    expect_contains(
        launch("metrics: {n: {file: f, pointer: '/a~1b/t[x]::~0/1', scale: 4096}}", "cp sample f"),
        "overflows");
}

Test(extract, a_stale_file_is_refused_and_a_rewritten_one_is_not)
{
    const char *keys = "metrics: {n: {file: f, pointer: /n}}";
    expect_contains(launch(keys, "true"), "did not write f");
    for (int i = 0; i < 20; i++)
        cr_assert_str_eq(launch(keys, "echo '{\"n\":1}' >f"), "n=1");
    expect_contains(launch(keys, "true"), "f is stale");
    expect_contains(launch(keys, "chmod 600 f"), "f is stale");
    cr_expect_str_eq(scratch_read("f"), "{\"n\":1}\n", "the user's file is left alone");
    cr_expect_str_empty(launch("metrics: {n: {file: f, pointer: /n, optional: true}}", "true"));
}

Test(extract, half_a_file_is_refused)
{
    expect_contains(launch("metrics: {n: {file: f, pointer: /n}}", "printf '{\"n\":1, \"m' >f"),
                    "f:1:");
}

Test(extract, a_log_that_grows_is_refused)
{
    const char *keys = "metrics: {n: {file: log, pattern: 'n=([0-9]+)', take: last}}";
    cr_expect_str_eq(launch(keys, "echo n=1 >>log"), "n=1");
    expect_contains(launch(keys, "echo crashed >>log"), "log is partly stale");
    cr_expect_str_eq(launch(keys, "echo n=2 >log"), "n=2");
}

static const char *labelled(const char *layout, const char *rep)
{
    return test_format("echo '{\"config\":{\"layout\":\"%s\"},\"metrics\":{}}' >result;"
                       "echo '{\"rep\":%s}' >f",
                       layout, rep);
}

Test(extract, a_wrong_result_file_is_refused)
{
    const char *keys = "expect:\n  config: {layout: '{arm}'}\n"
                       "  values: [{file: f, pointer: /rep, equals: '{rep}'}]";
    expect_lacks(launch(keys, labelled("new", "3.0")), "refused");
    expect_contains(launch(keys, labelled("old", "3")),
                    "wrong result file: /config/layout is \"old\", where this launch expects new");
    expect_contains(launch(keys, labelled("new", "2")), "f is the wrong result file: /rep is 2");
}

static const char *match(const char *entry, const char *output)
{
    return launch(test_format("metrics: {n: {%s}}", entry), test_format("printf '%s'", output));
}

Test(extract, patterns)
{
    const char *steps = "step 4\\r\\nstep 1\\r\\n\\377\\000\\nstep 7\\r\\nstep 2";
    static const char *const takes[][2] = {{"first", "n=4"}, {"last", "n=2"}, {"min", "n=1"},
                                           {"max", "n=7"},   {"sum", "n=14"}, {"mean", "n=3.5"}};
    for (size_t i = 0; i < 6; i++)
        cr_expect_str_eq(
            match(test_format("stdout: '^step ([0-9]+)$', take: %s", takes[i][0]), steps),
            takes[i][1]);
    expect_contains(match("stdout: 'step ([0-9]+)'", steps), "matches a second time");
    cr_expect_str_eq(match("stdout: '^t=(.*)$'", "\\357\\273\\277t=5\\r\\n"), "n=5");
    expect_contains(match("stdout: '^t=(.*)$'", "\\377\\r\\nt=x\\r\\n"), "line 2:");
    cr_expect_str_eq(match("stdout: '[0-9]*'", "a 12 b"), "n=12");
    cr_expect_str_eq(launch("metrics: {n: {stderr: 't=(.*)'}}", "echo t=1; echo t=2e-3 >&2"),
                     "n=0.002");
}

Test(extract, a_pattern_never_yields_a_wrong_number_quietly)
{
    expect_contains(match("stdout: 't=(.*)'", "ok"), "standard output: nothing matches");
    expect_contains(match("stdout: 't=(.*)'", "\\nt=-nan"), "line 2: \"-nan\" is not a finite");
    expect_contains(match("stdout: 't=(.*)'", "t=1,234"), "LC_ALL=C");
    expect_contains(match("stdout: 't=([0-9.]+)'", "t=1.5e-3"), "only part of a number");
    expect_contains(match("stdout: '([0-9.]+) s'", "1.5e-3 s"), "only part of a number");
    expect_contains(match("stdout: '[0-9]+', take: sum", "9223372036854775807 1"), "overflow");
}

Test(extract, marked_utf16_output_is_read)
{
    cr_expect_str_eq(launch("metrics: {x: {file: f, pattern: 's ([0-9]+)'}}",
                            "echo 's 12' | iconv -t UTF-16 > f"),
                     "x=12");
}

Test(extract, benchmark_files)
{
    scratch_write("py", "{\"benchmarks\": [{\"fullname\": \"b.py::test[new]\","
                        " \"stats\": {\"median\": 2.5, \"rounds\": 7}}]}");
    scratch_write("cc", "{\"benchmarks\": [{\"name\": \"BM/8\", \"real_time\": 3,"
                        " \"time_unit\": \"ms\"}]}");
    const char *keys = "metrics:\n"
                       "  a_seconds: {pytest_benchmark: p, benchmark: 'test[{arm}]'}\n"
                       "  rounds: {pytest_benchmark: p, benchmark: 'test[new]', field: rounds}\n"
                       "  b_seconds: {google_benchmark: g, benchmark: BM/8}";
    cr_expect_str_eq(launch(keys, "cp py p; cp cc g"), "a_seconds=2.5 rounds=7 b_seconds=0.003");
    expect_contains(launch(keys, "cp py p; cp py g"),
                    "written by pytest-benchmark, not by google-benchmark");
}
