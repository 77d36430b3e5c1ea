/* The figures of a launch: that they are the program's own, and where it ran. */
#include "tests/e2e/run/launches.h"

#include "schemas/util/file.h"

#include <unistd.h>

TestSuite(measure, .init = scratch_enter, .fini = scratch_leave);

static struct launches run_ab(const char *arguments)
{
    expect_status(shell("evenarm ab --reps 1 --out out %s", arguments), 0);
    return launches_read("out");
}

static double peak_mebibytes(const struct record *record)
{
    return launches_metric(record, "peak_rss_bytes") / (double)MEBIBYTE;
}

Test(measure, a_peak_does_not_carry_over_to_the_next_launch)
{
    struct launches launches = run_ab("'subject touch 200' true");
    cr_expect_geq(peak_mebibytes(launches_find(launches, "A", 0)), 200);
    cr_expect_lt(peak_mebibytes(launches_find(launches, "B", 0)), 4);
}

/* evenarm itself, with its libraries, is several times as large as `true`; the shell here is
 * larger still. */
Test(measure, a_large_parent_does_not_count)
{
    expect_status(shell("large=$(head -c 40000000 /dev/zero | tr '\\0' x); "
                        "exec evenarm ab --reps 1 --out out true 'true x'"),
                  0);
    double peak = peak_mebibytes(launches_find(launches_read("out"), "A", 0));
    cr_expect(peak > 0.1 && peak < 4, "%g MiB", peak);
}

Test(measure, a_reset_of_the_peak_is_flagged)
{
    struct outcome outcome =
        shell("evenarm ab --reps 1 --out out 'subject touch 100 reset 5' "
              "'subject touch 100 sleep 1000 reset 5; true' 'subject touch 100'");
    expect_status(outcome, 0);
    expect_contains(outcome.out, "reset");
    struct launches launches = launches_read("out");
    cr_expect(launches_find(launches, "A", 0)->per_rank[0].peak_reset);
    cr_expect(launches_find(launches, "B", 0)->per_rank[0].peak_reset);
    cr_expect_geq(peak_mebibytes(launches_find(launches, "B", 0)), 100);
    cr_expect(!launches_find(launches, "C", 0)->per_rank[0].peak_reset);
}

/* Root may watch files that others may not. */
Test(measure, a_reset_is_flagged_for_an_ordinary_user_too)
{
    const char *user = geteuid() == 0 ? "setpriv --reuid 65534 --regid 65534 --clear-groups" : "";
    if (shell("chmod 777 . && cp " TEST_BINARY_DIR "/bin/evenarm " TEST_BINARY_DIR
              "/bin/evenarm-meter . && "
              "%s touch $PWD/may-write",
              user)
            .status != 0)
        cr_skip_test("cannot work here as another user");
    struct outcome outcome =
        shell("%s ./evenarm ab --reps 1 --out out 'echo 5 > /proc/self/clear_refs' "
              "'echo name > /proc/self/comm'",
              user);
    expect_status(outcome, 0);
    expect_lacks(outcome.out, "unseen");
    struct launches launches = launches_read("out");
    cr_expect(launches_find(launches, "A", 0)->per_rank[0].peak_reset);
    cr_expect(!launches_find(launches, "B", 0)->per_rank[0].peak_reset);
}

Test(measure, cpu_time_takes_in_children_and_leaves_out_sleep)
{
    struct launches launches = run_ab("'subject spin 60; subject spin 60' 'sleep 0.12'");
    const struct record *busy = launches_find(launches, "A", 0);
    const struct record *idle = launches_find(launches, "B", 0);
    cr_expect_geq(launches_metric(busy, "user_seconds") + launches_metric(busy, "system_seconds"),
                  0.119);
    cr_expect_lt(launches_metric(idle, "user_seconds") + launches_metric(idle, "system_seconds"),
                 0.06);
    cr_expect_geq(launches_metric(idle, "wall_seconds"), 0.12);
}

Test(measure, pins_within_the_cpus_that_it_was_given)
{
    int cpu = launches_cpu(1);
    expect_status(shell("taskset -c %d evenarm ab --reps 1 --out out true "
                        "'grep Cpus_allowed_list /proc/self/status'",
                        cpu),
                  0);
    const struct record *record = launches_find(launches_read("out"), "B", 0);
    cr_expect(record->pinned);
    cr_expect_str_eq(record->per_rank[0].affinity, test_format("%d", cpu));
    expect_contains(scratch_read(test_format("out/%s", record->log)), test_format("\t%d\n", cpu));
}

