/* `evenarm-engine plan`, `network` and admission, against real runs. No time is judged. */
#include "tests/engine/helpers.h"

TestSuite(plan, .init = engine_scratch_enter, .fini = scratch_leave);

static const char *kicked(void)
{
    return test_source("campaigns/problems/kicked-ising.json");
}

static json_t *planned(const char *problem, const char *options)
{
    expect_status(shell("evenarm-engine plan '%s' %s --json plan.json", problem, options), 0);
    return scratch_read_json("plan.json");
}

static size_t check_exact(const json_t *plan, const json_t *run)
{
    size_t i = 0;
    json_t *entry = NULL;
    json_array_foreach (json_object_get(plan, "exact"), i, entry) {
        const char *name = json_string_value(entry);
        cr_assert(metric_of(plan, name) == metric_of(run, name), "%s", name);
    }
    return i;
}

static void check_in_range(const json_t *plan, const json_t *run, const char *name)
{
    double low = 0;
    double high = 0;
    cr_assert_eq(json_unpack(json_object_get(plan, "ranges"), "{s:[FF]}", name, &low, &high), 0);
    double measured = metric_of(run, name);
    cr_assert(low <= measured && measured <= high, "%s: %g, not %g to %g", name, measured, low,
              high);
}

Test(plan, exact_terms_are_right_to_the_byte_for_every_layout_and_for_ranks)
{
    const char *const layouts[] = {"retained", "dense", "sparse"};
    for (size_t i = 0; i < 3; i++) {
        const char *options = test_format(
            "--max-weight 6 --ops gradient --routing scatter --partitions 3 --layout %s",
            layouts[i]);
        json_t *plan = planned(kicked(), test_format("%s --ranks 2", options));
        expect_status(
            shell(MPIRUN " -n 2 evenarm-engine run '%s' %s --json run.json", kicked(), options), 0);
        cr_assert_eq(check_exact(plan, scratch_read_json("run.json")), 17);
    }
}

Test(plan, fitted_terms_lie_in_their_ranges_and_repeat)
{
    const char *options = "--max-weight 9 --ops propagate,energy --partitions 8";

    const char *tilted = test_source("campaigns/problems/tilted-ising.json");
    json_t *plans[] = {planned(tilted, "--min-coeff 2e-5 --ops propagate,energy --pilot-memory 8M"),
                       planned(kicked(), test_format("%s --pilot-max-weight 8", options))};
    json_t *runs[] = {engine_result("'%s' --min-coeff 2e-5 --ops propagate,energy", tilted),
                      engine_result("'%s' %s", kicked(), options)};
    const char *const names[] = {"terms", "graph_bytes", "propagate_peak_bytes",
                                 "build_graph_peak_bytes"};
    for (size_t i = 0; i < 2; i++) {
        check_exact(plans[i], runs[i]);
        for (size_t j = 0; j < 4; j++)
            check_in_range(plans[i], runs[i], names[j]);
    }
    json_t *again = planned(tilted, "--min-coeff 2e-5 --ops propagate,energy --pilot-memory 8M");
    cr_assert(metric_of(again, "graph_bytes") == metric_of(plans[0], "graph_bytes"));
}

Test(plan, the_peak_of_build_graph_allows_for_tables_that_shrink_while_the_tape_grows)
{
    expect_status(shell("evenarm-engine generate kicked-ising --steps 15 --x-angle 0.79 "
                        "--max-weight 11 --min-coeff 4e-4 --observable 'Z84 Z85' >p.json"),
                  0);
    json_t *plan = planned("p.json", "--ops energy --threads 1 --partitions 4 --exact");
    json_t *run = engine_result("p.json --ops energy --threads 1 --partitions 4");
    const char *name = "build_graph_peak_bytes";
    cr_expect_float_eq(metric_of(plan, name) / metric_of(run, name), 1, 0.08);
}

Test(plan, answers_for_the_largest_world_without_its_memory)
{
    json_t *plan = planned(kicked(), "--max-weight 6 --ops energy --layout retained --ranks 4096 "
                                     "--partitions 16 --pilot-memory 16M");
    double layers = metric_of(
        engine_result("'%s' --max-weight 6 --ops energy --partitions 1", kicked()), "layer_cores");
    cr_assert(metric_of(plan, "slots") == layers * 65536 * 65536);
    cr_assert(metric_of(plan, "build_graph_peak_bytes") > metric_of(plan, "graph_bytes") / 4096);
}

Test(plan, a_circuit_of_cliffords_or_of_nothing_is_planned_exactly)
{
    scratch_write("bell.qasm",
                  "OPENQASM 2.0; include \"qelib1.inc\"; qreg q[900]; h q; cx q[0],q[1];");
    scratch_write("none.qasm", "OPENQASM 2.0; qreg q[1];");
    cr_assert(metric_of(planned("bell.qasm", "--observable Z1 --ops gradient"), "terms") == 1);
    cr_assert(metric_of(planned("none.qasm", "--observable Z0 --min-coeff 1e-300 --choose"),
                        "terms") == 1);
}

Test(plan, chooses_on_a_site_with_the_network_that_was_measured)
{
    scratch_write("site.yaml",
                  "schema: evenarm.site/1\nname: s\nnode: {cores: 4, memory: 1G}\nmax_nodes: 2\n");
    const char *command = test_format("evenarm-engine plan '%s' --max-weight 6 --site site.yaml "
                                      "--choose --nodes 1 --routing scatter",
                                      kicked());
    expect_contains(shell("%s", command).out, "are assumed");
    expect_status(shell(MPIRUN " -n 2 evenarm-engine network >> site.yaml"), 0);
    struct outcome outcome = shell("%s", command);
    expect_status(outcome, 0);
    expect_contains(outcome.out, "communication");
    expect_contains(outcome.out, "The restrictions cost");
    expect_lacks(outcome.out, "are assumed");
    expect_status(shell("evenarm-engine network"), 2);
}

