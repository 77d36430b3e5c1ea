/* Launches that exit with 0 without having done their work, and ones that do it without. */
#include "tests/e2e/run/launches.h"

#include "schemas/util/array.h"

TestSuite(shell_line, .init = scratch_enter, .fini = scratch_leave, .timeout = 300);

#define ONE_LAUNCH "reps: 1\narms: [{name: a}]\n"

Test(shell_line, a_crash_left_of_a_pipe_is_named_and_the_record_keeps_the_line)
{
    scratch_write("crash", "kill -SEGV $$\n");
    struct outcome outcome = launches_run(ONE_LAUNCH "command: sh crash | cat\n");
    expect_status(outcome, 3);
    expect_contains(outcome.err, "/bin/sh ran a command that failed");
    expect_contains(outcome.err, "\"sh crash\" ended with status 139");
    cr_expect_str_eq(launches_read("out").records[0].command.items[2], "sh crash | cat");
}

Test(shell_line, steps_and_test_gates_are_checked_too)
{
    static const char *const options[] = {"setup", "prepare", "conclude", "test"};
    for (size_t i = 0; i < ARRAY_COUNT(options); i++) {
        struct outcome outcome = shell("evenarm ab -r 1 --%s 'false | cat' true :", options[i]);
        cr_expect_neq(outcome.status, 0, "%s", options[i]);
        expect_contains(outcome.err, "ran a command that failed");
    }
}

Test(shell_line, exit_codes_say_which_statuses_succeed)
{
    struct outcome outcome = shell("evenarm ab -r 1 false true");
    expect_status(outcome, 3);
    expect_contains(outcome.err, "--exit-codes");
    expect_status(shell("evenarm ab -r 1 --exit-codes 0,1 false 'false | cat'"), 0);
    expect_status(shell("evenarm ab -r 1 --exit-codes 0,1 false 'exit 2'"), 3);
    expect_status(shell("evenarm ab -r 1 --exit-codes 10,20 'exit 10' 'cd .; (exit 20)'"), 0);
    expect_status(shell("evenarm ab -r 1 --exit-codes 10,20 'exit 10' true"), 3);
    expect_status(shell("evenarm ab -r 1 --exit-codes 0,256 false true"), 2);
    expect_status(shell("evenarm ab -r 1 --exit-codes 0,x false true"), 2);
}

Test(shell_line, an_accepted_status_does_not_skip_later_lines)
{
    expect_status(launches_run(ONE_LAUNCH "exit_codes: [0, 1]\n"
                                          "command: \"false\\ntouch ran\\nfalse\"\n"),
                  0);
    cr_expect_str_eq(scratch_read("ran"), "");
    cr_expect_eq(launches_read("out").records[0].exit_code, 1);
}

Test(shell_line, ranks_have_exit_codes_and_checks)
{
    if (shell("command -v mpirun").status != 0)
        cr_skip_test("no mpirun");
    expect_status(launches_run(ONE_LAUNCH "ranks: 2\nexit_codes: 1\ncommand: ['false']\n"), 0);
    struct outcome outcome = shell("evenarm ab -r 1 --ranks 2 'false | cat' true");
    expect_status(outcome, 3);
    expect_contains(outcome.err, "ran a command that failed");
}

Test(shell_line, work_left_in_the_background_is_named)
{
    scratch_write("detach", "sleep 9 &\n");
    struct outcome outcome = shell("evenarm ab -r 1 'true & wait' 'sh detach'");
    expect_contains(outcome.out, "arm \"B\" left processes running");
    expect_lacks(outcome.out, "arm \"A\" left");
}

Test(shell_line, the_report_keeps_the_campaigns_warnings)
{
    struct outcome outcome = launches_run(ONE_LAUNCH "command: ['true']\nenv: {LIB: ~/lib}\n");
    expect_status(outcome, 0);
    expect_contains(outcome.err, "\"~/lib\" is passed on as written");
    expect_contains(shell("evenarm collate out").out, "\"~/lib\" is passed on as written");
}
