/* What `evenarm run` starts, in which order, and with what. */
#include "tests/e2e/run/launches.h"

#include "schemas/util/file.h"

TestSuite(run, .init = scratch_enter, .fini = scratch_leave);

#define TWO_ARMS "arms: [{name: a, env: {X: a}}, {name: b, env: {X: b}}]\n"

Test(run, flips_the_order_and_records_each_position)
{
    struct outcome outcome =
        launches_run("reps: 4\ncommand: 'printf $EVENARM_ARM$EVENARM_REP$EVENARM_CELL, >> order'\n"
                     "cells: [{name: x}, {name: y}]\n" TWO_ARMS);
    expect_status(outcome, 0);
    cr_expect_str_eq(scratch_read("order"),
                     "a0x,b0x,b1x,a1x,a2x,b2x,b3x,a3x,a0y,b0y,b1y,a1y,a2y,b2y,b3y,a3y,");
    expect_contains(outcome.err, " left] cell x, rep 1 of 4, arm b");
    struct launches launches = launches_read("out");
    cr_assert_eq(launches.count, 16);
    for (int rep = 0; rep < 4; rep++)
        cr_expect_eq(launches_find(launches, "a", rep)->position, rep % 2);
    cr_expect(file_exists("out/results.db"));
}

Test(run, a_finished_run_launches_nothing_more)
{
    expect_status(launches_run("reps: 2\ncommand: 'printf . >> count'\n" TWO_ARMS), 0);
    expect_status(launches_resume(), 0);
    cr_expect_str_eq(scratch_read("count"), "....");
}

Test(run, works_in_the_campaigns_folder_with_evenarm_first_on_path)
{
    scratch_write("sub dir/é.yaml", "schema: evenarm.campaign/1\nname: c\nreps: 1\n"
                                    "command: 'echo \"${PATH%%:*}\" > path'\n" TWO_ARMS);
    expect_status(shell("PATH=/usr/bin:/bin " TEST_BINARY_DIR "/bin/evenarm run 'sub dir/é.yaml'"),
                  0);
    cr_expect_str_eq(scratch_read("sub dir/path"), shell("realpath " TEST_BINARY_DIR "/bin").out);
    cr_expect(file_exists("results/é/run.json"));
}

Test(run, a_value_stays_literal_and_one_argument)
{
    scratch_write("show", "printf '[%s]' \"$@\" > arguments\n");
    expect_status(launches_run("reps: 1\nvars: {a: '{b}', b: x y}\n"
                               "command: [sh, show, '{a}', '{b}']\n" TWO_ARMS),
                  0);
    cr_expect_str_eq(scratch_read("arguments"), "[{b}][x y]");
}

Test(run, arms_get_environments_of_one_size)
{
    expect_status(
        launches_run("reps: 1\ncommand: [env]\narms:\n"
                     "- {name: a}\n"
                     "- {name: a-much-longer-name, env: {ONE: '1', TWO: some long text}}\n"
                     "- {name: c, env: {HOME: /}}\n"),
        0);
    struct outcome sizes = shell("for log in out/logs/*.out; do wc -lc < $log; done | uniq -c");
    expect_contains(sizes.out, "      3 ");
}

Test(run, records_hold_nothing_of_the_environment)
{
    launches_write_campaign("reps: 1\ncommand: ['true']\n" TWO_ARMS);
    expect_status(shell("API_TOKEN=hush-hush evenarm run c.yaml --out out"), 0);
    expect_status(shell("grep -r hush-hush out"), 1);
}

#define STEPS                                                   \
    "reps: 2\nwarmup: 1\nsetup: printf S$X, >> log\n"           \
    "prepare: printf '(' >> log\nconclude: printf ')' >> log\n" \
    "cleanup: printf ,C$X >> log\n"

Test(run, steps_surround_the_launches_and_the_warm_up_is_not_recorded)
{
    expect_status(launches_run(STEPS "command: printf $X >> log\n" TWO_ARMS), 0);
    cr_expect_str_eq(scratch_read("log"), "Sa,Sb,(a)(b)(a)(b)(b)(a),Cb,Ca");
    cr_expect_eq(launches_read("out").count, 4);
}

Test(run, cleans_up_after_a_failure)
{
    struct outcome outcome = launches_run(STEPS "command: echo broken >&2; exit 4\n" TWO_ARMS);
    expect_status(outcome, 3);
    expect_contains(outcome.err, "warm-up: /bin/sh exited with code 4");
    cr_expect_str_eq(scratch_read("log"), "Sa,Sb,(),Cb,Ca");
}

Test(run, a_failed_setup_costs_only_its_cell)
{
    struct outcome outcome =
        launches_run("reps: 1\nsetup: [test, '{cell}', '=', y]\n"
                     "command: ['true']\ncells: [{name: x}, {name: y}]\n" TWO_ARMS);
    expect_status(outcome, 3);
    expect_contains(outcome.err, "cell \"x\", arm \"a\": its setup step failed");
    cr_expect_eq(launches_read("out").count, 2);
}

Test(run, each_launch_has_an_empty_scratch_folder)
{
    expect_status(launches_run("reps: 2\ncommand: [mkdir, '{scratch}/made']\n" TWO_ARMS), 0);
    cr_expect_str_eq(shell("find out -name made").out, "");
}

Test(run, a_dry_run_prints_every_command_and_does_nothing)
{
    launches_write_campaign(STEPS "command: [touch, 'made {arm}']\n"
                                  "cells: [{name: x, ranks: 2}]\n" TWO_ARMS);
    struct outcome outcome = shell("evenarm run c.yaml --out out --dry-run");
    expect_status(outcome, 0);
    expect_contains(outcome.out, "EVENARM_ARM=b EVENARM_CELL=x EVENARM_REP=1 mpirun -n 2");
    expect_contains(outcome.out, " touch 'made b')\n");
    cr_expect_str_eq(shell("evenarm run c.yaml --dry-run | grep -c '^(cd '").out, "22\n");
    cr_expect_str_eq(shell("evenarm run c.yaml --dry-run --json -").out, "");
    cr_expect_str_eq(shell("ls").out, "c.yaml\n");
}

Test(run, a_missing_program_is_named_before_a_folder_is_made)
{
    struct outcome outcome = launches_run("command: [no-such-program]\n" TWO_ARMS);
    expect_status(outcome, 2);
    expect_contains(outcome.err, "c.yaml:3:10: arm \"a\": \"no-such-program\" is not on PATH");
    cr_expect(!file_exists("out"));
}

Test(run, a_foreign_folder_is_left_as_it_was)
{
    scratch_write("out/thesis.tex", "");
    expect_status(launches_run("command: ['true']\n" TWO_ARMS), 2);
    cr_expect_str_eq(shell("ls -A out").out, "thesis.tex\n");
}

Test(run, a_change_of_machine_between_allocations_is_reported)
{
    expect_status(launches_run("reps: 1\ncommand: [test, -e, ready]\n" TWO_ARMS), 3);
    struct outcome outcome =
        shell("touch ready; LOADEDMODULES=gcc/13:mpi/5 evenarm run c.yaml --out out");
    expect_status(outcome, 0);
    expect_contains(outcome.out, "drifted");
    expect_contains(shell("cat out/allocations/*").out, "\"mpi/5\"");
}
