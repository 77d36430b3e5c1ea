/* `submit`, `status` and `cancel` as far as they go without Slurm; tests/slurm has the rest. */
#include "tests/support/support.h"

TestSuite(submit, .init = scratch_enter, .fini = scratch_leave);

#define HEAD                                                                   \
    "schema: evenarm.campaign/1\nname: c\nreps: 2\ncommand: [echo, '{arm}']\n" \
    "arms: [{name: a}, {name: b}]\n"

/* With an empty PATH, so that a Slurm on this machine is never reached. */
static struct outcome without_slurm(const char *arguments)
{
    return shell("program=$(command -v evenarm); PATH=/none \"$program\" %s", arguments);
}

Test(submit, a_dry_run_prints_the_scripts_and_writes_nothing)
{
    scratch_write("c.yaml", HEAD "cells: [{name: wide, nodes: 4, ranks: 112}]\n");
    struct outcome run = shell("evenarm submit c.yaml --site gridunesp --out out --dry-run");
    expect_status(run, 0);
    expect_contains(run.out, "#SBATCH --nodes=4\n#SBATCH --ntasks=112\n"
                             "#SBATCH --ntasks-per-node=28\n#SBATCH --exclusive\n");
    expect_contains(run.out, "module load gridunesp\nmodule load openmpi/4.1.5\nexport INPUT=");
    expect_contains(run.out, "job-nanny mpirun");
    expect_contains(run.out, "--stage report");
    expect_lacks(run.out, "--stage build");
    expect_status(shell("test -e out"), 1);
}

Test(submit, the_shipped_cluster_campaigns_fit_their_sites)
{
    const char *folder = test_source("campaigns");
    struct outcome scaling = shell("evenarm submit '%s/gridunesp-scaling.yaml' --site gridunesp "
                                   "--dry-run",
                                   folder);
    expect_status(scaling, 0);
    expect_contains(scaling.out, "--nodes=8\n#SBATCH --ntasks=32\n#SBATCH --ntasks-per-node=4\n"
                                 "#SBATCH --cpus-per-task=7\n");

    /* The waves build their arms from the checkout around them. */
    expect_status(shell("cp -r '%s' . && git init -q && git add . && "
                        "git -c user.name=t -c user.email=t@example.org commit -qm first",
                        folder),
                  0);
    for (int wave = 1; wave <= 2; wave++) {
        struct outcome run = shell("evenarm submit campaigns/study-wave-%d.yaml --site deucalion "
                                   "--dry-run >scripts && grep -c -e --exclusive scripts",
                                   wave);
        expect_status(run, 0);
        cr_assert_str_eq(run.out, "24\n");
        expect_contains(scratch_read("scripts"), "-DEVENARM_DEFAULT_LAYOUT=dense");
        expect_contains(scratch_read("scripts"), "--nodes=4\n#SBATCH --ntasks=32\n");
    }
    struct outcome small =
        shell("evenarm submit campaigns/study-wave-1.yaml --site gridunesp --dry-run");
    expect_status(small, 2);
    expect_contains(small.err, "does not fit site \"gridunesp\"");
}

Test(submit, without_slurm_it_says_so_and_leaves_no_folder)
{
    scratch_write("c.yaml", HEAD);
    struct outcome run = without_slurm("submit c.yaml --site generic --out out");
    expect_status(run, 2);
    expect_contains(run.err, "needs a machine with Slurm's commands");
    expect_status(shell("test -e out"), 1);
    expect_status(without_slurm("submit c.yaml"), 2);
    expect_status(without_slurm("status nowhere"), 2);
    expect_status(without_slurm("cancel nowhere"), 2);
}

Test(submit, a_folder_that_was_run_locally_has_a_status_and_needs_no_cell_job)
{
    scratch_write("c.yaml", HEAD);
    expect_status(shell("evenarm run c.yaml --out out"), 0);
    struct outcome status = without_slurm("status out");
    expect_status(status, 0);
    expect_contains(status.out, "completed");
    expect_contains(status.out, "2/2");
    expect_status(without_slurm("cancel out"), 0);
    expect_lacks(shell("evenarm submit c.yaml --site generic --out out --dry-run").out,
                 "--stage cell");
}
