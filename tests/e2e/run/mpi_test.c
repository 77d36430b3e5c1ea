/* Launches under the real mpirun. */
#include "tests/e2e/run/launches.h"

#include "harness/meter/cpus.h"

#include <sched.h>
#include <stdlib.h>

static void enter_with_mpirun(void)
{
    scratch_enter();
    /* evenarm must get by without the help that other tests are given. */
    unsetenv("OMPI_ALLOW_RUN_AS_ROOT");
    /* Or mpirun waits a second before it ends the ranks that are left after a failure. */
    setenv("OMPI_MCA_odls_base_sigkill_timeout", "0", 1);
}

TestSuite(ranks, .init = enter_with_mpirun, .fini = scratch_leave);

static struct outcome run_ranks(const char *settings, const char *script)
{
    if (!strstr(shell("mpirun --version").out, "open-mpi.org"))
        cr_skip_test("needs OpenMPI's mpirun");
    scratch_write("rank.sh", test_format("rank=$OMPI_COMM_WORLD_RANK\n%s\n", script));
    return launches_run(test_format("reps: 1\ncommand: [sh, rank.sh, ':', \"a\\u00e9 b\"]\n"
                                    "arms: [{name: a}]\n%s\n",
                                    settings));
}

Test(ranks, each_is_pinned_and_measured_apart_from_the_launcher)
{
    launches_cpu(1);
    setenv("SLURM_PROCID", "0", 1);
    expect_status(run_ranks("ranks: 2",
                            "echo \"$1$2\" > arguments-$rank\n"
                            "if [ $rank = 1 ]; then exec subject touch 60; fi\n"
                            "echo '{\"metrics\": {\"n\": 9007199254740993}}' > $EVENARM_RESULT"),
                  0);
    const struct record *record = launches_find(launches_read("out"), "a", 0);
    cr_assert_eq(record->per_rank_count, 2);
    cr_expect(record->pinned && !record->overlap);
    cr_expect_str_neq(record->per_rank[0].affinity, record->per_rank[1].affinity);
    cr_expect_lt(record->per_rank[0].peak_rss_bytes, 4 << 20);
    cr_expect_geq(record->per_rank[1].peak_rss_bytes, 60 << 20);
    cr_expect_eq(launches_metric(record, "peak_rss_bytes"),
                 (double)record->per_rank[1].peak_rss_bytes);
    cr_expect_eq(metrics_find(&record->metrics, "n")->integer, 9007199254740993);
    cr_expect_str_eq(scratch_read("arguments-1"), ":aé b\n");
    expect_contains(shell("cat out/allocations/*").out, "\"mpi\"");
}

Test(ranks, more_than_cpus_run_and_can_be_asserted_against)
{
    struct cpus one = {0};
    cpus_add(&one, (unsigned)launches_cpu(0));
    cr_assert_eq(sched_setaffinity(0, sizeof one, (cpu_set_t *)one.words), 0);
    expect_status(run_ranks("ranks: 3\nassert: [{name: room, holds: a.oversubscribed == 0}]", ""),
                  1);
    const struct record *record = launches_find(launches_read("out"), "a", 0);
    cr_expect(record->oversubscribed && record->overlap && record->pinned);
}

Test(ranks, the_one_that_crashed_is_named_and_the_others_end)
{
    struct outcome outcome =
        run_ranks("ranks: 2", "if [ $rank = 0 ]; then echo $$ > pid; exec sleep 99; fi\n"
                              "until [ -s pid ]; do sleep 0.01; done; kill -9 $$");
    expect_status(outcome, 3);
    expect_contains(outcome.err, "rank 1 on ");
    expect_contains(outcome.err, "was killed by signal 9");
    cr_expect(!launches_any_alive("pid"));
}

Test(ranks, a_timeout_ends_them_all)
{
    expect_status(run_ranks("ranks: 2\ntimeout: 2s", "sleep 99 & echo $! >> pids; wait"), 3);
    cr_expect_eq(launches_find(launches_read("out"), "a", 0)->status, LAUNCH_TIMEOUT);
    cr_expect(!launches_any_alive("pids"));
}

Test(ranks, that_load_different_files_are_refused)
{
    expect_status(
        shell("mkdir 0 1 && cp /bin/true 0/solver && cp /bin/true 1/solver && echo >> 1/solver"),
        0);
    struct outcome outcome = run_ranks("ranks: 2\nidentity: [solver]", "$rank/solver");
    expect_status(outcome, 3);
    expect_contains(outcome.err, "has another identity than rank 0");
}

Test(ranks, a_sites_wrappers_and_exports_are_used_but_not_measured)
{
    run_ranks("", "");
    scratch_write("wrap", "echo $1 >> wrapped; shift; subject touch 50; exec \"$@\"\n");
    scratch_write("site.yaml",
                  "schema: evenarm.site/1\nname: s\nenv: {FROM_SITE: here}\n"
                  "launcher: {kind: openmpi, outside: [sh, wrap, out], inside: [sh, wrap, in]}\n");
    launches_write_campaign("reps: 1\ncommand: test $FROM_SITE = here\narms: [{name: a}]\n"
                            "cells: [{name: mpi, nodes: 1, ranks: 2}, {name: plain}]\n");
    expect_status(shell("evenarm run c.yaml --site ./site.yaml --out wrapped.run"), 0);
    cr_expect_str_eq(scratch_read("wrapped"), "out\nin\nin\nout\nin\n");
    struct launches launches = launches_read("wrapped.run");
    for (size_t i = 0; i < launches.count; i++)
        cr_expect_lt(launches_metric(&launches.records[i], "peak_rss_bytes"), 4 << 20);
}

Test(ranks, what_a_failed_rank_said_is_quoted_rather_than_the_launchers_notices)
{
    struct outcome outcome = run_ranks("ranks: 1", "echo out of cheese >&2; exit 1");
    expect_status(outcome, 3);
    expect_contains(outcome.err, "\n    out of cheese");
}
