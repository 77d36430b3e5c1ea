#include "schemas/util/array.h"
#include "schemas/util/file.h"
#include "tests/engine/helpers.h"

#include <math.h>

static void set_up(void)
{
    engine_scratch_enter();
    expect_status(shell("cp '%s' small.json", test_source("tests/engine/data/small-pauli.json")),
                  0);
    scratch_write("turn.qasm", "input float a; input float b; qubit[2] q;\n"
                               "rx(a * b) q[0]; cx q[0], q[1];");
}

TestSuite(run, .init = set_up, .fini = scratch_leave);

static const double small_value = 0.2930634170823995;

static double member(const json_t *list, size_t index, const char *key)
{
    const json_t *value = json_object_get(json_array_get(list, index), key);
    cr_assert(json_is_number(value), "item %zu has no %s", index, key);
    return json_number_value(value);
}

Test(run, people_get_a_summary_and_programs_a_result)
{
    struct outcome outcome = shell("EVENARM_RESULT=r.json evenarm-engine run - < small.json");
    expect_status(outcome, 0);
    expect_contains(outcome.out, "expectation                0.2930634170");
    cr_expect_str_empty(outcome.err);
    const json_t *result = scratch_read_json("r.json");
    cr_expect_str_eq(json_string_value(json_object_get(result, "schema")), "evenarm.result/1");
    cr_expect_float_eq(metric_of(result, "expectation"), small_value, 1e-12);
    cr_expect_null(json_object_get(result, "gradient"));
    cr_expect_null(json_object_get(json_object_get(result, "metrics"), "graph_bytes"));
}

Test(run, a_gradient_brings_its_graph)
{
    const json_t *result = engine_result("small.json --ops gradient --partitions 3 --layout dense "
                                         "--routing scatter --no-prune --check-symmetry");
    cr_expect_float_eq(metric_of(result, "energy"), small_value, 1e-12);
    cr_expect_eq(metric_of(result, "world"), 3);
    cr_expect_gt(metric_of(result, "graph_bytes"), 0);
    cr_expect_eq(json_array_size(json_object_get(result, "gradient")), 6);
    const json_t *config = json_object_get(result, "config");
    cr_expect_str_eq(json_string_value(json_object_get(config, "ops")), "build_graph,gradient");
    cr_expect_str_eq(json_string_value(json_object_get(config, "layout")), "dense");
    cr_expect(json_is_false(json_object_get(config, "prune")));
}

