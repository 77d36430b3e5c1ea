#include "harness/measure/rank.h"
#include "tests/support/support.h"

#define TWO_SOCKETS "pack:2 [numa] l3:1 core:14 pu:1"
/* Numbered as Linux does: the second threads of all cores come after the first ones. */
#define FOUR_CORES_SMT "pack:1 core:4 pu:2(indexes=0,4,1,5,2,6,3,7)"

static hwloc_topology_t load(const char *description)
{
    hwloc_topology_t topology = NULL;
    cr_assert(hwloc_topology_init(&topology) == 0 &&
              hwloc_topology_set_synthetic(topology, description) == 0 &&
              hwloc_topology_load(topology) == 0);
    return topology;
}

/* Each rank's CPUs, and "!" at the end if they are oversubscribed. */
static const char *place(const char *description, const char *allowed_list, enum pin_policy policy,
                         int ranks, int threads)
{
    hwloc_topology_t topology = load(description);
    struct cpus allowed;
    struct placement placement = {0};
    const char *text = "";
    cr_assert(cpus_parse(allowed_list, &allowed));
    for (int rank = 0; rank < ranks; rank++) {
        struct placement_request request = {policy, rank, ranks, threads};
        placement_choose(topology, &allowed, request, &placement);
        text = test_format("%s[%s]", text, cpus_format(&placement.cpus).text);
    }
    hwloc_topology_destroy(topology);
    return test_format("%s%s", text, placement.oversubscribed ? "!" : "");
}

Test(placement, policies_on_two_sockets)
{
    cr_expect_str_eq(place(TWO_SOCKETS, "0-27", PIN_COMPACT, 4, 2), "[0-1][2-3][4-5][6-7]");
    cr_expect_str_eq(place(TWO_SOCKETS, "0-27", PIN_SPREAD, 4, 2), "[0-1][7-8][14-15][21-22]");
    cr_expect_str_eq(place(TWO_SOCKETS, "0-27", PIN_NUMA, 2, 1), "[0-13][14-27]");
    cr_expect_str_eq(place(TWO_SOCKETS, "0-27", PIN_NUMA, 3, 2), "[0-6][7-13][14-27]");
    cr_expect_str_eq(place(TWO_SOCKETS, "0-27", PIN_NUMA, 1, 20), "[0-19]");
    cr_expect_str_eq(place(TWO_SOCKETS, "0-27", PIN_OBSERVE, 2, 15), "[][]!");
}

Test(placement, keeps_to_the_allowed_cpus)
{
    cr_expect_str_eq(place(TWO_SOCKETS, "3,9,20-21", PIN_COMPACT, 2, 2), "[3,9][20-21]");
    cr_expect_str_eq(place(TWO_SOCKETS, "3,9", PIN_SPREAD, 3, 1), "[3][9][3]!");
    cr_expect_str_eq(place(TWO_SOCKETS, "3,9", PIN_COMPACT, 1, 1000000), "[3,9]!");
}

Test(placement, takes_hardware_threads_only_when_cores_run_out)
{
    cr_expect_str_eq(place(FOUR_CORES_SMT, "0-7", PIN_COMPACT, 2, 1), "[0,4][1,5]");
    cr_expect_str_eq(place(FOUR_CORES_SMT, "0-7", PIN_COMPACT, 5, 1), "[0][4][1][2][3]");
    cr_expect_str_eq(place(FOUR_CORES_SMT, "0-7", PIN_NUMA, 1, 5), "[0-7]");
}

Test(placement, uses_every_core_before_a_second_hardware_thread)
{
    hwloc_topology_t topology = load("pack:2 [numa] core:14 pu:2");
    struct cpus allowed;
    cr_assert(cpus_parse("0-25,28-53", &allowed));
    for (enum pin_policy policy = PIN_COMPACT; policy <= PIN_NUMA; policy++) {
        struct cpus cores = {0};
        struct placement placement;
        for (int rank = 0; rank < 28; rank++) {
            placement_choose(topology, &allowed, (struct placement_request){policy, rank, 28, 1},
                             &placement);
            cr_expect(placement.shares_cores && !placement.oversubscribed);
            for (unsigned cpu = 0; cpu < 56; cpu++)
                if (cpus_has(&placement.cpus, cpu))
                    cpus_add(&cores, cpu / 2);
        }
        cr_expect_eq(cpus_count(&cores), 26);
        placement_choose(topology, &allowed, (struct placement_request){policy, 0, 26, 1},
                         &placement);
        cr_expect(!placement.shares_cores);
    }
    hwloc_topology_destroy(topology);
}

Test(placement, ranks_that_fit_never_overlap)
{
    hwloc_topology_t topology = load("pack:3 [numa] core:5 pu:2");
    struct cpus allowed;
    cr_assert(cpus_parse("1-12,15-29", &allowed));
    for (enum pin_policy policy = PIN_COMPACT; policy <= PIN_NUMA; policy++) {
        for (int shape = 0; shape < 27 * 27; shape++) {
            struct placement_request request = {policy, 0, shape / 27 + 1, shape % 27 + 1};
            struct cpus taken = {0};
            for (; request.local_rank < request.local_count &&
                   request.local_count * request.threads <= 27;
                 request.local_rank++) {
                struct placement placement;
                placement_choose(topology, &allowed, request, &placement);
                cr_assert(!placement.oversubscribed && !cpus_meet(&taken, &placement.cpus) &&
                              cpus_within(&placement.cpus, &allowed) &&
                              cpus_count(&placement.cpus) >= request.threads,
                          "policy %d, %d x %d", policy, request.local_count, request.threads);
                cpus_add_all(&taken, &placement.cpus);
            }
        }
    }
    hwloc_topology_destroy(topology);
}

Test(cpus, lists_read_back_across_word_boundaries)
{
    static const char *const good[] = {"", "63", "64", "63-65", "0,2-3,127-128,4095", "0-4095"};
    static const char *const bad[] = {"4096", "3-1", "1,", ",1", "1-", "-1", "1 2", "x"};
    struct cpus set;
    for (size_t i = 0; i < sizeof good / sizeof *good; i++) {
        cr_assert(cpus_parse(good[i], &set));
        cr_expect_str_eq(test_format("%s", cpus_format(&set).text), good[i]);
    }
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        cr_expect(!cpus_parse(bad[i], &set), "%s", bad[i]);
}
