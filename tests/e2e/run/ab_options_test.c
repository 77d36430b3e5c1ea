/* The options of `ab` that stand for a campaign's `env`, `allow_equal_arms`, `matrix`, `show` and
 * suites. */
#include "tests/support/support.h"

TestSuite(ab_options, .init = scratch_enter, .fini = scratch_leave);

Test(ab_options, env_is_text_and_the_last_value_counts)
{
    expect_status(shell("evenarm ab -r 1 --null --env A=1 --env 'B={x}=: #' --env A=2 "
                        "'echo \"$A $B\" > seen'"),
                  0);
    cr_expect_str_eq(scratch_read("seen"), "2 {x}=: #\n");
    expect_status(shell("evenarm ab --env A true false"), 2);
}

Test(ab_options, suite_finds_either_tool_in_its_file_or_on_standard_output)
{
    scratch_write("g.sh", "echo \"{\\\"context\\\": {}, \\\"benchmarks\\\": "
                          "[{\\\"name\\\": \\\"BM_a\\\", \\\"real_time\\\": $1}]}\"\n");
    scratch_write("p.sh", "eval \"set -- $1 $PYTEST_ADDOPTS\"; [ \"$2\" = -q ] || exit 1\n"
                          "printf '{\"machine_info\": {}, \"benchmarks\": [{\"name\": \"BM_a\", "
                          "\"stats\": {\"median\": %d}}]}' $1 > \"${3#*=}\"\n");
    const char *const forms[] = {"'echo hello; sh g.sh 1' 'sh g.sh 2'",
                                 "'sh g.sh 1 > $BENCHMARK_OUT' 'sh g.sh 2 > $BENCHMARK_OUT'",
                                 "--env PYTEST_ADDOPTS=-q 'sh p.sh 1' 'sh p.sh 2'"};
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        struct outcome outcome = shell("evenarm ab -r 6 --suite %s", forms[i]);
        expect_status(outcome, 0);
        expect_contains(outcome.out, "Worse in B: BM_a (2.00×).");
    }
    struct outcome outcome = shell("evenarm ab --suite 'echo 1' 'echo 2'");
    expect_status(outcome, 3);
    expect_contains(outcome.out, "neither wrote nor printed");
}

Test(ab_options, a_shown_metric_is_not_compared)
{
    struct outcome outcome = shell("evenarm ab -r 2 --metric 'n=[0-9]+' --show n,peak_rss_bytes "
                                   "--format csv --table comparisons 'echo 1' 'echo 2'");
    expect_status(outcome, 0);
    expect_contains(outcome.out, ",wall_seconds,");
    expect_lacks(outcome.out, ",n,");
    expect_lacks(outcome.out, "peak_rss_bytes");
}

Test(ab_options, equal_arms_can_be_allowed)
{
    expect_status(shell("evenarm ab -r 2 --allow-equal true true"), 0);
}

Test(ab_options, a_list_of_ranks_gives_cells)
{
    struct outcome outcome = shell("evenarm ab -r 1 --pin observe --ranks 1,2 --null true");
    expect_status(outcome, 0);
    expect_contains(outcome.out, "ranks=1");
    expect_contains(outcome.out, "ranks=2");
    expect_status(shell("evenarm ab --ranks 1,x --null true"), 2);
}