Test(run, bad_usage_exits_2_with_a_cause)
{
    static const char *const cases[][2] = {
        {"", "name a problem"},
        {"none.json", "none.json"},
        {"small.json turn.qasm", "expected one problem"},
        {"small.json --frobnicate", "see 'evenarm-engine run --help'"},
        {"small.json --ops energi", "propagate, build_graph, energy or gradient"},
        {"small.json --partitions 0", "--partitions takes a whole number from 1"},
        {"small.json --layout thin", "thin"},
        {"small.json --min-coeff 0,001", "--min-coeff takes a number"},
        {"small.json --max-weight -1", "--max-weight takes a whole number"},
        {"small.json --observable Z0 --observable Z1", "expected one --observable"},
        {"small.json --observable turn.qasm", "--observable-file"},
        {"small.json --parameters 1,2", "2 given, but the problem has 6"},
        {"small.json --json no/r.json", "no/r.json: cannot write"},
        {"small.json --operator .", "it is a folder"},
        {"small.json --operator - --json -", "cannot both"},
        {"small.json --ladder", "needs a limit to vary"},
        {"small.json --ladder --max-weight 1,2 --min-coeff 1,2,3", "give as many"},
        {"turn.qasm", "add --observable 'Z0'"},
        {"turn.qasm --observable Z0 --parameters a=1", "add --parameters b=VALUE"},
        {"turn.qasm --observable Z0 --parameters 1e200,1e200", "not a finite number"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        struct outcome outcome = shell("evenarm-engine run %s", cases[i][0]);
        expect_status(outcome, 2);
        expect_contains(outcome.err, cases[i][1]);
        cr_expect_str_empty(outcome.out);
    }
    expect_contains(shell("evenarm-engine rnu").err, "did you mean \"run\"?");
    expect_contains(shell("SLURM_STEP_NUM_TASKS=2 evenarm-engine run small.json").err,
                    "--mpi=pmix");
    struct outcome help = shell("evenarm-engine run --help");
    expect_status(help, 0);
    expect_contains(help.out, "Examples:");
}

Test(run, a_shortage_exits_3_and_keeps_the_old_files)
{
    scratch_write("r.json", "old");
    expect_status(shell("evenarm-engine run small.json --memory-limit 1K --json r.json"), 3);
    cr_expect_str_eq(scratch_read("r.json"), "old");
    expect_status(shell("evenarm-engine run small.json --operator /dev/full"), 3);
    expect_status(shell("evenarm-engine run small.json > /dev/full"), 3);
}

Test(run, the_launcher_of_another_mpi_is_refused)
{
    /* Each rank becomes an OpenMPI job, so each needs a session folder; see scratch_enter(). */
    struct outcome outcome =
        shell("mpirun.mpich -n 2 sh -c 'OMPI_MCA_orte_tmpdir_base=$PWD/rank$PMI_RANK "
              "exec evenarm-engine run small.json'");
    expect_status(outcome, 2);
    expect_contains(outcome.err, "each is alone in its MPI world");
    cr_expect_str_empty(outcome.out);
}

Test(run, bad_input_on_ranks_gives_one_message_and_2_everywhere)
{
    const char *words[] = {"turn.qasm --observable Z7", "small.json --frobnicate"};
    const char *causes[] = {"out of range", "frobnicate"};
    for (size_t i = 0; i < 2; i++) {
        struct outcome outcome =
            shell(MPIRUN " -n 2 sh -c 'evenarm-engine run %s; echo $?'", words[i]);
        cr_expect_str_eq(outcome.out, "2\n2\n");
        const char *first = strstr(outcome.err, causes[i]);
        cr_expect(first && !strstr(first + 1, causes[i]), "%s", outcome.err);
    }
}

Test(run, a_sweep_replays_one_graph_on_ranks)
{
    scratch_write("rows.csv", "b;a\n0;0\n0,5;2\n-1;pi/2\n");
    struct outcome outcome =
        shell(MPIRUN " -n 2 evenarm-engine run turn.qasm --observable Z1 --sweep rows.csv "
                     "--ops gradient --min-coeff 1e-9 --operator op.txt --json r.json");
    expect_status(outcome, 0);
    expect_contains(outcome.out, "a,b,energy,gradient_a,gradient_b\n0,0,1,0,0\n2,0.5,0.5403");
    expect_contains(outcome.err, "the graph's terms at row 2");
    expect_contains(scratch_read("op.txt"), " Y0 Z1\n");
    const json_t *rows = json_object_get(scratch_read_json("r.json"), "sweep");
    cr_assert_eq(json_array_size(rows), 3);
    cr_expect_float_eq(member(rows, 1, "energy"), cos(1), 1e-14);
    const json_t *gradient = json_object_get(json_array_get(rows, 2), "gradient");
    cr_expect_float_eq(json_real_value(json_array_get(gradient, 0)), -1, 1e-14);
    cr_expect_float_eq(json_real_value(json_array_get(gradient, 1)), M_PI_2, 1e-14);
}

Test(run, the_evolved_operator_is_an_observable)
{
    scratch_write("first.qasm", "qubit[3] q; h q; t q; cx q[0], q[2];");
    scratch_write("second.qasm", "qubit[3] q; ry(0.3) q; ccx q[0], q[1], q[2];");
    scratch_write("both.qasm",
                  "qubit[3] q; h q; t q; cx q[0], q[2]; ry(0.3) q; ccx q[0], q[1], q[2];");
    expect_status(shell("evenarm-engine run second.qasm --observable 'Z2 - 2 Y0' --partitions 3 "
                        "--operator - > op.txt"),
                  0);
    expect_contains(scratch_read("op.txt"), "# evenarm.operator/1 basis=pauli sites=3\n");
    double whole = metric_of(engine_result("both.qasm --observable 'Z2 - 2 Y0'"), "expectation");
    cr_expect_gt(fabs(whole), 0.1);
    cr_expect_float_eq(
        metric_of(engine_result("first.qasm --observable-file op.txt"), "expectation"), whole,
        1e-14);
}

Test(run, the_dropped_norm_is_what_the_limits_took)
{
    const json_t *result = engine_result(
        "turn.qasm --observable '2 Z1' --parameters 0.01,1 --min-coeff 0.1 --dropped-norm");
    cr_expect_float_eq(metric_of(result, "dropped_norm"), 2 * sin(0.01), 1e-15);
}

Test(run, a_ladder_ends_at_the_limits_and_each_rung_is_a_plain_run)
{
    const json_t *result = engine_result("small.json --min-coeff 1e-4 --ladder");
    const json_t *rungs = json_object_get(result, "ladder");
    cr_assert_eq(json_array_size(rungs), 4);
    cr_expect_eq(member(rungs, 1, "min_coeff"), 1e-2);
    cr_expect_eq(member(rungs, 3, "expectation"), metric_of(result, "expectation"));
    cr_expect_eq(member(rungs, 2, "change"),
                 member(rungs, 2, "expectation") - member(rungs, 1, "expectation"));
    cr_expect_float_eq(member(rungs, 1, "expectation"),
                       metric_of(engine_result("small.json --min-coeff 1e-2"), "expectation"),
                       1e-14);
    for (size_t i = 0; i < 4; i++)
        cr_expect_leq(fabs(member(rungs, i, "expectation") - small_value),
                      member(rungs, i, "dropped_bound") + 1e-14);

    struct outcome listed = shell("evenarm-engine run small.json --ladder --max-weight 2,none");
    expect_status(listed, 0);
    expect_contains(listed.out, "\n         2          -");
    expect_contains(listed.out, "\n         -          -     0.293063417082");
}

Test(run, progress_goes_to_standard_error)
{
    struct outcome outcome = shell("evenarm-engine run small.json --progress 0 --json -");
    expect_contains(outcome.err, "propagate: gate 60 of 60");
    expect_lacks(outcome.out, "gate 60 of");
    cr_expect_str_empty(shell("evenarm-engine run small.json --progress 0 --quiet").err);
}
