/* Interleaved launches. The checks are on order and on bounds that hold under any load. */
#include "schemas/util/array.h"
#include "tests/e2e/run/launches.h"
#include "tests/support/validate.h"

#include <stdlib.h>

TestSuite(interleave, .init = scratch_enter, .fini = scratch_leave);

#define TWO_ARMS "arms: [{name: a}, {name: b}]\n"

/* Each of an arm's writers appends the arm's name to one log, without pause. The log is hidden, so
 * the check for shared files does not see it. */
static void write_writer(void)
{
    scratch_write(".seen/log", "");
    scratch_write("write.sh", "log=.seen/log-$EVENARM_REP; i=0\n"
                              "while [ $i -lt 15000 ]; do printf $EVENARM_ARM; i=$((i + 1)); done "
                              ">> $log\n");
}

/* The log changes arms at most once from one turn to the next. A writer that waits for the file's
 * lock when its turn ends must finish that write before the other arm continues. */
static void expect_turns_in_log(void)
{
    struct launches launches = launches_read("out");
    int turns = launches_find(launches, "a", 1)->turns + launches_find(launches, "b", 1)->turns;
    int changes = 0;
    for (const char *next = scratch_read(".seen/log-1"); next[1]; next++)
        changes += next[0] != next[1];
    cr_expect_geq(changes, 2);
    cr_expect_lt(changes, turns);
}

Test(interleave, a_whole_tree_takes_turns_and_is_labelled)
{
    write_writer();
    struct outcome outcome =
        launches_run("interleave: 8ms\nreps: 2\npin: observe\n" TWO_ARMS
                     "command: [sh, -c, 'setsid sh write.sh & sh write.sh; wait', '{arm}']\n");
    expect_status(outcome, 0);
    expect_turns_in_log();
    expect_contains(outcome.out, "interleaved");
    json_t *comparisons = json_object_get(scratch_read_json("verdict.json"), "comparisons");
    cr_expect(json_is_true(json_object_get(json_array_get(comparisons, 0), "interleaved")));
    expect_status(validate_formats("out verdict.json"), 0);
}

Test(interleave, all_ranks_take_turns_together)
{
    write_writer();
    expect_status(launches_run("interleave: 8ms\nreps: 2\nranks: 2\n" TWO_ARMS
                               "command: [sh, write.sh, '{arm}']\n"),
                  0);
    expect_turns_in_log();
}

static double started_at(const struct record *record)
{
    struct tm parts = {0};
    const char *fraction = strptime(record->started, "%Y-%m-%dT%H:%M:%S", &parts);
    cr_assert_not_null(fraction);
    return (double)timegm(&parts) + strtod(fraction, NULL);
}

Test(interleave, wall_time_leaves_out_the_other_arm_and_turns_follow_length)
{
    expect_status(launches_run("interleave: 8ms\nreps: 2\n"
                               "arms: [{name: a, command: subject threads 1 spin 40},\n"
                               "       {name: b, command: subject threads 1 spin 400}]\n"),
                  0);
    struct launches launches = launches_read("out");
    const struct record *first = launches_find(launches, "a", 0);
    cr_expect_geq(launches_metric(first, "wall_seconds"), 0.04);
    /* Both times fit into the rep only if neither includes the other arm's turns. */
    cr_expect_leq(launches_metric(first, "wall_seconds") +
                      launches_metric(launches_find(launches, "b", 0), "wall_seconds"),
                  started_at(launches_find(launches, "a", 1)) - started_at(first));
    cr_expect_eq(first->turn_seconds, 0.008);
    cr_expect_gt(launches_find(launches, "b", 1)->turn_seconds,
                 launches_find(launches, "a", 1)->turn_seconds);
}

Test(interleave, a_sleep_is_counted_whole_and_reported)
{
    struct outcome outcome = launches_run("interleave: 8ms\nreps: 1\n"
                                          "arms: [{name: a, command: subject spin 200},\n"
                                          "       {name: b, command: sleep 0.4}]\n");
    expect_status(outcome, 0);
    cr_expect_geq(launches_metric(launches_find(launches_read("out"), "b", 0), "wall_seconds"),
                  0.35);
    expect_contains(outcome.out, "arm \"b\" mostly waits");
    expect_lacks(outcome.out, "arm \"a\" mostly waits");
}

