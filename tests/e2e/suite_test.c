/* Suites, from a program's cases to the report. The programs print fixed figures, so no verdict
 * depends on the machine. */
#include "tests/support/support.h"

#include <math.h>

TestSuite(suite, .init = scratch_enter, .fini = scratch_leave);

/* Prints Google Benchmark's JSON for 30 cases of 100 ns, and one for each NAME=NANOSECONDS. */
static const char program[] =
    "row() { printf '{\"name\": \"%s\", \"real_time\": %s, \"items_per_second\": %s}' "
    "\"$1\" \"$2\" $((1000000 / $2)); }\n"
    "printf '{\"context\": {}, \"benchmarks\": ['\n"
    "row BM_same/0 100\n"
    "i=1; while [ $i -lt 30 ]; do printf ,; row BM_same/$i 100; i=$((i + 1)); done\n"
    "for pair in \"$@\"; do printf ,; row \"${pair%=*}\" \"${pair#*=}\"; done\n"
    "echo ']}'\n";

static struct outcome run_suite(const char *old, const char *new, const char *more)
{
    scratch_write("bench.sh", program);
    scratch_write(
        "c.yaml",
        test_format("schema: evenarm.campaign/1\nname: suite\n"
                    "command: 'sh bench.sh $CASES > {scratch}/b.json'\n"
                    "arms: [{name: old, env: {CASES: '%s'}}, {name: new, env: {CASES: '%s'}}]\n"
                    "metrics:\n"
                    "  time: {google_benchmark: '{scratch}/b.json', benchmark: '*'}\n%s\n",
                    old, new, more));
    return shell("rm -rf run; evenarm run c.yaml --out run --json verdict.json");
}

static json_t *verdict_list(const char *key)
{
    return json_object_get(scratch_read_json("verdict.json"), key);
}

static json_t *member_of(const char *metric, const char *key)
{
    json_t *all = verdict_list("comparisons");
    for (size_t i = 0; i < json_array_size(all); i++)
        if (!strcmp(json_string_value(json_object_get(json_array_get(all, i), "metric")), metric))
            return json_object_get(json_array_get(all, i), key);
    cr_assert_fail("%s is not compared", metric);
    return NULL;
}

Test(suite, the_report_leads_with_the_changes_and_folds_the_rest)
{
    struct outcome outcome =
        run_suite("BM_a=100 BM_b=100 BM_c[1]=100 BM_gone=1",
                  "BM_a=110 BM_b=50 BM_c[1]=400 BM_added=1", "reps: auto\ncompare: ['*']");
    expect_status(outcome, 0);
    expect_contains(outcome.out, "Of 33 comparisons, 2 are worse, 1 better and 30 equivalent.");
    expect_contains(outcome.out, "Worse in new: BM_c[1] (4.00×), BM_a (1.10×).");
    expect_contains(outcome.out, "400 ns");
    expect_contains(outcome.out, "only in old, not in new, and so not compared: time/BM_gone");
    expect_contains(outcome.out, "only in new, not in old, and so not compared: time/BM_added");
    expect_contains(outcome.out, "30 other comparisons are folded");
    expect_lacks(outcome.out, "BM_same");
    cr_expect_eq(json_integer_value(member_of("time/BM_a", "family")), 33);
    cr_expect_lt(json_integer_value(member_of("time/BM_a", "reps")), 60);
    json_t *mean = json_array_get(verdict_list("geometric_means"), 0);
    cr_expect_float_eq(json_number_value(json_object_get(mean, "ratio")), pow(2.2, 1.0 / 33),
                       1e-12);
    cr_expect_eq(json_array_size(json_object_get(mean, "interval")), 2);

    expect_contains(shell("evenarm collate run --table comparisons").out, "time/BM_same/29");
    expect_contains(shell("evenarm collate run --format markdown").out,
                    "<details><summary>30 other");
    expect_contains(shell("evenarm collate run --format html").out, "<summary>30 other");
}

