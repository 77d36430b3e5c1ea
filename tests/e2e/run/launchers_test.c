/* A real MPI program under OpenMPI and MPICH, and what else differs between clusters. */
#include "tests/e2e/run/launches.h"

#include <stdlib.h>

static void enter(void)
{
    scratch_enter();
    setenv("OMPI_MCA_odls_base_sigkill_timeout", "0", 1);
    setenv("OMPI_MCA_pml", "ob1", 1);
    setenv("OMPI_MCA_ess_singleton_isolated", "1", 1);
}

TestSuite(launchers, .init = enter, .fini = scratch_leave);

static void build_sum(const char *mpi)
{
    scratch_write("sum.c", "#include <mpi.h>\n#include <stdio.h>\n"
                           "int main(int argc, char **argv) {\n"
                           "    int rank, one = 1, sum;\n"
                           "    MPI_Init(&argc, &argv);\n"
                           "    MPI_Comm_rank(MPI_COMM_WORLD, &rank);\n"
                           "    MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);\n"
                           "    if (rank == 0) printf(\"sum %d\\n\", sum);\n"
                           "    return MPI_Finalize();\n}\n");
    expect_status(shell("mpicc.%s sum.c -o sum-%s", mpi, mpi), 0);
}

#define SUM_CAMPAIGN "reps: 1\nranks: 2\nmetrics: {sum: {stdout: 'sum ([0-9]+)'}}\n"

static void expect_one_world(const char *arm)
{
    const struct record *record = launches_find(launches_read("out"), arm, 0);
    cr_assert_eq(record->per_rank_count, 2);
    cr_expect_eq(launches_metric(record, "sum"), 2);
    cr_expect(record->per_rank[0].world_size == 2 && record->per_rank[1].world_size == 2);
    for (size_t i = 0; i < record->loaded.count; i++)
        expect_lacks(record->loaded.items[i].path, "/proc/");
}

Test(launchers, two_arms_compare_two_mpi_libraries)
{
    build_sum("openmpi");
    build_sum("mpich");
    expect_status(
        launches_run(
            SUM_CAMPAIGN
            "arms: [{name: a, command: ./sum-openmpi},\n"
            "       {name: b, command: ./sum-mpich, launcher: {program: mpirun.mpich}}]\n"),
        0);
    expect_one_world("a");
    expect_one_world("b");
    expect_contains(shell("cat out/allocations/*").out, "; HYDRA ");
}

Test(launchers, mpichs_mpirun_needs_no_site_file)
{
    build_sum("mpich");
    launches_write_campaign(SUM_CAMPAIGN "arms: [{name: a, command: ./sum-mpich}]\n");
    scratch_write("bin/mpirun", "#!/bin/sh\nexec mpirun.mpich \"$@\"\n");
    expect_status(shell("chmod +x bin/mpirun; PATH=$PWD/bin:$PATH evenarm run c.yaml --out out"),
                  0);
    expect_one_world("a");
    expect_contains(shell("PATH=$PWD/bin:$PATH evenarm run c.yaml --dry-run").out,
                    " mpirun -n 2 ./sum");
}

Test(launchers, worlds_of_one_rank_are_refused)
{
    build_sum("openmpi");
    build_sum("mpich");
    static const char *const arms[] = {"command: ./sum-openmpi, launcher: {program: mpirun.mpich}",
                                       "command: './sum-mpich; true'",
                                       "command: './sum-mpich; exit 1'"};
    for (size_t i = 0; i < 3; i++) {
        shell("rm -rf out");
        struct outcome outcome =
            launches_run(test_format("reps: 1\nranks: 2\narms: [{name: a, %s}]\n", arms[i]));
        expect_status(outcome, 3);
        expect_contains(outcome.err, "was in an MPI world of 1, not of 2 ranks");
    }
}

Test(launchers, a_world_that_was_not_seen_is_a_warning_that_names_the_arm)
{
    build_sum("mpich");
    struct outcome outcome = launches_run(
        "reps: 1\nranks: 2\narms: [{name: hidden, command: env -u LD_PRELOAD ./sum-mpich},\n"
        "  {name: serial, command: 'true'}, {name: single, command: 'true', ranks: 1},\n"
        "  {name: seen, command: ./sum-mpich, launcher: {program: mpirun.mpich}}]\n");
    expect_status(outcome, 0);
    expect_contains(outcome.out, "arm \"hidden\" was not seen to start MPI");
    expect_contains(outcome.out, "arm \"serial\" was not seen to start MPI");
    expect_lacks(outcome.out, "arm \"single\" was not");
    expect_lacks(outcome.out, "arm \"seen\" was not");
}

Test(launchers, the_world_of_a_privately_opened_library_is_seen)
{
    build_sum("mpich");
    scratch_write("host.c",
                  "#include <dlfcn.h>\nint main(int argc, char **argv) {\n"
                  "    int (*run)(int, char **) = dlsym(dlopen(\"./sum.so\", RTLD_NOW), \"run\");\n"
                  "    return run(argc, argv);\n}\n");
    expect_status(
        shell("mpicc.mpich -shared -fPIC -Dmain=run sum.c -o sum.so && cc host.c -o host -ldl"), 0);
    expect_status(
        launches_run(SUM_CAMPAIGN
                     "arms: [{name: a, command: ./host, launcher: {program: mpirun.mpich}}]\n"),
        0);
    expect_one_world("a");
}

