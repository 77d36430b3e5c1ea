#include "tests/schemas/campaign/fixture.h"

static const char *names(const struct campaign *campaign)
{
    const char *joined = "";
    for (size_t i = 0; i < campaign->cell_count; i++) {
        cr_expect_eq(campaign_find_cell(campaign, campaign->cells[i].name), &campaign->cells[i]);
        joined = test_format("%s%s ", joined, campaign->cells[i].name);
    }
    return joined;
}

Test(cells, a_matrix_varies_its_last_axis_fastest)
{
    const struct campaign *campaign =
        fixture_campaign("arms: [{name: a, command: 'x {nodes} {ranks} {parts} {shape}'}]\n"
                         "matrix:\n  nodes: [1, 4]\n  shape:\n"
                         "  - {name: 1x16, ranks_per_node: 1, vars: {parts: 16}}\n"
                         "  - {name: 8x2, ranks_per_node: 8, vars: {parts: 2}}\n");
    cr_expect_str_eq(names(campaign), "nodes=1,1x16 nodes=1,8x2 nodes=4,1x16 nodes=4,8x2 ");
    cr_expect_str_eq(fixture_command(campaign, 0, 3), "x|4|32|2|8x2");
    cr_expect_null(campaign_find_cell(campaign, "nodes=2"));
}

Test(cells, a_sweep_moves_one_factor_at_a_time)
{
    const struct campaign *campaign = fixture_campaign(
        "arms: [{name: a, command: 'x {ranks} {cut}'}]\n"
        "sweep: {anchor: {ranks: 2, cut: 1e-4}, vary: {ranks: [1, 2, 4], cut: [0.0001, 1e-5]}}");
    cr_expect_str_eq(names(campaign), "anchor ranks=1 ranks=4 cut=1e-5 ");
    cr_expect_str_eq(fixture_command(campaign, 0, 2), "x|4|1e-4");
    cr_expect_str_eq(fixture_command(campaign, 0, 3), "x|2|1e-5");
    fixture_expect_refused(ONE_ARM "sweep: {anchor: {a: 1}, vary: {b: [2]}}",
                           "the anchor has no \"b\"");
}

Test(cells, exclusions_keep_their_reasons)
{
    const struct campaign *campaign = fixture_campaign(
        ONE_ARM "matrix: {nodes: [1, 2, 4], ranks: [2, 4]}\ncell_name: '{nodes}n{ranks}'\n"
                "exclude:\n- {where: {nodes: [2, 4], ranks: 2}, reason: too few}\n"
                "- {where: {cell: 1n4}, reason: too many}\n");
    cr_expect_str_eq(names(campaign), "1n2 2n4 4n4 ");
    cr_assert_eq(campaign->exclusion_count, 3);
    cr_expect_str_eq(campaign->exclusions[0].reason, "too many");
    cr_expect_str_eq(campaign->exclusions[2].cell, "4n2");
    fixture_expect_refused(ONE_ARM "matrix: {n: [1, 2]}\nexclude: [{where: {n: 1}}]",
                           "needs a \"reason\"");
    fixture_expect_refused(ONE_ARM "matrix: {n: [1, 2]}\nexclude: [{where: {m: 1}, reason: r}]",
                           "matches no cell");
    fixture_expect_refused(ONE_ARM "matrix: {n: 1}\nexclude: [{where: {n: 1}, reason: r}]",
                           "every cell is excluded");
}

Test(cells, express_the_shapes_of_cluster_jobs)
{
    const struct campaign *campaign = fixture_campaign(
        ONE_ARM "ranks_per_node: 28\nmemory: 100G\ntime: 2-12\ntimeout: 10m\ncells:\n"
                "- {nodes: 4}\n- {nodes: 2-4}\n- {nodes: 2, ranks: 4, time: '4:00'}\n"
                "- {nodes: 2, ranks_per_node: 4, threads: 7, memory_per_cpu: 2G}\n"
                "- {ranks: 112, ranks_per_node: 28}\n");
    const struct campaign_cell *cells = campaign->cells;
    cr_expect(cells[0].shape.ranks == 112 && cells[0].time_seconds == 216000);
    cr_expect(cells[0].memory_bytes == 100LL << 30 && cells[0].timeout_seconds == 600);
    cr_expect(cells[1].shape.nodes == 2 && cells[1].shape.nodes_max == 4);
    cr_expect_eq(campaign_cell_on(&cells[1], 3).shape.ranks, 84);
    cr_expect(cells[2].shape.ranks == 4 && !cells[2].shape.ranks_per_node &&
              cells[2].time_seconds == 240);
    cr_expect(cells[3].shape.ranks == 8 && !cells[3].memory_bytes &&
              cells[3].memory_per_cpu_bytes == 2LL << 30);
    cr_expect_eq(cells[4].shape.nodes, 4);
}

