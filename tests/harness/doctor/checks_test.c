#include "harness/doctor/doctor.h"
#include "tests/support/support.h"

static const char *events[] = {"PAPI_TOT_CYC", "PAPI_TOT_INS"};

static struct doctor_probe quiet_node(void)
{
    return (struct doctor_probe){.machine = {.governor = "performance",
                                             .boost = "off",
                                             .cpus = "0-27",
                                             .numa_nodes = 2,
                                             .cores = 28,
                                             .hardware_threads = 28,
                                             .mpi = "mpirun 4"},
                                 .allowed_cpus = 28,
                                 .can_pin = true,
                                 .has_papi = true,
                                 .hardware_events = {events, 2},
                                 .software_events = {events, 1},
                                 .paranoid = "2",
                                 .git = "git 2",
                                 .slurm = "slurm 22"};
}

/* A line for each check that has advice. */
static const char *complaints(struct doctor_probe facts)
{
    struct doctor_checks results = {0};
    doctor_checks_make(&results, &facts);
    const char *all = "";
    for (size_t i = 0; i < results.count; i++) {
        const struct doctor_check *check = &results.checks[i];
        cr_expect_eq(!!check->advice, check->state == STATE_MISSING || check->state == STATE_NOISY);
        if (check->advice)
            all = test_format("%s%s [%s] %s\n", all, check->name, check->finding, check->advice);
    }
    doctor_checks_release(&results);
    return all;
}

Test(results, neither_a_quiet_node_nor_a_silent_one_draws_advice)
{
    struct doctor_probe facts = quiet_node();
    cr_expect_str_eq(complaints(facts), "");
    facts.machine.governor = facts.machine.boost = NULL;
    facts.cpu_quota = 28;
    cr_expect_str_eq(complaints(facts), "");
}

Test(results, each_source_of_noise_is_named)
{
    struct doctor_probe facts = quiet_node();
    facts.machine.governor = "performance, powersave";
    facts.machine.boost = "on";
    facts.machine.hardware_threads = 56;
    facts.is_virtual = facts.numa_balancing = true;
    facts.foreign_load = 3;
    facts.cpu_quota = 1.5;
    facts.swapped_bytes = 2 << 20;
    const char *const expected[] = {"governor [performance, powersave]",
                                    "boost [on]",
                                    "SMT [on]",
                                    "virtual machine [yes]",
                                    "NUMA balancing [on]",
                                    "other work [takes 3.0 of 28 CPUs]",
                                    "CPU quota [1.5 CPUs]",
                                    "swap [2.0 MiB in use]",
                                    NULL};
    for (const char *const *part = expected; *part; part++)
        expect_contains(complaints(facts), *part);
}

Test(results, missing_counters_get_their_likeliest_cause)
{
    struct doctor_probe facts = quiet_node();
    facts.hardware_events.count = 0;
    expect_contains(complaints(facts), "papi_avail");
    facts.paranoid = "3";
    expect_contains(complaints(facts), "perf_event_paranoid");
    facts.has_papi = false;
    expect_contains(complaints(facts), "built without PAPI");
}