Test(interleave, arms_that_write_one_file_are_refused_before_they_run_together)
{
    static const char *const keys[] = {
        "command: [sh, -c, 'echo {arm} > sub/data']",
        "command: [sh, -c, 'echo {arm} > temporary; rm temporary']",
        "command: [cat, config, '{arm}']\nprepare: [sh, -c, 'touch {arm}; ln -sf {arm} config']",
    };
    scratch_write("sub/other", "");
    for (size_t i = 0; i < 3; i++) {
        struct outcome outcome =
            launches_run(test_format("interleave: true\n" TWO_ARMS "%s\n", keys[i]));
        expect_status(outcome, 3);
        expect_contains(outcome.err, "as arm \"a\" does, so the two cannot be interleaved");
        cr_expect_eq(launches_read("out").count, 0);
        shell("rm -r out");
    }
    expect_status(launches_run("interleave: true\nreps: 1\n" TWO_ARMS
                               "command: [sh, -c, 'echo > {arm}.txt; echo > /dev/null']\n"),
                  0);
}

Test(interleave, a_programs_own_timers_are_refused_or_left_out)
{
    static const char *const keys[] = {"compare: [solve_seconds]",
                                       "compare: [speed]",
                                       "compare: [CPU_seconds]",
                                       "compare: [rank0_wall_seconds]",
                                       "per_rank: true\ncompare: [rank0_solve_wall_seconds]",
                                       "metrics: {loop_ms: {stdout: '[0-9]+'}}"};
    for (size_t i = 0; i < ARRAY_COUNT(keys); i++) {
        struct outcome outcome = launches_run(
            test_format("interleave: true\ncommand: [echo, '{arm}']\n" TWO_ARMS "%s\n", keys[i]));
        expect_status(outcome, 2);
        expect_contains(outcome.err, "own timers also count the other arms' turns");
    }
    scratch_write("result.sh",
                  "echo '{\"metrics\": {\"n\": 3, \"solve_seconds\": 1}}' > $EVENARM_RESULT\n");
    expect_status(
        launches_run("interleave: true\nreps: 1\ncommand: [sh, result.sh, '{arm}']\n" TWO_ARMS), 0);
    const struct record *record = launches_find(launches_read("out"), "a", 0);
    cr_expect_eq(launches_metric(record, "n"), 3);
    cr_expect_null(metrics_find(&record->metrics, "solve_seconds"));
}

Test(interleave, cpu_seconds_is_measured_when_interleaved_or_compared)
{
    static const char *const keys[] = {"interleave: true", "compare: [cpu_seconds]",
                                       "show: [cpu_seconds]"};
    for (size_t i = 0; i < 3; i++) {
        expect_status(launches_run(test_format(
                          "reps: 1\ncommand: [echo, '{arm}']\n" TWO_ARMS "%s\n", keys[i])),
                      0);
        const struct record *record = launches_find(launches_read("out"), "a", 0);
        cr_expect_float_eq(launches_metric(record, "cpu_seconds"),
                           launches_metric(record, "user_seconds") +
                               launches_metric(record, "system_seconds"),
                           1e-9);
        shell("rm -r out");
    }
    scratch_write("own.sh", "echo '{\"metrics\": {\"cpu_seconds\": 77}}' > $EVENARM_RESULT\n");
    expect_status(
        launches_run("compare: [cpu_seconds]\nreps: 1\ncommand: [sh, own.sh, '{arm}']\n" TWO_ARMS),
        0);
    cr_expect_eq(launches_metric(launches_find(launches_read("out"), "a", 0), "cpu_seconds"), 77);
}

Test(interleave, a_programs_own_cpu_seconds_is_not_compared_with_a_measured_one)
{
    scratch_write("own.sh", "[ $1 = b ] || echo '{\"metrics\": {\"cpu_seconds\": 77}}' "
                            "> $EVENARM_RESULT\n");
    struct outcome outcome =
        launches_run("compare: [cpu_seconds]\nreps: 6\ncommand: [sh, own.sh, '{arm}']\n" TWO_ARMS
                     "assert: [{name: g, gate: cpu_seconds, not_higher_by: 1%}]\n");
    expect_status(outcome, 3);
    expect_contains(outcome.out, "a reports its own cpu_seconds");
}