Test(cells, gpus_and_raw_options_can_be_axes)
{
    const struct campaign *campaign = fixture_campaign(
        ONE_ARM "gpus_per_node: 0\nsbatch: []\n"
                "matrix: {gpus_per_node: [0, 2], sbatch: [-pa, '--comment=\"not -N 2\"']}");
    const struct campaign_cell *cells = campaign->cells;
    cr_assert_eq(campaign->cell_count, 4);
    cr_expect_str_eq(cells[2].name, "gpus_per_node=2,sbatch=-pa");
    cr_expect(cells[0].shape.gpus_per_node == 0 && cells[2].shape.gpus_per_node == 2);
    cr_expect_str_eq(settings_get(cells[2].vars, "gpus_per_node"), "2");
    cr_expect_str_eq(cells[3].sbatch.items[0], "--comment=\"not -N 2\"");
}

Test(cells, those_axes_are_variables_as_released_unless_the_top_has_their_keys)
{
    const struct campaign *campaign = fixture_campaign(
        ONE_ARM "matrix: {gpus_per_node: [2, half], sbatch: fast, gpus_per_nodes: 1}");
    const struct campaign_cell *cells = campaign->cells;
    cr_expect_str_eq(cells[0].name, "gpus_per_node=2,sbatch=fast,gpus_per_nodes=1");
    cr_expect(cells[0].shape.gpus_per_node == 0 && cells[0].sbatch.count == 0);
    cr_expect_str_eq(settings_get(cells[1].vars, "gpus_per_node"), "half");
    cr_expect_str_eq(settings_get(cells[1].vars, "sbatch"), "fast");
}

Test(cells, raw_options_may_be_edited_between_submissions_and_gpus_may_not)
{
    struct error error;
    const struct campaign *frozen = fixture_campaign(ONE_ARM "gpus_per_node: 1");
    const struct campaign *moved = fixture_campaign(ONE_ARM "gpus_per_node: 1\nsbatch: -pgpu");
    cr_expect(campaign_check_same_launches(frozen, moved, &error));
    const struct campaign *wider = fixture_campaign(ONE_ARM "gpus_per_node: 2");
    cr_expect_not(campaign_check_same_launches(frozen, wider, &error));
}

Test(cells, refuse_shapes_that_cannot_be)
{
    static const char *const cases[][2] = {
        {"{nodes: 4-2}", "rising range"},
        {"{nodes: 4, ranks: 2}", "perhaps you meant \"ranks_per_node\""},
        {"{nodes: 2, ranks: 5, ranks_per_node: 2}", "make 4"},
        {"{nodes: 1000000, ranks_per_node: 60000}", "limit of 100000000 ranks"},
        {"{memory: 1G, memory_per_cpu: 1G}", "give one"},
        {"{memory: 4000}", "needs a unit, as in 4000M"},
        {"{gpus_per_node: -1}", "\"gpus_per_node\""},
        {"{sbatch: [constraint=ib]}", "expected an option of sbatch"},
        {"{sbatch: [-C ib -N2]}", "--nodes cannot be a raw option"},
        {"{sbatch: [--job=x]}", "--job-name cannot be a raw option"},
        {"{sbatch: [\"-C ib\\n#SBATCH -N2\"]}", "must be one line"},
        {"{time: 30}", "needs a unit, as in 30m"},
        {"{name: x}, {name: x}", "two cells are named \"x\""},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        fixture_expect_refused(test_format(ONE_ARM "cells: [%s]", cases[i][0]), cases[i][1]);
}

Test(cells, a_misspelt_shape_is_not_taken_for_a_variable)
{
    fixture_expect_refused(ONE_ARM "matrix: {rank: [1, 2]}", "did you mean \"ranks\"?");
    fixture_expect_refused(ONE_ARM "sweep: {anchor: {thread: 1}, vary: {thread: [2]}}",
                           "did you mean \"threads\"?");
    cr_expect_eq(
        fixture_campaign("arms: [{name: a, command: 'x {modes}'}]\nmatrix: {modes: [1, 2]}")
            ->cell_count,
        2);
}

Test(cells, expansion_has_a_limit)
{
    const char *body = ONE_ARM "matrix:\n";
    for (int i = 0; i < 70; i++) {
        if (i == 4) {
            cr_expect_eq(fixture_campaign(body)->cell_count, CAMPAIGN_MAX_CELLS);
            fixture_expect_refused(test_format("%s  e: [{env: {A: %0100000d}}]", body, 1),
                                   "limit of 2000000");
        }
        body = test_format("%s  v%d: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]\n", body, i);
    }
    fixture_expect_refused(body, "limit of 10000 cells");
    fixture_expect_refused(ONE_ARM "reps: 1000000\nmatrix: {a: [1, 2, 3, 4], b: [1, 2, 3]}",
                           "12000000 launches");
}