Test(launchers, an_arms_kind_must_fit_its_program)
{
    struct outcome outcome =
        launches_run("ranks: 2\narms: [{name: a, command: 'true', launcher: mpich}]\n");
    expect_status(outcome, 2);
    expect_contains(outcome.err, "mpiexec is of kind \"openmpi\"; give its \"program\"");
}

Test(launchers, an_error_on_standard_output_is_quoted)
{
    struct outcome outcome = launches_run(
        "reps: 1\nranks: 1\narms: [{name: a, command: 'echo ERROR: no atoms; exit 1'}]\n");
    expect_status(outcome, 3);
    expect_contains(outcome.err, "\n    ERROR: no atoms");
}

/* This srun prints how it was started, and runs one task. */
Test(launchers, a_step_around_evenarm_reaches_no_launch)
{
    scratch_write(
        "srun",
        "#!/bin/sh\necho \"$* [$SLURM_CPUS_PER_TASK$SRUN_CPUS_PER_TASK$SLURM_TRES_PER_TASK]\" > "
        "srun.txt\n"
        "while [ \"${1#--}\" != \"$1\" ]; do shift; done\n"
        "SLURM_PROCID=0 SLURM_LOCALID=0 SLURM_NODEID=0 SLURM_STEP_TASKS_PER_NODE=1 exec \"$@\"\n");
    scratch_write("site.yaml",
                  "schema: evenarm.site/1\nname: s\nlauncher: {kind: srun, program: ./srun}\n");
    launches_write_campaign("reps: 1\narms: [{name: a}]\ncommand: env > {cell}.env\n"
                            "cells: [{name: plain}, {name: mpi, ranks: 1, threads: 2}]\n");
    expect_status(shell("chmod +x srun; SLURM_STEP_ID=0 PMIX_RANK=0 PMIX_NAMESPACE=n "
                        "PMIX_MCA_gds=hash SLURM_CPUS_PER_TASK=7 "
                        "SRUN_CPUS_PER_TASK=7 SLURM_TRES_PER_TASK=cpu:7 evenarm run c.yaml --site "
                        "./site.yaml --out out"),
                  0);
    expect_contains(scratch_read("srun.txt"), " --overlap ");
    expect_contains(scratch_read("srun.txt"), " []\n");
    expect_lacks(scratch_read("srun.txt"), "--cpus-per-task");
    expect_contains(scratch_read("mpi.env"), "SLURM_CPUS_PER_TASK=2\n");
    cr_expect_str_eq(shell("grep -E '^(PMIX_|SLURM_STEP_ID)' plain.env").out,
                     "PMIX_MCA_gds=hash\n");
}

Test(launchers, settings_are_recorded_without_secrets)
{
    setenv("UCX_TLS", "rc,sm", 1);
    setenv("OMP_WAIT_POLICY", "PASSIVE", 1);
    setenv("I_MPI_AUTH_TOKEN", "hunter2", 1);
    setenv("OMPI_MCA_mca_base_env_list", "DB=hunter2", 1);
    setenv("OTHER", "hunter2", 1);
    expect_status(
        launches_run("reps: 1\narms: [{name: a, command: 'true', env: {I_MPI_FABRICS: shm}}]\n"),
        0);
    struct text_list settings = launches_find(launches_read("out"), "a", 0)->settings;
    cr_expect(text_list_has(settings, "UCX_TLS=rc,sm"));
    cr_expect(text_list_has(settings, "OMP_WAIT_POLICY=PASSIVE"));
    cr_expect(text_list_has(settings, "I_MPI_FABRICS=shm"));
    cr_expect(text_list_has(settings, "I_MPI_AUTH_TOKEN=(hidden)"));
    expect_status(shell("grep -r hunter2 out"), 1);
}

Test(launchers, each_rank_sees_its_own_gpus)
{
    setenv("CUDA_VISIBLE_DEVICES", "GPU-a,GPU-b", 1);
    expect_status(
        launches_run(
            "reps: 1\nranks: 2\ngpus_per_node: 2\narms: [{name: a, command: 'env >> env.txt'}]\n"),
        0);
    const struct record *record = launches_find(launches_read("out"), "a", 0);
    cr_expect_str_eq(record->per_rank[0].gpus, "GPU-a");
    cr_expect_str_eq(record->per_rank[1].gpus, "GPU-b");
    expect_contains(scratch_read("env.txt"), "=GPU-b\n");
}

