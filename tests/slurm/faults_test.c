/* Whatever goes wrong, the report runs, finished reps stay, and submitting again runs the rest. */
#include "tests/slurm/cluster.h"

TestSuite(slurm_faults, .fini = cluster_stop);

#define NOTE_LAUNCH "echo \"$EVENARM_CELL$EVENARM_REP$1@$SLURM_JOB_ID\" >>launches\n"

static const char *launches(void)
{
    return shell("xargs <launches").out;
}

Test(slurm_faults, a_red_gate_cancels_the_cells_and_the_report_still_runs)
{
    cluster_start("");
    write_campaign(NOTE_LAUNCH "test -f \"$2/built\"\n",
                   "reps: 1\nrepository: source\nref: HEAD\nbuild: echo $SLURM_JOB_ID >built\n"
                   "test: test -e {here}/green || { echo the tests are red; false; }\n"
                   "arms: [{name: a, args: ['{tree}']}, {name: b, args: ['{tree}']}]\n"
                   "cells: [{name: x}, {name: y}]");
    expect_status(shell("git init -q source && cd source && echo 1 >file && git add file && "
                        "git -c user.name=t -c user.email=t@example.org commit -qm first"),
                  0);
    struct outcome red = on_cluster(SUBMIT " --wait");
    expect_status(red, 1);
    expect_contains(red.err, "the tests are red");
    expect_contains(scratch_read("out/report.txt"), "the tests are red");
    expect_contains(cluster_status(), "build completed; gates failed; report completed; "
                                      "x cancelled 0/1; y cancelled 0/1; ");
    cr_assert(json_is_false(json_object_get(scratch_read_json("out/verdict.json"), "complete")));
    expect_status(shell("test -e launches"), 1);

    scratch_write("green", "");
    struct outcome green = on_cluster(SUBMIT " --wait");
    expect_status(green, 0);
    expect_lacks(green.err, "build: submitted");
    expect_contains(cluster_status(), "gates completed; report completed; x completed 1/1; ");
}

Test(slurm_faults, a_cell_cancelled_in_mid_rep_redoes_that_rep_whole)
{
    cluster_start("");
    write_campaign(NOTE_LAUNCH "if [ $EVENARM_CELL$EVENARM_REP$1 = y1a ] && mkdir stuck; then\n"
                               "  sleep 300\nfi\n",
                   "reps: 3\ncells: [{name: x, nodes: 2}, {name: y, nodes: 2}]");
    expect_status(on_cluster("sbatch --hold --job-name=thesis --wrap=true && " SUBMIT), 0);
    cluster_await("test -d stuck");
    expect_contains(cluster_status(), "report pending; x completed 3/3; y running 1/3; ");
    expect_contains(on_cluster(SUBMIT).err, "nothing to submit: all that is missing is in the");

    /* A filter that the user exported must not hide the jobs. */
    struct outcome cancel = on_cluster("SQUEUE_NAMES=x SCANCEL_STATE=PENDING evenarm cancel out");
    expect_status(cancel, 0);
    expect_contains(cancel.err, "cancelled 2 jobs");
    cr_assert_str_eq(on_cluster("squeue --noheader --format=%%j").out, "thesis\n");
    expect_status(on_cluster("grep -a '^sleep.300' /proc/[0-9]*/cmdline -qs"), 1);
    expect_contains(cluster_status(), "report cancelled; x completed 3/3; y cancelled 1/3; ");

    expect_status(shell("rm launches"), 0);
    expect_status(on_cluster(SUBMIT " --wait --json verdict.json"), 0);
    cr_assert_str_eq(shell("sed 's/@.*//' launches | xargs").out, "y1b y1a y2a y2b\n");
    const json_t *comparisons = json_object_get(scratch_read_json("verdict.json"), "comparisons");
    cr_assert_eq(json_array_size(comparisons), 4);
    for (size_t i = 0; i < json_array_size(comparisons); i++)
        cr_assert_eq(json_integer_value(json_object_get(json_array_get(comparisons, i), "pairs")),
                     3);
    struct outcome again = on_cluster(SUBMIT " --wait");
    expect_status(again, 0);
    expect_contains(again.err, "nothing to submit: every cell is complete");
}

static void kill_a_rank(const char *site_lines)
{
    cluster_start(site_lines);
    /* The other rank waits, as it would in a collective, until the launcher ends it. */
    write_campaign("[ $1 = a ] || [ -e mended ] && exit\n"
                   "[ ${OMPI_COMM_WORLD_RANK:-$SLURM_PROCID} = 1 ] && kill -KILL $$\n"
                   "exec sleep 300\n",
                   "reps: 1\ncells: [{name: x, nodes: 2, ranks: 2}]");
    struct outcome run = on_cluster(SUBMIT " --wait");
    expect_status(run, 3);
    expect_contains(run.out, "rank 1");
    expect_contains(run.out, "signal 9");
    expect_contains(cluster_status(), "report completed; x failed 0/1; ");

    scratch_write("mended", "");
    expect_status(on_cluster(SUBMIT " --wait"), 0);
}

Test(slurm_faults, a_rank_killed_under_srun_fails_its_launch)
{
    kill_a_rank("");
}

Test(slurm_faults, a_rank_killed_under_mpirun_fails_its_launch)
{
    kill_a_rank("launcher: openmpi");
}

Test(slurm_faults, near_its_time_limit_a_job_stops_between_reps)
{
    /* Slurm grants no less than a minute. The margin leaves ten seconds, and a rep takes five. */
    cluster_start("time_margin: 50s");
    write_campaign(NOTE_LAUNCH "[ -e hurry ] || sleep 2.5\n",
                   "reps: 6\ntime: 1m\ncells: [{name: x}]");
    struct outcome run = on_cluster(SUBMIT " --wait");
    expect_status(run, 3);
    expect_contains(run.out, "stopped between reps");
    expect_contains(cluster_status(), "report completed; x out of time 1/6; ");

    scratch_write("hurry", "");
    expect_status(shell("sed -i 's/time: 1m/time: 5m/' c.yaml"), 0);
    expect_status(on_cluster(SUBMIT " --wait"), 0);
    /* Every launch ran once, and both arms of a rep in the same job. */
    cr_assert_str_eq(shell("wc -l <launches; tr -d ab <launches | sort -u | wc -l").out, "12\n6\n",
                     "%s", launches());
}

Test(slurm_faults, without_accounting_a_forgotten_job_is_not_taken_for_finished)
{
    cluster_start("");
    write_campaign("[ $EVENARM_CELL = x ] || { touch stuck; sleep 300; }\n",
                   "reps: 1\ncells: [{name: x, nodes: 2}, {name: y, nodes: 2}]");
    expect_status(on_cluster(SUBMIT), 0);
    cluster_await("test -e stuck");
    struct outcome silent =
        on_cluster("program=$(command -v evenarm); PATH=/none $program status out");
    expect_status(silent, 3);
    expect_contains(silent.out, "unknown");
    expect_contains(silent.err, "may still be queued");

    /* A new cluster knows nothing of the old one's jobs, and hands out their ids again. */
    cluster_restart();
    expect_status(on_cluster("for i in 1 2 3 4 5 6 7 8; do sbatch --hold --wrap=true; done"), 0);
    expect_contains(cluster_status(), "report gone; x completed 1/1; y gone 0/1; ");
    expect_contains(on_cluster("evenarm cancel out").err, "no job of this run is in the queue");
    cr_assert_str_eq(on_cluster("squeue --noheader | wc -l").out, "8\n");
}
