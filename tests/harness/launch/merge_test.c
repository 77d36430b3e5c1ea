#include "harness/launch/launch.h"
#include "tests/support/support.h"

static struct arena arena;
static struct record_rank ranks[3];
static struct record reports[3];

static void make_reports(void)
{
    for (int i = 0; i < 3; i++) {
        ranks[i] = (struct record_rank){
            .rank = i, .host = i < 2 ? "n1" : "n2", .affinity = i == 1 ? "2-3" : "0-1"};
        reports[i] = (struct record){
            .per_rank = &ranks[i], .per_rank_count = 1, .pinned = true, .identity = "same"};
        metrics_set(&reports[i].metrics, metric_real("wall_seconds", i == 1 ? 5 : 2, REDUCTION_MAX),
                    &arena);
        metrics_set(&reports[i].metrics, metric_integer("page_faults", 10 + i, REDUCTION_SUM),
                    &arena);
    }
}

static void release(void)
{
    arena_release(&arena);
}

TestSuite(merge, .init = make_reports, .fini = release);

static struct record merged(size_t count, enum launch_status launcher_status)
{
    struct record record = {
        .ranks = 3, .status = launcher_status, .cause = launcher_status ? "mpirun failed" : NULL};
    merge_reports(reports, count, &record, &arena);
    return record;
}

Test(merge, keeps_the_worst_time_and_sums_counts)
{
    metrics_set(&reports[0].metrics, metric_integer("cycles", 7, REDUCTION_SUM), &arena);
    struct record record = merged(3, LAUNCH_OK);
    cr_expect_eq(metrics_find(&record.metrics, "wall_seconds")->real, 5);
    cr_expect_eq(metrics_find(&record.metrics, "page_faults")->integer, 33);
    cr_expect_null(metrics_find(&record.metrics, "cycles"));
    cr_expect(record.status == LAUNCH_OK && record.pinned && !record.overlap &&
              !record.oversubscribed);
    cr_expect_eq(merge_count_hosts(&record), 2);
}

Test(merge, overlap_is_within_a_host)
{
    ranks[1].affinity = "1-2";
    reports[2].pinned = false;
    struct record record = merged(3, LAUNCH_OK);
    cr_expect(record.overlap && !record.oversubscribed && !record.pinned);
}

Test(merge, a_silent_rank_fails_the_launch)
{
    struct record record = merged(2, LAUNCH_OK);
    cr_expect(record.status == LAUNCH_FAILED && record.metrics.count == 0 && !record.pinned);
    expect_contains(record.cause, "only 2 of 3 ranks");
    cr_expect_str_eq(merged(0, LAUNCH_FAILED).cause, "mpirun failed");
}

Test(merge, blames_the_rank_that_was_killed_not_those_that_followed)
{
    reports[0].status = reports[2].status = LAUNCH_FAILED;
    reports[0].cause = "lost its peer";
    reports[2].cause = "was killed";
    reports[2].signal = 9;
    cr_expect_str_eq(merged(3, LAUNCH_FAILED).cause, "rank 2 on n2: was killed");
}

Test(merge, a_rank_that_the_launcher_terminated_is_blamed_last)
{
    reports[0].status = reports[1].status = LAUNCH_FAILED;
    reports[0].cause = "was terminated";
    reports[0].signal = 15;
    reports[1].cause = "failed first";
    cr_expect_str_eq(merged(3, LAUNCH_FAILED).cause, "rank 1 on n1: failed first");
    reports[1].signal = 9;
    cr_expect_str_eq(merged(3, LAUNCH_FAILED).cause, "rank 1 on n1: failed first");
}
