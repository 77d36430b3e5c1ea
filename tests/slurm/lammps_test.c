/* Debian's LAMMPS, through the shipped campaign, on three nodes. */
#include "tests/slurm/cluster.h"

#include "schemas/run/run_folder.h"

TestSuite(slurm_lammps, .fini = cluster_stop);

static bool count_placed(void *context, const struct record *record, struct error *error)
{
    (void)error;
    for (size_t i = 0; !record->overlap && i < record->per_rank_count; i++) {
        const struct record_rank *rank = &record->per_rank[i];
        *(int *)context += text_equal(rank->requested, rank->affinity);
    }
    return true;
}

/* Over all launches: the ranks that were seen on the CPUs that were requested, and shared none. */
static int count_placed_ranks(void)
{
    struct error error;
    int count = 0;
    struct run_folder *folder = run_folder_open("out", &error);
    struct record_visitor visitor = {.record = count_placed, .context = &count};
    cr_assert(folder && run_folder_visit_records(folder, NULL, visitor, &error), "%s",
              error.message);
    run_folder_destroy(folder);
    return count;
}

Test(slurm_lammps, two_arms_scale_over_three_nodes_where_they_were_placed)
{
    cluster_start("");
    /* Few steps: ranks outnumber the cores here, so each exchange can cost a time slice. */
    const char *folder = test_source("campaigns/lammps");
    expect_status(shell("cp '%s/in.liquid' . && sed 's/^reps: .*/reps: 1/; "
                        "s/^vars: .*/vars: {size: 6, steps: 2}/' '%s/scaling.yaml' >c.yaml",
                        folder, folder),
                  0);
    struct outcome run = on_cluster(SUBMIT " --wait --json verdict.json");
    expect_status(run, 0);
    expect_contains(run.out, "Strong scaling");
    const json_t *assertions = json_object_get(scratch_read_json("verdict.json"), "assertions");
    cr_assert_eq(json_array_size(assertions), 3);
    for (size_t i = 0; i < json_array_size(assertions); i++)
        cr_assert(json_is_true(json_object_get(json_array_get(assertions, i), "holds")));
    cr_assert_str_eq(placements("1n"), "2 2 ");
    cr_assert_str_eq(placements("2n"), "2+2 2+2 ");
    cr_assert_str_eq(placements("3n"), "2+2+2 2+2+2 ");
    cr_assert_eq(count_placed_ranks(), 24);
}
