#include "harness/slurm/script.h"
#include "schemas/util/array.h"
#include "tests/harness/slurm/fixture.h"

#define GRID "node: {cores: 28, memory: 128G, gpus: 4}\nmax_nodes: 8\nmax_time: 1d"

/* The first cell's options on one line, or why it is refused. */
static const char *options_for(const char *site, const char *campaign)
{
    struct cluster_fixture given = cluster_fixture(site, campaign);
    struct slurm_request request;
    struct error error;
    if (!slurm_request_for_cell(given.site, given.campaign, given.campaign->cells, &request,
                                &error)) {
        cr_assert_eq(error.status, STATUS_BAD_INPUT);
        return test_format("%s", error.message);
    }
    struct buffer lines = {0};
    script_put_request(&lines, &given.site->stages[STAGE_CELL], &request);
    const char *joined = "";
    for (char *rest = lines.data; rest && *rest;)
        joined = test_format("%s%s", joined, strsep(&rest, "\n") + strlen("#SBATCH"));
    buffer_release(&lines);
    return joined + 1;
}

static const char *options_for_cell(const char *site, const char *cell)
{
    return options_for(site, test_format("cells: [{name: x, %s}]", cell));
}

Test(slurm_request, every_shape_becomes_its_options)
{
    static const char *const cases[][2] = {
        {"nodes: 4, ranks: 112", "--nodes=4 --ntasks=112 --ntasks-per-node=28 --exclusive"},
        {"ranks: 112", "--nodes=4 --ntasks=112 --ntasks-per-node=28 --exclusive"},
        {"nodes: 2, ranks: 4", "--nodes=2 --ntasks=4 --ntasks-per-node=2 --exclusive"},
        {"nodes: 2-4, ranks: 56", "--nodes=2-4 --ntasks=56 --exclusive"},
        {"nodes: 2-4, ranks: 60", "--nodes=3-4 --ntasks=60 --exclusive"},
        {"nodes: 2-16, ranks_per_node: 28", "--nodes=2-8 --ntasks-per-node=28 --exclusive"},
        {"nodes: 2, ranks_per_node: 4, threads: 7",
         "--nodes=2 --ntasks=8 --ntasks-per-node=4 --cpus-per-task=7 --exclusive"},
        {"ranks: 6, threads: 10",
         "--nodes=3 --ntasks=6 --ntasks-per-node=2 --cpus-per-task=10 --exclusive"},
        {"threads: 28", "--nodes=1 --ntasks=1 --ntasks-per-node=1 --cpus-per-task=28 --exclusive"},
        {"time: 61s, memory: 1536M",
         "--nodes=1 --ntasks=1 --ntasks-per-node=1 --exclusive --time=00:02:00 --mem=1536M"},
        {"ranks: 28, memory_per_cpu: 4G",
         "--nodes=1 --ntasks=28 --ntasks-per-node=28 --exclusive --mem=112G"},
        {"nodes: 2, ranks: 4, threads: 3, memory_per_cpu: 10G",
         "--nodes=2 --ntasks=4 --ntasks-per-node=2 --cpus-per-task=3 --exclusive --mem=60G"},
        {"nodes: 2-4, ranks: 8, memory_per_cpu: 1G", "--nodes=2-4 --ntasks=8 --exclusive --mem=4G"},
        {"ranks: 2, gpus_per_node: 2, sbatch: [-p gpu, --constraint=a100]",
         "--nodes=1 --ntasks=2 --ntasks-per-node=2 --exclusive --gpus-per-node=2 -p gpu "
         "--constraint=a100"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        const char *options = options_for_cell(GRID, cases[i][0]);
        cr_assert_str_eq(options, cases[i][1], "%s: %s", cases[i][0], options);
    }
}

Test(slurm_request, a_cell_that_cannot_fit_is_refused_at_its_place)
{
    static const char *const cases[][2] = {
        {"nodes: 4, ranks: 113", "puts 29 threads on a node of 28 cores"},
        {"nodes: 1, ranks: 4, threads: 8", "puts 32 threads on a node of 28 cores"},
        {"nodes: 2-4, ranks: 116", "puts 29 threads"},
        {"ranks: 1, threads: 29", "a rank has 29 threads"},
        {"ranks: 225", "it needs 9 nodes, and \"max_nodes\" is 8"},
        {"time: 25h", "it asks for 1-01:00:00, and \"max_time\" is 1-00:00:00"},
        {"memory: 129G", "on a node that has 128"},
        {"ranks: 28, memory_per_cpu: 5G", "it asks for 140"},
        {"ranks: 28, memory_per_cpu: 5G", "lower \"memory_per_cpu\""},
        {"gpus_per_node: 5", "5 GPUs on a node that has 4; lower \"gpus_per_node\""},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        const char *message = options_for_cell(GRID, cases[i][0]);
        expect_contains(message, "c.yaml:3:");
        expect_contains(message, "cell \"x\" does not fit site \"grid\"");
        expect_contains(message, cases[i][1]);
    }
}

Test(slurm_request, a_margin_that_leaves_no_time_is_refused)
{
    expect_contains(options_for_cell("time_margin: 10m", "time: 10m"),
                    "\"time_margin\" takes all of its 00:10:00");
}

Test(slurm_request, without_a_node_shape_slurm_counts_the_nodes)
{
    cr_assert_str_eq(options_for_cell("", "ranks: 64"), "--ntasks=64 --exclusive");
}

Test(slurm_request, a_cells_time_and_memory_replace_the_sites)
{
    const char *site = "time: 1h\nmemory: all";
    expect_contains(options_for_cell(site, "ranks: 1"), "--time=01:00:00 --mem=0");
    const char *own = options_for_cell(site, "time: 2h, memory_per_cpu: 1G");
    expect_contains(own, "--time=02:00:00 --mem=1G");
    expect_lacks(own, "--mem=0");
}

Test(slurm_request, a_cells_raw_options_follow_the_campaigns_and_the_sites)
{
    const char *options = options_for("sbatch: [-C site]", "sbatch: -C top\ngpus_per_node: 4\n"
                                                           "cells: [{name: x, sbatch: -C own}]");
    expect_contains(options, "--exclusive -C site --gpus-per-node=4 -C top -C own");
    expect_lacks(options_for("", "gpus_per_node: 4\nmatrix: {gpus_per_node: [0, 1]}"), "gpus");
}

Test(slurm_request, arms_of_different_shapes_share_one_allocation)
{
    const char *options = options_for(GRID, "arms: [{name: flat, ranks: 56, threads: 1},\n"
                                            "       {name: hybrid, ranks: 8, threads: 7}]");
    cr_assert_str_eq(options,
                     "--nodes=2 --ntasks=56 --ntasks-per-node=28 --cpus-per-task=1 --exclusive");
}

Test(slurm_request, the_other_stages_must_fit_too)
{
    struct cluster_fixture given = cluster_fixture(GRID "\nstages: {build: {cores: 32}}", "");
    struct slurm_request request;
    struct error error;
    cr_assert(slurm_request_for_stage(given.site, STAGE_REPORT, &request, &error));
    cr_assert_not(request.exclusive);
    cr_assert_not(slurm_request_for_stage(given.site, STAGE_BUILD, &request, &error));
    expect_contains(error.message, "site.yaml: stage \"build\" does not fit");
}
