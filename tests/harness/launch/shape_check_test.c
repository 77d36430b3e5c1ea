#include "harness/launch/shape_check.h"
#include "tests/support/support.h"

#define GIB (INT64_C(1) << 30U)

static struct record_rank ranks[4];
static struct cpus own_cpus;
static struct shape_request request;

static void make_right_launch(void)
{
    for (int i = 0; i < 4; i++)
        ranks[i] = (struct record_rank){.rank = i,
                                        .host = i < 2 ? "n1" : "n2",
                                        .allowed = "0-7",
                                        .world_size = 4,
                                        .memory_limit_bytes = 2 * GIB};
    cpus_parse("0-7", &own_cpus);
    request = (struct shape_request){.nodes = 2,
                                     .nodes_strict = true,
                                     .host = "n1",
                                     .cpus = &own_cpus,
                                     .memory_limit_bytes = 2 * GIB};
}

TestSuite(shape_check, .init = make_right_launch);

static const char *findings(void)
{
    struct arena arena = {0};
    struct record record = {
        .cell = "c", .arm = "a", .ranks = 4, .per_rank = ranks, .per_rank_count = 4};
    shape_check(&request, &record, &arena);
    const char *text =
        record.status == LAUNCH_REFUSED ? test_format("refused: %s", record.cause) : "";
    for (size_t i = 0; i < record.warnings.count; i++)
        text = test_format("%s[%s]", text, record.warnings.items[i]);
    arena_release(&arena);
    return text;
}

Test(shape_check, a_world_of_another_size_is_refused_and_an_unseen_one_is_not)
{
    ranks[0].world_size = 0;
    cr_expect_str_eq(findings(), "");
    ranks[3].world_size = 2;
    expect_contains(findings(), "refused: rank 3 on n2 was in an MPI world of 2, not of 4 ranks");
}

Test(shape_check, a_world_that_no_rank_saw_is_noted)
{
    for (int i = 0; i < 4; i++)
        ranks[i].world_size = 0;
    cr_expect_str_eq(findings(), "[arm \"a\" " SHAPE_WORLD_UNSEEN "]");
}

Test(shape_check, an_empty_node_is_refused_in_a_job_and_noted_elsewhere)
{
    request.nodes = 3;
    expect_contains(findings(), "refused: the ranks ran on 2 hosts instead of 3");
    request.nodes_strict = false;
    expect_contains(findings(), "[cell \"c\" ran on 2 hosts instead of 3");
    request.nodes = 2;
    ranks[2].host = "n1";
    cr_expect_str_eq(findings(), "[cell \"c\" had 3 ranks on one host instead of 2]");
}

Test(shape_check, a_step_with_part_of_the_job_is_noted)
{
    ranks[0].allowed = "0-3";
    ranks[1].allowed = "4-7";
    cr_expect_str_eq(findings(), "");
    ranks[1].allowed = "0-3";
    expect_contains(findings(), "confined to 4 of a host's 8 CPUs");
    ranks[0].memory_limit_bytes = GIB / 4;
    expect_contains(findings(), "limit of 256 MiB on a node, where the job has 2");
}

Test(shape_check, memory_is_compared_with_the_cells)
{
    request.memory_per_cpu_bytes = GIB;
    cr_expect_str_eq(findings(), "");
    request.memory_per_cpu_bytes = 2 * GIB;
    expect_contains(findings(), "where it asks for 4");
    request.memory_bytes = 3 * GIB;
    expect_contains(findings(), "where it asks for 3");
}