Test(suite, an_expression_names_a_case_in_full_or_without_its_entry)
{
    const char *holds = "reps: 1\nassert: [{name: e, holds: 'new.BM_a == 2 * old.\"time/BM_a\"'}]";
    expect_status(run_suite("BM_a=100", "BM_a=200", holds), 0);
    expect_status(run_suite("BM_a=100", "BM_a=300", holds), 1);
    struct outcome outcome = run_suite(
        "BM_a=100", "BM_a=200",
        test_format("  again: {google_benchmark: '{scratch}/b.json', benchmark: '*'}\n%s", holds));
    expect_status(outcome, 1);
    expect_contains(outcome.out, "\"BM_a\" could be ");
}

Test(suite, too_few_reps_are_announced_once_with_the_count_of_cases)
{
    const char *warning = strstr(run_suite("BM_a=1", "BM_a=2", "reps: 1").err, "can never show");
    cr_assert_not_null(warning);
    expect_contains(warning, "at least 11 reps");
    expect_lacks(warning + 1, "can never show");
}

/* The two cases vary from rep to rep in opposite ways, so each pair's mean is the same. */
Test(suite, the_interval_of_the_mean_is_paired)
{
    scratch_write("rows.sh", "f=$((1 << EVENARM_REP * $1))\n"
                             "printf 'name n\\na %d\\nb %d\\n' $f $((64 * (1 + 3 * $1) / f))\n");
    scratch_write("c.yaml",
                  "schema: evenarm.campaign/1\nname: mean\nreps: 6\n"
                  "arms: [{name: old, command: sh rows.sh 0}, {name: new, command: sh rows.sh 1}]\n"
                  "metrics: {n: {stdout: name, column: n}}\ncompare: [n]\n");
    expect_status(shell("evenarm run c.yaml --out run --json verdict.json"), 0);
    cr_expect_eq(json_number_value(json_array_get(member_of("n/a", "interval"), 1)), 32);
    json_t *interval =
        json_object_get(json_array_get(verdict_list("geometric_means"), 0), "interval");
    cr_expect_float_eq(json_number_value(json_array_get(interval, 0)), 2, 1e-12);
    cr_expect_float_eq(json_number_value(json_array_get(interval, 1)), 2, 1e-12);
}

Test(suite, a_gate_follows_better_in_every_case)
{
    const char *rate = "  rate: {google_benchmark: '{scratch}/b.json', benchmark: 'BM_?', "
                       "field: items_per_second}\n"
                       "reps: 12\ncompare: [time, rate]\nassert: [{gate: '*', not_worse_by: 2%}]";
    expect_status(run_suite("BM_a=100", "BM_a=50 BM_added=1", rate), 0);
    cr_expect_str_eq(json_string_value(member_of("rate/BM_a", "verdict")), "higher");
    cr_expect_str_eq(json_string_value(member_of("rate/BM_a", "outcome")), "better");
    cr_expect(json_is_null(member_of("time/BM_same/0", "outcome")));
    struct outcome outcome = run_suite("BM_a=100", "BM_a=125", rate);
    expect_status(outcome, 1);
    expect_contains(outcome.out, "time/BM_a: +25%");
    expect_contains(outcome.out, "rate/BM_a: -20%");
}

Test(suite, a_gated_case_that_the_arm_lost_is_no_pass)
{
    struct outcome outcome = run_suite(
        "BM_a=100", "", "reps: 6\ncompare: [time]\nassert: [{gate: time, not_worse_by: 2%}]");
    expect_status(outcome, 1);
    expect_contains(outcome.out, "time/BM_a: only the baseline has this case");
}

Test(suite, a_glob_that_matches_nothing_never_passes)
{
    expect_status(run_suite("BM_a=1", "BM_a=2", "reps: 2\ncompare: [time, 'BM_x*']"), 3);
    expect_status(run_suite("BM_x1=1", "BM_x2=1", "reps: 2\ncompare: ['BM_x*']"), 3);
    expect_status(run_suite("BM_x=1", "", "reps: 2\ncompare: [time, BM_x]"), 3);
    expect_status(
        run_suite("", "BM_a=2", "  x: {google_benchmark: '{scratch}/b.json', benchmark: 'x*'}"), 3);
    /* With two cells, the run cannot be refused after its first rep. */
    struct outcome outcome =
        run_suite("BM_a=1", "BM_a=2",
                  "reps: 8\nmatrix: {n: [1, 2]}\ncompare: [time]\n"
                  "assert: [{gate: 'BM_x*', not_worse_by: 2%, in_doubt: pass}]");
    expect_status(outcome, 1);
    expect_contains(outcome.out, "\"BM_x*\" matches no comparison of new");
}

