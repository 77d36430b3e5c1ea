/* What a launch gets from a cluster that confines job steps. */
#include "tests/slurm/cluster.h"

#include "schemas/util/file.h"

TestSuite(slurm_steps, .fini = cluster_stop);

#define RUN "evenarm run c.yaml --site site.yaml --out out"

Test(slurm_steps, a_launch_has_all_the_cpus_and_memory_of_its_job)
{
    cluster_start("");
    write_campaign("step=$(scontrol show step $SLURM_JOB_ID.$SLURM_STEP_ID)\n"
                   "cpus=$(taskset --cpu-list --pid $$)\n"
                   "echo \"$step\" | grep -o 'TRES=[^ ]*' >>steps\necho ${cpus##*:} >>cpus\n",
                   "reps: 1\nranks: 1\npin: observe\nmemory: 2G\narms: [{name: a}]\n"
                   "cells: [{name: one}, {name: two, threads: 2}]");
    struct outcome run = on_cluster(SUBMIT " --wait");
    expect_status(run, 0);
    expect_lacks(run.out, "was confined");
    cr_assert_str_eq(shell("sort -u steps | grep -o 'cpu=[0-9]*,mem=[^,]*'").out, "cpu=8,mem=2G\n");
    cr_assert_str_eq(shell("sort -u cpus").out,
                     on_cluster("salloc --quiet --exclusive srun --ntasks=1 --cpu-bind=none "
                                "sh -c 'cpus=$(taskset --cpu-list --pid $$); echo ${cpus##*:}'")
                         .out);
}

Test(slurm_steps, a_launcher_that_confines_its_ranks_is_noted)
{
    cluster_start("launcher: {kind: srun, arguments: [--cpus-per-task=1]}");
    write_campaign("", "reps: 1\nranks: 1\npin: numa\narms: [{name: a}]");
    struct outcome run = on_cluster("salloc --exclusive srun --ntasks=1 --cpu-bind=none " RUN);
    expect_status(run, 0);
    expect_contains(run.out, "CPUs by its launcher or a wrapper");
}

/* The outer step holds all of the job's CPUs, so an inner step starts only if it may overlap. */
Test(slurm_steps, a_run_inside_a_step_starts_steps_of_its_own)
{
    cluster_start("");
    write_campaign("", "reps: 1\nranks: 2");
    expect_status(on_cluster("salloc --exclusive srun --ntasks=1 --pty " RUN), 0);
    cr_assert_str_eq(placements("default"), "2 2 ");
}

Test(slurm_steps, launches_without_ranks_do_not_join_the_pmix_step_around_them)
{
    if (!file_exists(TEST_BINARY_DIR "/bin/evenarm-engine"))
        cr_skip_test("the engine is not built");
    cluster_start("");
    expect_status(shell("evenarm-engine generate kicked-ising --lattice 2x2 --steps 1 >ising.json"),
                  0);
    write_campaign("evenarm-engine run ising.json\n", "reps: 1");
    expect_status(on_cluster("srun --exclusive --mem=0 --ntasks=1 --mpi=pmix " RUN), 0);
}

Test(slurm_steps, hydra_leaves_no_node_empty_and_a_launch_that_does_is_refused)
{
    cluster_start("launcher: {kind: mpich, program: mpirun.mpich}");
    write_campaign("", "reps: 1\nnodes: 3\nranks: 4\narms: [{name: a}]");
    expect_status(on_cluster("salloc --exclusive --nodes=3 " RUN), 0);
    cr_assert_str_eq(shell("grep -o '\"host\": *\"n[0-9]\"' -hr out/records | sort -u | wc -l").out,
                     "3\n");

    write_campaign("", "reps: 1\nnodes: 3\nranks: 4\n"
                       "arms: [{name: a, launcher: {arguments: [-ppn, 2]}}]");
    struct outcome uneven = on_cluster("rm -r out && salloc --exclusive --nodes=3 " RUN);
    expect_status(uneven, 3);
    expect_contains(uneven.err, "the ranks ran on 2 hosts instead of 3");
}
