/* The memory of a whole job and of a node, and each rank's figures. */
#include "tests/e2e/run/launches.h"

#define MIB (1 << 20)

TestSuite(job_memory, .init = scratch_enter, .fini = scratch_leave);

/* The ranks stay for a while after all have their memory, and none ends before the others. */
Test(job_memory, a_node_counts_shared_pages_once_and_the_job_once_for_each_rank)
{
    expect_status(shell("head -c 32M /dev/zero > shared"), 0);
    expect_status(launches_run("reps: 1\nranks: 3\ncommand: subject share 32 keep 8 sleep 1500\n"
                               "arms: [{name: a}]\nshow: [node_peak_pss_bytes]\n"),
                  0);
    const struct record *record = launches_find(launches_read("out"), "a", 0);
    double total = 0;
    for (size_t i = 0; i < record->per_rank_count; i++)
        total += (double)record->per_rank[i].peak_rss_bytes;
    cr_expect_eq(launches_metric(record, "total_peak_rss_bytes"), total);
    cr_expect_geq(total, 3 * 39 * MIB);
    double node = launches_metric(record, "node_peak_pss_bytes");
    cr_expect(node >= (32 + 3 * 8) * MIB && node < total - 30 * MIB, "%g of %g", node, total);
}

Test(job_memory, a_peak_that_no_sample_saw_is_named)
{
    struct outcome outcome = launches_run("reps: 1\ncommand: subject touch 256 sleep 50\n"
                                          "arms: [{name: a}]\nshow: [node_peak_pss_bytes]\n");
    const struct record *record = launches_find(launches_read("out"), "a", 0);
    if (launches_metric(record, "node_peak_pss_bytes") < 220 * MIB)
        expect_contains(outcome.out, "node_peak_pss_bytes is only a lower bound");
    else
        cr_expect_leq(launches_metric(record, "node_peak_pss_bytes"),
                      launches_metric(record, "peak_rss_bytes") + MIB);
}

Test(job_memory, ab_with_ranks_sees_a_change_that_spares_the_largest_rank)
{
    scratch_write("a.sh", "exec subject touch $((OMPI_COMM_WORLD_RANK ? $1 : 100))\n");
    struct outcome outcome = shell("evenarm ab --ranks 2 --reps 8 'sh a.sh 1' 'sh a.sh 50'");
    expect_status(outcome, 0);
    expect_contains(outcome.out, "largest-rank peak memory");
    expect_contains(outcome.out, "more whole-job peak memory than A");
}

Test(job_memory, assertions_use_each_ranks_figures_and_their_imbalance)
{
    scratch_write("a.sh", "exec subject touch $((OMPI_COMM_WORLD_RANK ? 90 : 1))\n");
    struct outcome outcome = launches_run(
        "reps: 1\nranks: 2\nper_rank: true\ncommand: sh a.sh\narms: [{name: a}]\nassert:\n"
        "  - holds: rank0_peak_rss_bytes + rank1_peak_rss_bytes == total_peak_rss_bytes\n"
        "  - holds: rank1_peak_rss_bytes == peak_rss_bytes and cpu_imbalance >= 1\n"
        "  - holds: peak_rss_imbalance > 1.5 and peak_rss_imbalance < 2\n");
    expect_status(outcome, 0);
    expect_contains(outcome.out, "All 3 assertions hold");
}

Test(job_memory, ab_resumes_a_run_that_did_not_compare_it)
{
    const char *ab = "evenarm ab --ranks 2 --reps 1 --out out true 'true x'";
    expect_status(shell("%s --compare wall_seconds,peak_rss_bytes", ab), 0);
    struct outcome again = shell("%s", ab);
    expect_status(again, 0);
    expect_lacks(again.out, "whole-job");
}