Test(measure, a_pinned_launch_leaves_later_launches_and_steps_their_cpus)
{
    scratch_write("c.yaml", "schema: evenarm.campaign/1\n"
                            "name: c\n"
                            "reps: 2\n"
                            "arms:\n"
                            "  - {name: pinned, command: \"true\", conclude: nproc >> seen}\n"
                            "  - {name: free, command: nproc >> seen, pin: observe}\n");
    expect_status(shell("evenarm run c.yaml --out out"), 0);
    cr_expect_str_eq(shell("sort -u seen").out, shell("nproc").out);
}

Test(measure, a_program_that_leaves_its_cpus_is_not_pinned)
{
    int first = launches_cpu(0);
    int second = launches_cpu(1);
    struct launches launches =
        run_ab(test_format("'subject pin %d' 'subject pin %d'", first, second));
    const struct record *left = launches_find(launches, "B", 0);
    cr_expect_str_eq(left->per_rank[0].affinity, test_format("%d", second));
    cr_expect(launches_find(launches, "A", 0)->pinned);
    if (strcmp(left->per_rank[0].requested, test_format("%d", first)) == 0)
        cr_expect(!left->pinned);
}

Test(measure, observes_each_thread_of_a_program_that_pins_itself)
{
    int first = launches_cpu(0);
    int second = launches_cpu(1);
    struct launches launches = run_ab(test_format(
        "--pin observe true 'subject pin %d threads 1 pin %d sleep 1000'", first, second));
    const struct record *record = launches_find(launches, "B", 0);
    cr_expect(record->pinned);
    cr_expect_null(record->per_rank[0].requested);
    cr_expect(text_list_has(record->per_rank[0].threads, test_format("%d", first)));
    cr_expect(text_list_has(record->per_rank[0].threads, test_format("%d", second)));
}

Test(measure, more_busy_threads_than_cpus_is_oversubscription)
{
    struct launches launches = run_ab("'subject sleep 100' 'subject threads 4 spin 120'");
    cr_expect(!launches_find(launches, "A", 0)->oversubscribed);
    cr_expect(launches_find(launches, "B", 0)->oversubscribed);
}

Test(measure, another_machines_topology_pins_nothing_and_says_so)
{
    struct outcome outcome = shell("HWLOC_SYNTHETIC='pack:2 [numa] l3:1 core:14 pu:1' "
                                   "evenarm ab --reps 1 --out out true 'true x'");
    expect_status(outcome, 0);
    expect_contains(outcome.out, "nothing was pinned");
    cr_expect(!launches_find(launches_read("out"), "A", 0)->pinned);
}

Test(measure, counters_are_the_childs_or_absent)
{
    struct outcome outcome =
        shell("evenarm ab --reps 2 --out out --counters=PAPI_TOT_INS,NO_SUCH_EVENT "
              "'subject spin 50; true' true 2>&1");
    expect_status(outcome, 0);
    const char *said = strstr(outcome.out, "NO_SUCH_EVENT");
    cr_expect(said && !strstr(said + 1, "NO_SUCH_EVENT"), "%s", outcome.out);
    struct launches launches = launches_read("out");
    const struct record *busy = launches_find(launches, "A", 1);
    const struct metric *instructions = metrics_find(&busy->metrics, "instructions");
    cr_expect_null(metrics_find(&busy->metrics, "no_such_event"));
    cr_expect(instructions ? instructions->integer > 100000
                           : !!strstr(outcome.out, "PAPI_TOT_INS"));
    if (!metrics_find(&busy->metrics, "task_clock_seconds"))
        cr_skip_test("this user may not count even software events");
    cr_expect_geq(launches_metric(busy, "task_clock_seconds"), 0.045);
    cr_expect_lt(launches_metric(launches_find(launches, "B", 1), "page_faults"),
                 launches_metric(busy, "page_faults"));
}

Test(measure, a_long_output_keeps_its_head_and_its_tail)
{
    const struct record *record = launches_find(run_ab("true 'seq 1000000'"), "B", 0);
    const char *log = scratch_read(test_format("out/%s", record->log));
    cr_expect(strncmp(log, "1\n2\n", 4) == 0 && strlen(log) < MEBIBYTE + 8192);
    cr_expect(strstr(log, "\n[evenarm left out 5836224 bytes]\n"));
    cr_expect_str_eq(log + strlen(log) - 16, "\n999999\n1000000\n");
}
