/* Predictions become the requests that Slurm holds, and Slurm's limit becomes the engine's budget.
 */
#include "tests/slurm/cluster.h"

#include "schemas/util/file.h"

TestSuite(slurm_predictions, .fini = cluster_stop);

/* Each launch notes what its job was granted, and whether the predictions were there before it. */
static void write_predicted_campaign(const char *cells)
{
    scratch_write("predict.sh",
                  "echo \"{\\\"metrics\\\": {\\\"wall_seconds\\\": 60, \\\"peak_rss_bytes\\\": $1},"
                  " \\\"ranges\\\": {\\\"wall_seconds\\\": [0, 120]}}\"\n");
    write_campaign(
        "test -s out/predictions.json && "
        "squeue --noheader --jobs \"$SLURM_JOB_ID\" --format \"$EVENARM_CELL %l %m\" >>granted\n",
        test_format("reps: 1\npredictor: [sh, predict.sh, '{bytes}']\ncells: [%s]", cells));
}

Test(slurm_predictions, a_job_is_granted_what_was_predicted_and_its_misses_replay)
{
    cluster_start("");
    write_predicted_campaign("{name: open, vars: {bytes: 1073741824}}, "
                             "{name: own, time: 30m, memory: 1200M, vars: {bytes: 1073741824}}");
    struct outcome run = on_cluster(SUBMIT " --wait");
    expect_status(run, 0);
    /* 1.25 x 2 x 120 s and 184 s, in whole minutes; 1.25 GiB and 256 MiB. */
    cr_assert_str_eq(shell("sort -u granted").out, "open 9:00 1.50G\nown 30:00 1200M\n");
    expect_contains(run.out, "4 of 8 predictions missed");
    struct outcome replay = shell("evenarm plan --replay out --format csv");
    expect_status(replay, 1);
    expect_contains(replay.out, "open,b,peak_rss_bytes");
}

Test(slurm_predictions, a_cell_too_large_for_a_node_keeps_every_job_out_of_the_queue)
{
    cluster_start("");
    write_predicted_campaign("{name: small, vars: {bytes: 1e6}}, {name: big, vars: {bytes: 3e9}}");
    struct outcome run = on_cluster(SUBMIT " --wait");
    expect_status(run, 3);
    expect_contains(run.err, "cell \"big\" will not fit: a node needs 2.79 GiB");
    cr_assert_str_empty(on_cluster("squeue --noheader --states=all").out);
    expect_status(on_cluster(SUBMIT " --wait --ignore-predictions"), 0);
    cr_assert_str_eq(shell("cut -d ' ' -f 1,2 granted | sort -u").out, "big 20:00\nsmall 20:00\n");
}

Test(slurm_predictions, every_rank_on_every_node_refuses_what_the_job_cannot_hold)
{
    if (!file_exists(TEST_BINARY_DIR "/bin/evenarm-engine"))
        cr_skip_test("the engine is not built");
    cluster_start("");
    /* OpenMPI leaks in plug-ins that it has unloaded by then, which no suppression can name. */
    scratch_write("rank.sh",
                  test_format("LSAN_OPTIONS=detect_leaks=0 evenarm-engine run '%s' --max-weight 6 "
                              "--ops energy --layout retained --partitions 128 --threads 1\n"
                              "echo \"status $?\"\n",
                              test_source("campaigns/problems/kicked-ising.json")));
    struct outcome run =
        on_cluster("salloc --nodes 2 --ntasks-per-node 2 --mem 400M srun --mpi=pmix sh rank.sh");
    cr_assert_str_eq(run.out, "status 3\nstatus 3\nstatus 3\nstatus 3\n", "%s%s", run.out, run.err);
    expect_contains(run.err, "its share of the limit that Slurm sets");
    expect_contains(run.err, "on 2 such nodes");
}
