/* --repeat, --each, --state and --append. */
#include "schemas/util/array.h"
#include "tests/engine/helpers.h"

#include <math.h>

static void enter(void)
{
    engine_scratch_enter();
    scratch_write("turn.qasm", "qubit[2] q; rx(0.3) q[0];");
}

TestSuite(series, .init = enter, .fini = scratch_leave);

static double member(const json_t *list, size_t index, const char *key)
{
    const json_t *value = json_object_get(json_array_get(list, index), key);
    cr_assert(json_is_number(value), "item %zu has no %s", index, key);
    return json_number_value(value);
}

Test(series, each_step_equals_its_own_run_and_the_series_reads_no_more_rows)
{
    const char *generate = "evenarm-engine generate kicked-ising --lattice 3x3 --x-angle 0.6 "
                           "--min-coeff 1e-3 --steps";
    expect_status(shell("for k in 1 2 3 4; do %s $k > $k.json; done", generate), 0);
    static const char *const options[] = {"--method gates", "--method gates --drop-small",
                                          "--max-terms 40", "", "--drop-small"};
    for (size_t i = 0; i < ARRAY_COUNT(options); i++) {
        const json_t *result = engine_result("1.json --repeat 4 %s", options[i]);
        const json_t *series = json_object_get(result, "series");
        cr_assert_eq(json_array_size(series), 4);
        for (size_t step = 0; step < 4; step++) {
            const json_t *own = engine_result("%zu.json %s", step + 1, options[i]);
            cr_expect_eq(member(series, step, "step"), (double)step + 1);
            cr_expect_eq(member(series, step, "terms"), metric_of(own, "terms"));
            cr_expect_float_eq(member(series, step, "expectation"), metric_of(own, "expectation"),
                               1e-13);
            /* A window may span several steps of so small an operator, unless each is read. */
            if (step == 3 && i < 3)
                cr_expect_eq(metric_of(result, "row_visits"), metric_of(own, "row_visits"));
        }
    }
}

Test(series, two_ranks_print_one_table_with_a_column_for_each_term)
{
    scratch_write("flip.qasm", "qubit[2] q; x q[0];");
    struct outcome outcome = shell(
        MPIRUN " -n 2 evenarm-engine run flip.qasm --observable '2 Z0 + 3 Z1' --repeat 2 --each");
    expect_status(outcome, 0);
    cr_expect_str_eq(outcome.out, "step,expectation,terms,Z0,Z1\n1,1,2,-1,1\n2,5,2,1,1\n");
}

Test(series, each_gives_the_terms_in_order_without_their_coefficients)
{
    const json_t *result =
        engine_result("turn.qasm --observable '1e-9 Y0 + 2 Z0 Z1 + 5' --min-coeff 1e-3 --each");
    const json_t *each = json_object_get(result, "each");
    cr_expect_str_eq(json_string_value(json_object_get(json_array_get(each, 1), "term")), "Z0 Z1");
    cr_expect_float_eq(member(each, 0, "expectation"), -sin(0.3), 1e-15);
    cr_expect_float_eq(member(each, 1, "expectation"), cos(0.3), 1e-15);
    cr_expect_eq(member(each, 2, "expectation"), 1);
    cr_expect_float_eq(metric_of(result, "expectation"), 5 + 2 * cos(0.3) - 1e-9 * sin(0.3), 1e-14);
    expect_contains(shell("evenarm-engine run turn.qasm --observable Z1 --each").out, "each Z1 ");
}

Test(series, the_state_comes_from_the_command_line)
{
    scratch_write("idle.qasm", "qubit[4] q;");
    static const struct {
        const char *state;
        double value;
    } cases[] = {{"none", 15}, {"all", -15},   {"even", 5},
                 {"odd", -5},  {"0,2-3", -11}, {"[1, 2]", 3}};
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++)
        cr_expect_eq(metric_of(engine_result("idle.qasm --observable 'Z0 + 2 Z1 + 4 Z2 + 8 Z3' "
                                             "--state '%s'",
                                             cases[i].state),
                               "expectation"),
                     cases[i].value, "%s", cases[i].state);
}

Test(series, an_appended_circuit_shares_inputs_by_name)
{
    scratch_write("first.qasm", "input float a; qubit[2] q; rx(a * a) q[0];");
    scratch_write("more.qasm", "input float b; input float a; qubit q; rx(a * b) q;");
    const json_t *result = engine_result(
        "first.qasm --append more.qasm --repeat 2 --observable Z0 --parameters a=0.3,b=0.5 "
        "--ops gradient");
    const json_t *gradient = json_object_get(result, "gradient");
    cr_assert_eq(json_array_size(gradient), 2);
    cr_expect_float_eq(metric_of(result, "energy"), cos(0.48), 1e-14);
    cr_expect_float_eq(json_number_value(json_array_get(gradient, 0)), -2.2 * sin(0.48), 1e-14);
    cr_expect_float_eq(json_number_value(json_array_get(gradient, 1)), -0.6 * sin(0.48), 1e-14);
}

Test(series, bad_options_name_their_cause)
{
    scratch_write("wide.qasm", "qubit[3] q;");
    static const char *const cases[][2] = {
        {"--repeat 0", "--repeat takes a whole number from 1"},
        {"--each --repeat 1000000 --observable-file six.txt", "the limit is 5000000 values"},
        {"--each --operator out.txt", "--each cannot go with --operator"},
        {"--state 01", "--state: \"01\" looks like bits"},
        {"--state 10", "looks like bits"},
        {"--state 2", "the sites are 0 to 1"},
        {"--state 0,0", "site 0 comes twice"},
        {"--state 1-0", "must ascend"},
        {"--state up", "\"up\" is not a site"},
        {"--state ''", "write none"},
        {"--append wide.qasm", "wide.qasm: the circuit has 3 sites, and the problem only 2"},
        {"--drop-small", "needs --min-coeff"},
        {"--max-terms 0", "--max-terms takes"},
    };
    scratch_write("six.txt", "X0 + Y0 + X1 + Y1 + Z1");
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        struct outcome outcome =
            shell("evenarm-engine run turn.qasm --observable Z0 %s", cases[i][0]);
        expect_status(outcome, 2);
        expect_contains(outcome.err, cases[i][1]);
    }
}

Test(series, a_reset_is_refused_wherever_its_qubit_may_not_be_0)
{
    scratch_write("reset.qasm", "qubit[2] q; reset q[0]; rx(0.3) q[0];");
    scratch_write("inner.qasm", "gate g a { reset a; rx(0.3) a; } qubit[2] q; g q[0];");
    static const char *const refused[] = {"reset.qasm --repeat 2", "inner.qasm --repeat 2",
                                          "reset.qasm --state 0", "turn.qasm --append reset.qasm",
                                          "reset.qasm --append turn.qasm --repeat 2"};
    for (size_t i = 0; i < ARRAY_COUNT(refused); i++) {
        struct outcome outcome = shell("evenarm-engine run %s --observable Z0", refused[i]);
        expect_status(outcome, 2);
        expect_contains(outcome.err, "resets a qubit");
    }
    const json_t *result =
        engine_result("reset.qasm --append turn.qasm --repeat 1 --state none --observable Z0");
    cr_expect_float_eq(metric_of(result, "expectation"), cos(0.6), 1e-15);
}
