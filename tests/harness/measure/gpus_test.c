#include "harness/measure/gpus.h"
#include "harness/process/words.h"
#include "tests/support/support.h"

/* Two packages of two CPUs. GPUs 0 and 1 hang on the second package, and 2 and 3 on the first. */
static hwloc_topology_t load(const char *vendor)
{
    const char *packages = "";
    for (int i = 0; i < 2; i++) {
        const char *set = i ? "0xc" : "0x3";
        const char *nodes = test_format("nodeset=\"%#x\" complete_nodeset=\"%#x\"", i + 1, i + 1);
        const char *sets = test_format("os_index=\"%d\" cpuset=\"%s\" complete_cpuset=\"%s\" %s", i,
                                       set, set, nodes);
        packages = test_format("%s<object type=\"Package\" %s>\n<object type=\"NUMANode\" %s/>\n",
                               packages, sets, sets);
        for (int j = 0; j < 2; j++) {
            unsigned cpu = (unsigned)(2 * i + j);
            packages = test_format("%s<object type=\"PU\" os_index=\"%u\" cpuset=\"%#x\" "
                                   "complete_cpuset=\"%#x\" %s/>\n",
                                   packages, cpu, 1U << cpu, 1U << cpu, nodes);
        }
        for (int j = 0; j < 2; j++)
            packages = test_format("%s<object type=\"PCIDev\" pci_busid=\"0000:%d%d:00.0\" "
                                   "pci_type=\"0302 [%s:0001] [0000:0000] a1\"/>\n",
                                   packages, 2 - i, j, vendor);
        packages = test_format("%s</object>\n", packages);
    }
    const char *xml = test_format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!DOCTYPE topology "
                                  "SYSTEM \"hwloc2.dtd\">\n<topology version=\"2.0\">\n"
                                  "<object type=\"Machine\" os_index=\"0\" cpuset=\"0xf\" "
                                  "complete_cpuset=\"0xf\" allowed_cpuset=\"0xf\" "
                                  "nodeset=\"0x3\" complete_nodeset=\"0x3\" "
                                  "allowed_nodeset=\"0x3\">\n%s</object>\n</topology>\n",
                                  packages);
    hwloc_topology_t topology = NULL;
    cr_assert_eq(hwloc_topology_init(&topology), 0);
    hwloc_topology_set_type_filter(topology, HWLOC_OBJ_PCI_DEVICE, HWLOC_TYPE_FILTER_KEEP_ALL);
    cr_assert_eq(hwloc_topology_set_xmlbuffer(topology, xml, (int)strlen(xml) + 1), 0);
    cr_assert_eq(hwloc_topology_load(topology), 0);
    return topology;
}

/* The first variable of each rank, whose CPUs are in `lists`, and how many GPUs were shared. */
static const char *choose(const char *vendor, int gpus, const char *const *lists,
                          const char *const *variables)
{
    hwloc_topology_t topology = load(vendor);
    struct arena arena = {0};
    struct cpus cpus[4];
    struct gpu_request request = {.gpus = gpus, .cpus = cpus};
    for (; lists[request.local_count]; request.local_count++)
        cr_assert(cpus_parse(lists[request.local_count], &cpus[request.local_count]));
    const char *text = "";
    int shared = 0;
    for (; request.local_rank < request.local_count; request.local_rank++) {
        struct environment environment = {0};
        environment_apply(&environment, variables);
        shared = gpus_choose(topology, request, &environment, &arena);
        bool is_amd = environment_get(&environment, "ROCR_VISIBLE_DEVICES") &&
                      !environment_get(&environment, "CUDA_VISIBLE_DEVICES");
        text = test_format("%s[%s%s]", text, is_amd ? "ROCR " : "",
                           gpus_visible(&environment) ? gpus_visible(&environment) : "");
        environment_release(&environment);
    }
    arena_release(&arena);
    hwloc_topology_destroy(topology);
    return test_format("%s of %d", text, shared);
}

#define NVIDIA "10de"

Test(gpus, each_rank_gets_the_nearest_and_all_are_used_evenly)
{
    cr_expect_str_eq(choose(NVIDIA, 4, WORDS("0", "1", "2", "3"), NULL), "[2][3][0][1] of 4");
    cr_expect_str_eq(choose(NVIDIA, 4, WORDS("0-1", "2-3"), NULL), "[2,3][0,1] of 4");
    cr_expect_str_eq(choose(NVIDIA, 4, WORDS("0", "1"), NULL), "[2,3][0,1] of 4");
    cr_expect_str_eq(choose(NVIDIA, 4, WORDS("", "", "", ""), NULL), "[0][1][2][3] of 4");
    cr_expect_str_eq(choose(NVIDIA, 2, WORDS("0", "1", "2", "3"), NULL), "[1][1][0][0] of 2");
}

Test(gpus, only_those_that_the_job_may_see_are_used)
{
    cr_expect_str_eq(choose(NVIDIA, 4, WORDS("0", "2"), WORDS("CUDA_VISIBLE_DEVICES=1,3")),
                     "[3][1] of 2");
    cr_expect_str_eq(choose(NVIDIA, 2, WORDS("0", "2"),
                            WORDS("CUDA_VISIBLE_DEVICES=0,1", "SLURM_STEP_GPUS=1,3")),
                     "[1][0] of 2");
    cr_expect_str_eq(choose(NVIDIA, 2, WORDS("0", "2"), WORDS("CUDA_VISIBLE_DEVICES=GPU-a,GPU-b")),
                     "[GPU-a][GPU-b] of 2");
    cr_expect_str_eq(choose(NVIDIA, 2, WORDS("0"), WORDS("CUDA_VISIBLE_DEVICES=")), "[] of 0");
    cr_expect_str_eq(choose("1a03", 2, WORDS("0"), NULL), "[] of 0");
}

Test(gpus, amds_are_named_in_one_variable_only)
{
    cr_expect_str_eq(choose("1002", 2, WORDS("0", "2"),
                            WORDS("CUDA_VISIBLE_DEVICES=0,2", "ROCR_VISIBLE_DEVICES=0,2")),
                     "[ROCR 2][ROCR 0] of 2");
}
