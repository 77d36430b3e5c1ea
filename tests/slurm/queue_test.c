/* What reaches the queue, and in what shape. */
#include "tests/slurm/cluster.h"

#include "schemas/util/array.h"
#include "tests/support/validate.h"

#include <stdlib.h>

TestSuite(slurm_queue, .fini = cluster_stop);

Test(slurm_queue, the_cap_counts_all_the_users_jobs)
{
    cluster_start("max_queued_jobs: 3");
    write_campaign("until grep -q 'waiting for room' submit.log; do sleep 0.1; done\n"
                   "squeue --noheader | wc -l >>queued\n",
                   "reps: 1\nmatrix: {n: [1, 2, 3, 4]}");
    expect_status(on_cluster("sbatch --hold --wrap=true && " SUBMIT " --wait 2>submit.log"), 0);
    expect_contains(scratch_read("submit.log"), "you have 3 in the queue, and the cap is 3");
    cr_assert_str_eq(shell("wc -l <queued; sort -n queued | tail -n 1").out, "8\n3\n");
}

Test(slurm_queue, cancel_stops_a_submit_that_waits_for_room)
{
    cluster_start("max_queued_jobs: 1");
    write_campaign("touch stuck; sleep 300\n", "reps: 1\ncells: [{name: x}, {name: y}]");
    on_cluster("(" SUBMIT "; echo $? >exit) >submit.log 2>&1 &");
    cluster_await("test -e stuck");
    struct outcome second = on_cluster(SUBMIT);
    expect_status(second, 2);
    expect_contains(second.err, "another 'evenarm submit'");
    expect_status(on_cluster("evenarm cancel out"), 0);
    cluster_await("test -s exit");
    cr_assert_str_eq(scratch_read("exit"), "3\n");
    cr_assert_str_empty(on_cluster("squeue --noheader").out);
    expect_contains(cluster_status(), "x cancelled 0/1; y cancelled 0/1; ");
}

Test(slurm_queue, what_slurm_would_never_run_is_refused_before_anything_is_submitted)
{
    cluster_start("");
    scratch_write("site.yaml", "schema: evenarm.site/1\nname: vague\n");
    static const char *const cases[][2] = {
        {"nodes: 4", "configuration is not available"},
        {"ranks: 1, threads: 9", "sbatch exited"},
        {"time: 2h", "it asks for 02:00:00, and its partition allows 01:00:00"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        write_campaign("", test_format("cells: [{name: fine}, {name: big, %s}]", cases[i][0]));
        struct outcome run = on_cluster(SUBMIT);
        expect_status(run, 2);
        expect_contains(run.err, "c.yaml:4:23: Slurm would not run cell \"big\"");
        expect_contains(run.err, cases[i][1]);
    }
    cr_assert_str_empty(on_cluster("squeue --noheader --states=all").out);
    expect_status(shell("test -e out"), 1);
}

Test(slurm_queue, ranges_hybrids_wrappers_and_odd_names_reach_the_ranks)
{
    cluster_start(
        "sbatch: [--export=NONE, '--comment=\"kept as it is\"']\nenv: {INPUT: '* $HOME'}\n"
        "launcher: {kind: srun, outside: [env, OUTER=o], inside: [env, INNER=i]}");
    write_campaign("[ $1 = a ] || exit 0\n"
                   "comment=$(squeue --noheader --jobs $SLURM_JOB_ID --format=%k)\n"
                   "echo \"$EVENARM_CELL:$OUTER$INNER:$INPUT:$comment:$OMP_NUM_THREADS\" >>seen\n",
                   "reps: 1\ncells:\n"
                   "  - {name: range, nodes: 2-3, ranks: 6, threads: 1}\n"
                   "  - {name: \"it's $(x) #1\", nodes: 2, ranks_per_node: 2, threads: 2}");
    expect_status(on_cluster("evenarm submit c.yaml --site site.yaml --out 'é \"100%%j\" #' --wait "
                             "&& mv é* out"),
                  0);
    cr_assert_str_eq(shell("sort seen | uniq -c | sed 's/^ *//'").out,
                     "4 it's $(x) #1:oi:* $HOME:kept as it is:2\n"
                     "6 range:oi:* $HOME:kept as it is:1\n");
    cr_assert_str_eq(placements("range"), "2+2+2 2+2+2 ");
    cr_assert_str_eq(placements("it's $(x) #1"), "2+2 2+2 ");
    expect_status(shell("cd out; ls results.db report.html slurm/001/cell2-it-s-x-1.log"), 0);
}

Test(slurm_queue, all_that_is_written_matches_its_json_schema)
{
    cluster_start("");
    write_campaign("", "reps: 1\ntest: 'true'");
    expect_status(on_cluster(SUBMIT " --wait && evenarm status out --json status.json"), 0);
    struct outcome check = validate_formats("out status.json");
    expect_status(check, 0);
    static const char *const formats[] = {"site/1", "jobs/1", "job-end/1", "status/1", "verdict/1"};
    for (size_t i = 0; i < ARRAY_COUNT(formats); i++)
        expect_contains(check.out, formats[i]);
}

Test(slurm_queue, the_cluster_leaves_no_process_behind)
{
    cluster_start("");
    expect_status(on_cluster("sbatch --wrap='touch stuck; sleep 300'"), 0);
    cluster_await("test -e stuck");
    const char *count = test_format("grep -lsF '%s' /proc/[0-9]*/environ | wc -l",
                                    on_cluster("printf %%s \"$SLURM_CONF\"").out);
    cr_assert_geq(strtol(shell("%s", count).out, NULL, 10), 5);
    cluster_restart();
    cr_assert_str_eq(shell("%s", count).out, "0\n");
}