Test(plan, refuses_bad_options)
{
    const char *const options[] = {"--ranks 0",
                                   "--ranks 65536 --partitions 2",
                                   "--nodes 2",
                                   "--layout wide",
                                   "--site nowhere",
                                   "--pilot-time 0",
                                   "--node-cores 2 --choose --ranks 3 --max-weight 3"};
    for (size_t i = 0; i < sizeof options / sizeof *options; i++)
        expect_status(shell("evenarm-engine plan '%s' %s", kicked(), options[i]), 2);
    expect_status(shell("evenarm-engine plan '%s' --pilot-max-weight 2", kicked()), 3);
}

/* Runs with the geometry that a refusal names. */
static void check_advice(const char *message, const char *options)
{
    const char *advice = strstr(message, "it would fit ");
    cr_assert(advice, "%s", message);
    const char *flags = strstr(advice, "--partitions");
    expect_status(shell(MPIRUN " -n %.2s evenarm-engine run '%s' %s %.*s",
                        advice + strlen("it would fit "), kicked(), options,
                        (int)strcspn(flags, ".\n"), flags),
                  0);
}

Test(plan, every_rank_is_refused_before_the_run_and_the_advice_works)
{
    const char *options =
        "--max-weight 7 --ops energy --layout retained --partitions 256 --memory-limit 100M";
    scratch_write("rank.sh", "evenarm-engine \"$@\"; echo \"status $?\"\n");
    struct outcome outcome = shell(MPIRUN " -n 2 sh rank.sh run '%s' %s", kicked(), options);
    cr_assert_str_eq(outcome.out, "status 3\nstatus 3\n");
    expect_contains(outcome.err, "the run would not fit: a rank needs about");
    expect_contains(outcome.err, "its budget is 100 MiB");
    check_advice(outcome.err, options);
    expect_status(shell("evenarm-engine plan '%s' %s --ranks 2", kicked(), options), 3);
}

Test(plan, a_run_that_outgrows_its_budget_names_a_geometry_that_fits)
{
    const char *options = "--max-weight 7 --ops energy --layout dense --partitions 64 "
                          "--memory-limit 20M --no-admission";
    struct outcome outcome = shell("evenarm-engine run '%s' %s", kicked(), options);
    expect_status(outcome, 3);
    expect_contains(outcome.err, "out of memory");
    check_advice(outcome.err, options);
}

Test(plan, a_budget_that_only_blocks_fit_is_admitted_with_any_checkpoints)
{
    const char *command =
        test_format("evenarm-engine run '%s' --min-coeff 1e-5 --threads 1 --memory-limit 14M",
                    test_source("campaigns/problems/tilted-ising.json"));
    expect_status(shell("%s --method blocks", command), 0);
    expect_status(shell("%s --method blocks --checkpoints auto", command), 0);
    struct outcome outcome = shell("%s --method gates --checkpoints auto", command);
    expect_status(outcome, 3);
    expect_contains(outcome.err, "the run would not fit");
}

Test(plan, the_budget_is_slurms_limit_unless_a_flag_gives_one)
{
    const char *command =
        test_format("SLURM_MEM_PER_CPU=150 SLURM_CPUS_ON_NODE=2 evenarm-engine run '%s' "
                    "--max-weight 6 --ops energy --layout retained",
                    kicked());
    struct outcome outcome = shell("%s --partitions 1024", command);
    expect_status(outcome, 3);
    expect_contains(outcome.err, "the limit that Slurm sets");
    expect_status(shell("%s --partitions 4", command), 0);
    expect_lacks(shell("%s --partitions 1024 --memory-limit 1G", command).err, "Slurm");
}

/* Status 77 if this process may not make a group with a memory limit below its own. */
static const char in_cgroup[] =
    "own() { sed -n \"s/^[0-9]*:$1://p\" /proc/self/cgroup; }\n"
    "group=/sys/fs/cgroup/memory$(own memory)/evenarm-$$ file=memory.limit_in_bytes\n"
    "[ -n \"$(own memory)\" ] || group=/sys/fs/cgroup$(own '')/evenarm-$$ file=memory.max\n"
    "mkdir \"$group\" || exit 77\n"
    "trap 'rmdir \"$group\"' EXIT\n"
    "[ -f \"$group/$file\" ] && echo \"$1\" >\"$group/$file\" || exit 77\n"
    "shift\n"
    "sh -c 'echo $$ >\"$0/cgroup.procs\" || exit 77; exec \"$@\"' \"$group\" \"$@\"\n";

Test(plan, in_a_real_cgroup_a_run_is_refused_before_the_kernel_would_kill_it)
{
#ifdef __SANITIZE_ADDRESS__
    cr_skip_test("the sanitizer's own memory is outside the budget");
#endif
    scratch_write("in-cgroup.sh", in_cgroup);
    const char *command = test_format("sh in-cgroup.sh 128M evenarm-engine run '%s' --max-weight 7 "
                                      "--ops energy --layout retained",
                                      kicked());
    struct outcome outcome = shell("%s --partitions 256", command);
    if (outcome.status == 77)
        cr_skip_test("no cgroup can be made here: %s", outcome.err);
    expect_status(outcome, 3);
    expect_contains(outcome.err, "the run would not fit");
    expect_contains(outcome.err, "the limit that the cgroup sets");
    outcome = shell("%s --partitions 256 --no-admission", command);
    expect_status(outcome, 3);
    expect_contains(outcome.err, "out of memory");
    expect_status(shell("%s --partitions 64", command), 0);
}
