/* The engine across nodes, from `submit` to a verdict. */
#include "tests/slurm/cluster.h"

#include "schemas/util/file.h"

TestSuite(slurm_engine, .fini = cluster_stop);

static void run_study(const char *site_lines, const char *launcher)
{
    if (!file_exists(TEST_BINARY_DIR "/bin/evenarm-engine"))
        cr_skip_test("the engine is not built");
    cluster_start(site_lines);
    /* Few gates: ranks outnumber the cores here, so each exchange can cost a time slice. */
    expect_status(shell("cp '%s' c.yaml && evenarm-engine generate kicked-ising --lattice 3x3 "
                        "--steps 3 >ising.json",
                        test_source("tests/slurm/engine.yaml")),
                  0);
    struct outcome run = on_cluster(SUBMIT " --wait --json verdict.json");
    expect_status(run, 0);
    expect_contains(run.out, "Amdahl");

    const json_t *verdict = scratch_read_json("verdict.json");
    const json_t *assertions = json_object_get(verdict, "assertions");
    cr_assert(json_is_true(json_object_get(verdict, "complete")));
    cr_assert_eq(json_array_size(assertions), 6);
    for (size_t i = 0; i < json_array_size(assertions); i++)
        cr_assert(json_is_true(json_object_get(json_array_get(assertions, i), "holds")));
    expect_contains(cluster_status(), "report completed; 1n completed 1/1; 2n completed 1/1; "
                                      "3n completed 1/1; ");

    /* Four ranks lie 2 + 2, and each cell had one allocation for all its arms. */
    cr_assert_str_eq(placements("2n"), "2+2 2+2 2+2 ");
    cr_assert_str_eq(placements("3n"), "1+1+1 1+1+1 1+1+1 ");
    cr_assert_str_eq(shell("ls out/allocations | wc -l").out, "3\n");
    expect_contains(shell("cat out/records/*").out, launcher);
}

Test(slurm_engine, identities_hold_across_nodes_under_srun)
{
    run_study("", "srun");
}

Test(slurm_engine, identities_hold_across_nodes_under_mpirun)
{
    run_study("launcher: openmpi", "mpirun");
}
