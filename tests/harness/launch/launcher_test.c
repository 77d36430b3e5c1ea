#include "harness/launch/launcher.h"
#include "schemas/util/buffer.h"
#include "tests/support/support.h"

static const char *line_of(const char *kind, struct site_launcher site, struct launcher_job job)
{
    struct arena arena = {0};
    struct words words = {.arena = &arena};
    const char *line = "";
    launcher_add_words(launcher_find(kind), &site, job, &words);
    for (size_t i = 0; i < words.list.count; i++)
        line = test_format("%s%s%s", line, i ? " " : "", words.list.items[i]);
    arena_release(&arena);
    return line;
}

Test(launcher, each_kind_is_told_the_shape_and_not_to_pin)
{
    const struct site_launcher plain = {0};
    const struct launcher_job hybrid = {.ranks = 16, .nodes = 4};
    cr_expect_str_eq(line_of("openmpi", plain, hybrid),
                     "mpirun -n 16 --map-by ppr:4:node:OVERSUBSCRIBE --bind-to none");
    cr_expect_str_eq(line_of("srun", plain, hybrid),
                     "srun --ntasks=16 --nodes=4 --ntasks-per-node=4 "
                     "--cpu-bind=none --kill-on-bad-exit=1");
    cr_expect_str_eq(line_of("mpich", plain, hybrid), "mpiexec -n 16 -ppn 4");
    cr_expect_str_eq(line_of("pals", plain, hybrid), "mpiexec -n 16 --ppn 4 --cpu-bind none");
    expect_contains(line_of("intelmpi", plain, hybrid), "mpirun -genv I_MPI_PIN 0 ");
    expect_contains(line_of("openmpi", plain, (struct launcher_job){.ranks = 4, .nodes = 3}),
                    "--map-by node:OVERSUBSCRIBE --rank-by slot");
}

Test(launcher, hydra_leaves_no_node_empty)
{
    cr_expect_str_eq(
        line_of("mpich", (struct site_launcher){0}, (struct launcher_job){.ranks = 4, .nodes = 3}),
        "mpiexec -n 4 -ppn 1");
}

Test(launcher, srun_shares_the_cpus_of_the_step_that_it_is_started_in)
{
    expect_contains(line_of("srun", (struct site_launcher){0},
                            (struct launcher_job){.ranks = 2, .overlaps = true}),
                    " --overlap ");
}

Test(launcher, a_sites_words_surround_and_outrank_ours)
{
    const struct site_launcher site = {
        .program = "orterun",
        .arguments = {(const char *[]){"--bind-to", "core", NULL}, 2},
        .outside = {(const char *[]){"job-nanny", NULL}, 1},
        .inside = {(const char *[]){"numactl", "-l", NULL}, 2}};
    cr_expect_str_eq(line_of("openmpi", site, (struct launcher_job){.ranks = 2}),
                     "job-nanny orterun -n 2 --oversubscribe --bind-to core numactl -l");
    cr_expect_str_eq(line_of("none", site, (struct launcher_job){0}), "job-nanny numactl -l");
}

static const char *place_of(const char *kind, const char *const *variables)
{
    struct environment environment = {0};
    struct rank_place place = {0};
    environment_apply(&environment, variables);
    bool found = launcher_find(kind)->find_place(&environment, &place);
    environment_release(&environment);
    return found ? test_format("%d: %d of %d", place.rank, place.local_rank, place.local_count)
                 : "none";
}

Test(launcher, a_rank_reads_its_own_launchers_variables)
{
    const char *mixed[] = {"SLURM_PROCID=6",
                           "SLURM_LOCALID=0",
                           "SLURM_NODEID=3",
                           "SLURM_STEP_TASKS_PER_NODE=2(x3),1",
                           "OMPI_COMM_WORLD_RANK=5",
                           "OMPI_COMM_WORLD_LOCAL_RANK=1",
                           "OMPI_COMM_WORLD_LOCAL_SIZE=4",
                           NULL};
    cr_expect_str_eq(place_of("openmpi", mixed), "5: 1 of 4");
    cr_expect_str_eq(place_of("srun", mixed), "6: 0 of 1");
    cr_expect_str_eq(place_of("mpich", mixed), "none");
    mixed[2] = "SLURM_NODEID=2";
    cr_expect_str_eq(place_of("srun", mixed), "6: 0 of 2");
    mixed[2] = "SLURM_NODEID=4";
    cr_expect_str_eq(place_of("srun", mixed), "none");
    cr_expect_str_eq(place_of("intelmpi", (const char *[]){"PMI_RANK=3", "MPI_LOCALRANKID=1",
                                                           "MPI_LOCALNRANKS=2", NULL}),
                     "3: 1 of 2");
    cr_expect_str_eq(
        place_of("pals", WORDS("PALS_RANKID=7", "PALS_LOCAL_RANKID=3", "PALS_LOCAL_SIZE=4")),
        "7: 3 of 4");
}

Test(launcher, hydra_is_not_taken_for_srun)
{
    static const char text[] =
        "HYDRA build details:\n    Version:     4.0.2\n    Launchers available: ssh slurm\n";
    struct arena arena = {0};
    cr_expect_str_eq(launcher_recognise(text)->kind, "mpich");
    cr_expect_str_eq(launcher_version(text, &arena), "HYDRA 4.0.2");
    cr_expect_str_eq(launcher_recognise("slurm-wlm 22.05.8\n")->kind, "srun");
    arena_release(&arena);
}