Test(suite, a_gate_that_cannot_fail_is_refused_after_the_first_rep)
{
    struct outcome outcome = run_suite("BM_a=100", "BM_a=900",
                                       "reps: 8\ncompare: [time]\n"
                                       "assert: [{gate: time, not_worse_by: 2%, in_doubt: pass}]");
    expect_status(outcome, 2);
    expect_contains(outcome.err, "at least 11 reps");
    cr_expect_str_eq(shell("ls run/records | wc -l").out, "2\n");
    cr_expect_neq(shell("evenarm collate run").status, 0);
    outcome = run_suite("BM_a=1", "BM_a=2",
                        "compare: [time]\nassert: [{gate: 'BM_x*', not_worse_by: 2%}]");
    expect_status(outcome, 2);
    expect_contains(outcome.err, "matches no compared metric");
}

Test(suite, shown_metrics_have_no_verdict_and_join_no_family)
{
    struct outcome outcome =
        run_suite("BM_a=100", "BM_a=200", "reps: 6\ncompare: [time]\nshow: ['BM_same*']");
    expect_status(outcome, 0);
    cr_expect_eq(json_array_size(verdict_list("comparisons")), 1);
    cr_expect_str_eq(json_string_value(member_of("time/BM_a", "outcome")), "worse");
    cr_expect_eq(json_array_size(verdict_list("shown")), 60);
    expect_contains(outcome.out, "time/BM_same/29");
}

Test(suite, a_benchmark_whose_name_holds_a_star_is_one_metric)
{
    const char *copy = "  copy: {google_benchmark: '{scratch}/b.json', benchmark: "
                       "'BM<char*>'}\nreps: 2\ncompare: [copy]";
    expect_status(run_suite("BM<char*>=1", "BM<char*>=2", copy), 0);
    cr_expect_float_eq(json_number_value(member_of("copy", "ratio")), 2, 1e-12);
}

Test(suite, a_glob_takes_pytest_cases_by_the_end_of_their_names)
{
    scratch_write("b.json",
                  "{\"machine_info\": {}, \"benchmarks\": ["
                  "{\"fullname\": \"t.py::test_a[1]\", \"stats\": {\"median\": 2, \"ops\": 0.5}},"
                  "{\"fullname\": \"t.py::test_b\", \"stats\": {\"median\": 4, \"ops\": 0.25}}]}");
    scratch_write(
        "c.yaml",
        "schema: evenarm.campaign/1\nname: py\nreps: 2\n"
        "command: [cp, b.json, '{scratch}']\narms: [{name: a}, {name: b, null_control: true}]\n"
        "metrics: {calls: {pytest_benchmark: '{scratch}/b.json', benchmark: 'test_a[*]', field: "
        "ops}}\n"
        "compare: ['test_a*']\n");
    expect_status(shell("evenarm run c.yaml --out run --json verdict.json"), 0);
    cr_expect_eq(json_array_size(verdict_list("comparisons")), 1);
    cr_expect_eq(json_number_value(member_of("calls/t.py::test_a[1]", "median")), 0.5);
    cr_expect_str_eq(json_string_value(member_of("calls/t.py::test_a[1]", "better")), "higher");
}

static struct outcome run_table(const char *text, const char *keys)
{
    scratch_write("table.txt", text);
    scratch_write(
        "c.yaml",
        test_format("schema: evenarm.campaign/1\nname: rows\nreps: 1\n"
                    "command: [cat, table.txt]\narms: [{name: a}, {name: b, null_control: true}]\n"
                    "metrics: {part: {stdout: 'Section', %s}}\ncompare: [part]\n",
                    keys));
    return shell("rm -rf run; evenarm run c.yaml --out run --json verdict.json");
}

#define BREAKDOWN                                          \
    "Section |  min time  |  avg time  |%varavg| %total\n" \
    "--------------------------------------------------\n" \
    "Pair    | 0.25       | 0.5        |   0.0 | 80.00\n"  \
    "Other   |            | 1.25e-01   |       | 20.00\n\nNlocal: 4000 ave\n"

