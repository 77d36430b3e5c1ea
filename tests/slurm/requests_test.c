/* What a job asks for is what a cluster with SMT and memory accounting grants. */
#include "tests/slurm/cluster.h"

#include "schemas/util/array.h"

#include <stdlib.h>

TestSuite(slurm_requests, .fini = cluster_stop);

Test(slurm_requests, memory_per_cpu_gpus_and_a_cells_options_are_granted_as_written)
{
    cluster_start("sbatch: [--comment=site]");
    /* 700 MiB for each of a node's eight CPUs would be more than it has. */
    write_campaign("[ $1 = a ] || exit 0\n"
                   "job=$(squeue --noheader --jobs $SLURM_JOB_ID --format='%m %k')\n"
                   "echo $EVENARM_CELL $job ${CUDA_VISIBLE_DEVICES:+gpu} >>seen\n",
                   "reps: 1\nranks: 2\ncells:\n"
                   "  - {name: memory, memory_per_cpu: 700M}\n"
                   "  - {name: gpus, memory: 1G, gpus_per_node: 2, sbatch: [--comment=own]}");
    expect_status(on_cluster(SUBMIT " --wait"), 0);
    cr_assert_str_eq(shell("sort -u seen").out, "gpus 1G own gpu\nmemory 1400M site\n");
}

Test(slurm_requests, a_gate_starts_more_ranks_than_its_job_has_tasks)
{
    cluster_start("");
    write_campaign("", "reps: 1\ntest: mpirun -n 3 echo a >>{here}/ranks && "
                       "srun -n 3 echo b >>{here}/ranks");
    expect_status(on_cluster(SUBMIT " --wait"), 0);
    cr_assert_str_eq(shell("xargs <ranks").out, "a a a b b b\n");
}

Test(slurm_requests, a_refusal_names_the_key_and_nothing_is_submitted)
{
    cluster_start("");
    scratch_write("site.yaml", "schema: evenarm.site/1\nname: vague\n");
    static const char *const cases[][2] = {
        {"gpus_per_node: 3", "\"gpus_per_node\""},
        {"memory: 3G", "\"memory\""},
        {"sbatch: [--partition=absent]", "check \"partition\""},
        {"sbatch: [-p debug], time: 2h", "lower \"time\""},
        {"sbatch: [--constraint=absent]", "check \"sbatch\""},
        {"sbatch: [--no-such-thing]", "check \"sbatch\""},
        {"sbatch: [--ntask=3]", "give \"ranks\""},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        write_campaign("", test_format("cells: [{name: fine}, {name: bad, %s}]", cases[i][0]));
        struct outcome run = on_cluster(SUBMIT);
        expect_status(run, 2);
        expect_contains(run.err, cases[i][1]);
    }
    cr_assert_str_empty(on_cluster("squeue --noheader --states=all").out);
}

/* Naming a cluster needs Slurm's accounting, so wrappers note the name and then drop it. */
Test(slurm_requests, every_command_asks_the_cluster_that_sbatch_was_sent_to)
{
    cluster_start("sbatch: [--hold]");
    scratch_write("bin/note", "#!/bin/sh\necho ${0##*/} $SLURM_CLUSTERS >>\"$ASKED\"\n"
                              "unset SLURM_CLUSTERS SBATCH_CLUSTERS\n"
                              "PATH=${PATH#*:} exec ${0##*/} \"$@\"\n");
    write_campaign("", "");
    expect_status(
        on_cluster("chmod +x bin/note && for name in sbatch scancel sinfo squeue; do "
                   "ln -s note bin/$name; done && "
                   "export PATH=$PWD/bin:$PATH ASKED=$PWD/asked SBATCH_CLUSTERS=far && " SUBMIT
                   " && evenarm cancel out"),
        0);
    cr_assert_str_eq(shell("sort -u asked").out,
                     "sbatch far\nscancel far\nsinfo far\nsqueue far\n");
}

Test(slurm_requests, the_cluster_confines_a_step_to_its_cores)
{
    cluster_start("");
    const char *in_job = "salloc --quiet --exclusive srun --ntasks=1 --cpu-bind=none";
    const char *whole = on_cluster("%s nproc", in_job).out;
    const char *part = on_cluster("%s --cpus-per-task=1 nproc", in_job).out;
    cr_assert_gt(strtol(part, NULL, 10), 0);
    cr_assert_lt(strtol(part, NULL, 10), strtol(whole, NULL, 10));
}

Test(slurm_requests, under_salloc_a_cell_without_ranks_runs_on_the_jobs_first_node)
{
    cluster_start("");
    write_campaign("[ $1 = a ] || exit 0\necho $EVENARM_CELL $(hostname) >>seen\n",
                   "reps: 1\ncells: [{name: alone}, {name: spread, ranks: 2}]");
    expect_status(on_cluster("salloc --exclusive --nodelist=n2,n3 --nodes=2 "
                             "evenarm run c.yaml --out out --site site.yaml"),
                  0);
    cr_assert_str_eq(shell("sort seen").out, "alone n2\nspread n2\nspread n3\n");

    write_campaign("", "reps: 1");
    struct outcome without_site = on_cluster("salloc evenarm run c.yaml --out plain");
    expect_status(without_site, 0);
    expect_contains(without_site.out, "ran on the login node");
}