Test(interleave, samples_between_turns_see_memory_and_too_many_threads)
{
    expect_status(launches_run("interleave: 8ms\nreps: 1\nthreads: 1\n"
                               "arms: [{name: a, command: subject spin 100},\n"
                               "       {name: b, command: subject threads 4 spin 100}]\n"),
                  0);
    struct launches launches = launches_read("out");
    cr_expect_gt(launches_metric(launches_find(launches, "a", 0), "node_peak_pss_bytes"), 0);
    cr_expect_not(launches_find(launches, "a", 0)->oversubscribed);
    cr_expect(launches_find(launches, "b", 0)->oversubscribed);
}

Test(interleave, a_gate_that_passes_in_doubt_needs_the_reps_of_the_self_check)
{
    struct outcome outcome = launches_run(
        "interleave: true\nreps: 7\ncommand: [echo, '{arm}']\n" TWO_ARMS
        "assert: [{name: g, gate: wall_seconds, verdict: [lower, equivalent, unresolved]}]\n");
    expect_status(outcome, 2);
    expect_contains(outcome.err, "at least 8 reps");
}

Test(interleave, a_failure_or_timeout_of_one_arm_is_recorded)
{
    scratch_write("late.sh", "[ $EVENARM_REP$1 != 1b ] || exit 7\n"
                             "[ $EVENARM_REP$1 != 2a ] || exec subject spin 99000\n");
    expect_status(
        launches_run(
            "interleave: true\nreps: 3\ntimeout: 1s\ncommand: [sh, late.sh, '{arm}']\n" TWO_ARMS),
        3);
    struct launches launches = launches_read("out");
    cr_expect_eq(launches_find(launches, "b", 1)->exit_code, 7);
    cr_expect_eq(launches_find(launches, "a", 2)->status, LAUNCH_TIMEOUT);
    cr_expect_eq(launches_find(launches, "b", 2)->status, LAUNCH_OK);
}

/* Rep 1 spins until it is killed, also in a process of another session. Then the run is resumed. */
static void kill_and_resume(const char *signal, const char *keys)
{
    scratch_write(".seen/endless", "");
    scratch_write("spin.sh", "[ $EVENARM_REP = 1 ] && [ -e .seen/endless ] || exit 0\n"
                             "setsid subject spin 99000 &\n"
                             "echo $$ $! >> .seen/pids; touch .seen/$1; exec subject spin 99000\n");
    launches_write_campaign(test_format(
        "interleave: true\nreps: 2\ncommand: [sh, spin.sh, '{arm}']\n" TWO_ARMS "%s\n", keys));
    expect_status(
        shell("evenarm run c.yaml --out out & \n"
              "until [ -e .seen/a ] && [ -e .seen/b ] && (for p in $(cat .seen/pids); do\n"
              "  cat /proc/$p/stat; done | grep -q ') T '); do\n"
              "  grep -qs ') [^Z] ' /proc/$!/stat || exit 1; sleep 0.01; done\n"
              "kill -%s $!; wait; rm .seen/endless\n"
              "for p in $(cat .seen/pids); do i=0\n"
              "  while grep -qs ') [^Z] ' /proc/$p/stat && [ $((i += 1)) -lt 400 ]; do sleep 0.05; "
              "done\n"
              "done",
              signal),
        0);
    cr_expect_not(launches_any_alive(".seen/pids"));
    expect_status(launches_resume(), 0);
    cr_expect_gt(launches_find(launches_read("out"), "b", 1)->turns, 0);
}

Test(interleave, no_process_outlives_a_kill)
{
    kill_and_resume("KILL", "");
}

Test(interleave, no_rank_outlives_a_kill)
{
    kill_and_resume("KILL", "ranks: 2");
}

Test(interleave, no_process_outlives_an_interrupt)
{
    kill_and_resume("TERM", "");
}
