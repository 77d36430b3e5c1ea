/* `evenarm doctor --site` finds each mistake in a site file, and names the key. */
#include "tests/slurm/cluster.h"

#include "tests/support/validate.h"

TestSuite(slurm_doctor, .fini = cluster_stop);

#define DOCTOR "evenarm doctor --site site.yaml --json found.json"

/* As a module system does, it defines `module`. The module "nanny" brings a wrapper onto PATH. */
#define MODULES                                                                \
    "setup: ['module() { [ $2 = nanny ] || { echo no module $2; return 1; }; " \
    "export PATH=$PATH:$EVENARM_CACHE/../bin LOADEDMODULES=nanny/1.0; }']\n"

/* "state: finding: advice" of the site's check of that name. */
static const char *check(const char *name)
{
    const json_t *checks = json_object_get(scratch_read_json("found.json"), "checks");
    for (size_t i = 0; i < json_array_size(checks); i++) {
        const json_t *item = json_array_get(checks, i);
        const char *advice = json_string_value(json_object_get(item, "advice"));
        if (strcmp(json_string_value(json_object_get(item, "name")), name) == 0)
            return test_format("%s: %s: %s", json_string_value(json_object_get(item, "state")),
                               json_string_value(json_object_get(item, "finding")),
                               advice ? advice : "");
    }
    return "absent";
}

static struct outcome run_doctor(void)
{
    scratch_write("bin/nanny", "#!/bin/sh\nexec \"$@\"\n");
    return on_cluster("chmod +x bin/nanny && EVENARM_CACHE=$PWD/cache; mkdir -p cache && "
                      "export EVENARM_CACHE && " DOCTOR);
}

Test(slurm_doctor, a_right_site_passes_and_leaves_nothing_behind)
{
    cluster_start(MODULES "modules: [nanny]\n"
                          "launcher: {kind: srun, arguments: [--mpi=pmix], outside: [nanny]}");
    struct outcome run = run_doctor();
    expect_status(run, 0);
    expect_contains(run.out, "Site file");
    expect_contains(check("modules"), "ok: nanny/1.0");
    expect_contains(check("node"), "ok: a job gets 4 cores and up to 2");
    expect_contains(check("build cache"), "on 2 nodes");
    expect_contains(check("launcher"), "srun starts 4 ranks on 2 nodes");
    expect_contains(check("outside wrapper"), "ok: nanny");
    expect_contains(check("MPI program"), "ok: ");
    expect_status(validate_formats("found.json"), 0);
    cr_assert_str_empty(shell("find . -name 'evenarm-doctor-*'").out);
}

Test(slurm_doctor, a_module_that_does_not_load_is_named)
{
    cluster_start(MODULES "modules: [nanny, openmpi/9]");
    struct outcome run = run_doctor();
    expect_status(run, 1);
    expect_contains(check("modules"), "failed: module load openmpi/9 failed: correct \"modules\"");
    expect_contains(check("modules"), "no module openmpi/9");
    expect_contains(run.err, "its script and logs are in");
}

Test(slurm_doctor, each_wrong_key_gets_its_own_advice)
{
    cluster_start("scratch: /no/such/folder\nstages: {build: {partition: absent}}\n"
                  "launcher: {kind: srun, arguments: [--mpi=none], outside: [nanny]}");
    expect_status(shell("sed -i 's/cores: 4/cores: 16/' site.yaml"), 0);
    expect_status(run_doctor(), 1);
    expect_contains(check("build job"), "failed: refused: check \"partition\"");
    expect_contains(check("node"), "set \"node\" to {cores: 4, memory: 2048M}");
    expect_contains(check("scratch"), "failed: /no/such/folder cannot be used on n");
    expect_contains(check("outside wrapper"),
                    "failed: a launch fails with nanny: correct \"outside\"");
    expect_contains(check("MPI program"),
                    "set \"launcher\" to {kind: srun, arguments: [--mpi=pmix]}");
}

Test(slurm_doctor, an_interrupt_cancels_the_waiting_job)
{
    cluster_start("sbatch: [--hold]");
    struct outcome run = on_cluster(
        DOCTOR " 2>log & until grep -qs pending log; do sleep 0.1; done; kill $!; wait $!");
    expect_status(run, 3);
    cr_assert_str_eq(on_cluster("squeue --noheader --states=all --format=%%T").out, "CANCELLED\n");
}

Test(slurm_doctor, a_folder_that_the_nodes_do_not_see_is_found_out)
{
    cluster_start("");
    expect_status(on_cluster("mkdir private && unshare --mount sh -c "
                             "'mount -t tmpfs none private && " DOCTOR " --out private'"),
                  1);
    expect_contains(check("run folder"), "failed: the job wrote nothing to it");
}
