/* The heap ledger across nodes. */
#include "tests/slurm/cluster.h"

TestSuite(slurm_heap, .fini = cluster_stop);

Test(slurm_heap, sites_are_summed_over_nodes_under_srun)
{
    cluster_start("");
    expect_status(
        shell("mpicc -g -x c '%s' -o halo", test_source("tests/e2e/heap/samples/halo.c.in")), 0);
    scratch_write("c.yaml", "schema: evenarm.campaign/1\nname: heap\nreps: 1\nheap: true\n"
                            "nodes: 2\nranks: 4\narms: [{name: a, command: [./halo]}]\n"
                            "assert:\n"
                            "  - holds: a.hosts == 2 and a.site_bytes.halo_create == 256\n"
                            "  - holds: a.total_site_bytes.halo_create == 1024\n");
    expect_status(on_cluster(SUBMIT " --wait"), 0);
    expect_contains(shell("cat out/records/*").out, "srun");
}