static void define_modules(void)
{
    scratch_write(
        "modules.sh",
        "module() {\n  [ -d \"$MODULES/$2\" ] || { echo \"unknown module $2\" >&2; return 1; }\n"
        "  export PATH=$MODULES/$2:$PATH; unset OLD\n}\n");
    scratch_write("cc/1/tool", "#!/bin/sh\necho one$OLD >> \"$MODULES/ran\"\n");
    scratch_write("cc/2/tool", "#!/bin/sh\necho two$OLD >> \"$MODULES/ran\"\n");
    const char *here = shell("chmod +x cc/*/tool; printf %%s \"$PWD\"").out;
    setenv("MODULES", here, 1);
    setenv("BASH_ENV", test_format("%s/modules.sh", here), 1);
    setenv("OLD", "-old", 1);
}

Test(launchers, an_arms_modules_reach_its_launches_only)
{
    define_modules();
    expect_status(
        launches_run(
            "reps: 1\ncommand: tool\narms: [{name: a, modules: cc/1}, {name: b, modules: [cc/2]},\n"
            "       {name: c, command: cc/1/tool}]\n"),
        0);
    cr_expect_str_eq(scratch_read("ran"), "one\ntwo\none-old\n");
    shell("rm -rf out");
    struct outcome outcome = launches_run("command: tool\narms: [{name: a, modules: cc/3}]\n");
    expect_status(outcome, 2);
    expect_contains(outcome.err, "arm \"a\": cannot load its \"modules\"");
    expect_contains(outcome.err, "unknown module cc/3");
}

Test(launchers, arms_of_one_commit_are_built_apart_with_their_modules)
{
    define_modules();
    expect_status(shell("git init -q . && git -c user.name=t -c user.email=t@example.org commit -q "
                        "--allow-empty -m t"),
                  0);
    expect_status(launches_run("reps: 1\nref: HEAD\nbuild: tool\ncommand: 'true'\n"
                               "arms: [{name: a, modules: cc/1}, {name: b, modules: cc/2}]\n"),
                  0);
    cr_expect_str_eq(shell("sort ran").out, "one\ntwo\n");
}

/* The image holds one static program, and neither a C library nor a loader. */
Test(launchers, a_rank_needs_nothing_from_a_container_image)
{
    if (shell("mkdir -p image/proc && unshare -rm mount --rbind /proc image/proc").status != 0)
        cr_skip_test("needs a mount namespace");
    scratch_write("solver.c",
                  "int puts(const char *);\nint main(void) { return puts(\"solved\") < 0; }\n");
    expect_status(shell("mkdir -p image/opt image/dev \"image$PWD\" && cc -static solver.c -o "
                        "image/opt/solver"),
                  0);
    scratch_write("enter", "for folder in /proc /dev \"$PWD\"; do mount --bind \"$folder\" "
                           "\"image$folder\" 2>/dev/null ||\n"
                           "mount --rbind \"$folder\" \"image$folder\"; done\nPATH=/opt exec "
                           "/usr/sbin/chroot image \"$@\"\n");
    expect_status(
        launches_run(
            "reps: 1\nranks: 2\n"
            "arms: [{name: a, command: solver, launcher: {inside: [unshare, -rm, sh, enter]}}]\n"),
        0);
    const struct record *record = launches_find(launches_read("out"), "a", 0);
    cr_expect_str_eq(record->files[0].path, "/opt/solver");
    expect_contains(shell("sha256sum image/opt/solver").out, record->files[0].sha256);

    /* Where the copy of evenarm could not run, a wrapper gets evenarm itself. */
    launches_write_campaign(
        "reps: 1\narms: [{name: a, command: 'true', launcher: {inside: nice}}]\n");
    expect_status(shell("mkdir disk && unshare -rm sh -c 'mount -t tmpfs -o noexec none disk && "
                        "evenarm run c.yaml --out disk/out'"),
                  0);
}

/* This launcher tells its one rank that it is the last of 130 on the host. */
static struct outcome run_last_rank(const char *command)
{
    scratch_write(
        "last",
        "#!/bin/sh\nshift 2\nPMI_RANK=0 MPI_LOCALRANKID=129 MPI_LOCALNRANKS=130 exec \"$@\"\n");
    shell("chmod +x last; rm -rf out");
    return launches_run(test_format("reps: 1\nranks: 1\narms: [{name: a, command: '%s', launcher: "
                                    "{kind: mpich, program: ./last}}]\n",
                                    command));
}

/* Fails if the meter closes a file during the listing, so it is repeated until it succeeds. */
#define LIST_METER_FILES "ls -l /proc/$PPID/fd > meter.txt"

Test(launchers, a_rank_past_the_inotify_limit_takes_no_instance_and_is_still_watched)
{
    expect_status(run_last_rank("until " LIST_METER_FILES "; do :; done"), 0);
    expect_contains(scratch_read("meter.txt"), "signalfd");
    expect_lacks(scratch_read("meter.txt"), "inotify");
    cr_expect_eq(launches_find(launches_read("out"), "a", 0)->warnings.count, 0);
    struct outcome outcome =
        run_last_rank("until " LIST_METER_FILES " && grep -q /proc/$$ meter.txt; do :; done; "
                      "sleep 0.1; echo 5 > /proc/$$/clear_refs");
    expect_contains(outcome.out, "could have gone unseen");
}
