#include "schemas/util/memory_limit.h"
#include "tests/support/support.h"

#include <stdlib.h>

static void enter_without_slurm(void)
{
    scratch_enter();
    unsetenv("SLURM_MEM_PER_NODE");
    unsetenv("SLURM_MEM_PER_CPU");
}

TestSuite(memory_limit, .init = enter_without_slurm, .fini = scratch_leave);

Test(memory_limit, version_2_takes_the_least_of_a_group_and_its_parents)
{
    cr_assert_eq(memory_limit_find(".").bytes, 0);
    scratch_write("proc/self/cgroup", "0::/job/step/task\n");
    scratch_write("sys/fs/cgroup/job/step/task/memory.max", "max\n");
    scratch_write("sys/fs/cgroup/job/step/memory.max", "9000000\n");
    scratch_write("sys/fs/cgroup/job/memory.max", "5000000\n");
    cr_assert_eq(memory_limit_find(".").bytes, 5000000);
    setenv("SLURM_MEM_PER_NODE", "0", 1); /* --mem=0 is all of it */
    cr_assert_str_eq(memory_limit_find(".").source, "the cgroup");
    setenv("SLURM_MEM_PER_NODE", "2", 1);
    cr_assert_eq(memory_limit_find(".").bytes, 2 << 20);
}

Test(memory_limit, version_1_in_a_container_has_its_limit_at_the_top)
{
    scratch_write("proc/self/cgroup", "5:cpu,cpuacct:/x\n4:memory:/docker/abc\n");
    scratch_write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
    cr_assert_eq(memory_limit_find(".").bytes, 0);
    scratch_write("sys/fs/cgroup/memory/memory.limit_in_bytes", "4096\n");
    cr_assert_eq(memory_limit_find(".").bytes, 4096);
    cr_assert(memory_resident() > 0 && memory_resident() < memory_installed());
}