Test(suite, rows_of_printed_tables_are_cases)
{
    expect_status(run_table(BREAKDOWN, "column: avg time"), 0);
    cr_expect_eq(json_number_value(member_of("part/Other", "median")), 0.125);
    expect_status(run_table(BREAKDOWN BREAKDOWN, "column: 2, take: sum"), 0);
    cr_expect_eq(json_number_value(member_of("part/Pair", "median")), 0.5);
    cr_expect_eq(json_array_size(verdict_list("comparisons")), 1);

    const char *const forms[] = {
        "| Section | calls | time |\r\n|---|---|---|\r\n| a b | 1 | 7 |\r\n| c | 2 | 8 |\r\n",
        "Section  calls  time\na b      1      7\nc        2      8\ndone\n",
        "Section calls time\nc 2 8%\n", "Section,calls,time\na b,1,7\nc,2,8"};
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        expect_status(run_table(forms[i], "column: time"), 0);
        cr_expect_eq(json_number_value(member_of("part/c", "median")), 8, "%s", forms[i]);
    }
}

Test(suite, a_table_that_cannot_be_read_whole_is_refused)
{
    const char *const faults[][2] = {
        {BREAKDOWN BREAKDOWN, "\"Pair\" comes a second time"},
        {"Section | time\na | 1\n", "no column \"avg time\" among \"time\""},
        {"Section | avg time\na | 1,5\n", "line 2: row \"a\" has \"1,5\", not a number"},
        {"Section | avg time\na | 1\nb 2\nc | 3\n", "line 3 lies within the table"},
        {"nothing\n", "no table with rows"}};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        struct outcome outcome = run_table(faults[i][0], "column: avg time");
        expect_status(outcome, 3);
        expect_contains(outcome.out, faults[i][1]);
    }
}

static struct outcome run_rate(const char *keys, const char *more)
{
    scratch_write("c.yaml",
                  test_format("schema: evenarm.campaign/1\nname: rate\nreps: 6\n"
                              "command: 'echo $((224 / {n} / {slow}))'\n"
                              "arms: [{name: old, vars: {slow: 1}}, {name: new, vars: {slow: 2}}]\n"
                              "metrics: {rate: {stdout: '[0-9]+', %s}}\ncompare: [rate]\n%s\n",
                              keys, more));
    return shell("rm -rf run; evenarm run c.yaml --out run");
}

Test(suite, sentences_and_scaling_follow_better)
{
    struct outcome outcome = run_rate("better: higher, unit: steps/s", "vars: {n: 1}");
    expect_contains(outcome.out, "new is worse than old: 50% less rate");
    expect_contains(outcome.out, "224 steps/s");
    outcome = run_rate("better: higher",
                       "matrix: {n: [1, 4]}\ntables: [{name: s, scaling: rate, over: cell.n}]");
    expect_contains(outcome.out, "0.25×");
    expect_contains(outcome.out, "less gets done as it grows");
    expect_lacks(outcome.out, "faster than linear");
}

Test(suite, not_worse_by_needs_a_direction_and_a_limit_that_can_be_passed)
{
    expect_status(run_rate("unit: x", "vars: {n: 1}\nassert: [{gate: rate, not_worse_by: 2%}]"), 2);
    expect_status(
        run_rate("better: higher", "vars: {n: 1}\nassert: [{gate: rate, not_worse_by: 100%}]"), 2);
    expect_status(
        run_rate("better: lower", "vars: {n: 1}\nassert: [{gate: rate, not_worse_by: 2%}]"), 0);
    expect_status(shell("sed -i s/lower/higher/ c.yaml; evenarm collate run --campaign c.yaml"), 1);
}

Test(suite, an_imported_rate_is_better_higher)
{
    scratch_write("bench.sh", program);
    shell("sh bench.sh BM_a=100 > old.json; sh bench.sh BM_a=200 > new.json");
    expect_status(shell("evenarm import old.json new.json --json verdict.json"), 0);
    cr_expect_str_eq(json_string_value(member_of("items_per_second", "better")), "higher");
}
