/* Cases that other simulators got wrong, and published values. */
#include "tests/engine/helpers.h"

#include <math.h>

TestSuite(known_values, .init = engine_scratch_enter, .fini = scratch_leave);

Test(known_values, small_circuits)
{
    static const struct {
        const char *gates;
        const char *observable;
        double value;
    } cases[] = {
        {"y q;", "Z0", -1},
        {"h q; s q; s q;", "X0", -1},
        {"rx(pi/7) q[0]; cx q[0],q[1];", "Z1", 0.9009688679},
        {"rx(0.2*pi+0.3*pi) q;", "Z0", 0},
        {"U(-0.4+0.1,0,0) q;", "X0", -0.2955202067},
        {"rx(3e-1) q;", "Z0", 0.9553364891},
        {"gate cu c,t { cx c,t; } x q[0]; cu q[0],q[1];", "Z1", -1},
        {"creg c[2]; h q[0]; measure q[0] -> c[0]; x q[1]; measure q[1] -> c[1];", "X0 Z1", -1},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct problem *problem = problem_of(
            test_format("OPENQASM 2.0; include \"qelib1.inc\"; qreg q[2]; %s", cases[i].gates),
            cases[i].observable);
        cr_expect_float_eq(propagated(problem), cases[i].value, 1e-10, "%s", cases[i].gates);
        problem_destroy(problem);
    }
}

Test(known_values, a_gate_on_three_sites)
{
    struct problem *problem =
        problem_of("{\"schema\": \"evenarm.problem/1\", \"basis\": \"pauli\", \"sites\": 3,"
                   " \"gates\": [{\"term\": \"X0 X1 X2\", \"angle\": 0.3}]}",
                   "Y0 X1 X2");
    cr_expect_float_eq(propagated(problem), -0.2955202067, 1e-10);
    problem_destroy(problem);
}

Test(known_values, the_gradient_is_exact_at_zero_and_at_a_quarter_turn)
{
    scratch_write("c.qasm", "input float a; input float b; qubit q; rx(a) q; rx(b) q; rx(0.3) q;");
    const json_t *result =
        engine_result("c.qasm --observable Z0 --parameters pi/2,0 --ops energy,gradient");
    cr_expect_float_eq(metric_of(result, "energy"), -sin(0.3), 1e-14);
    for (size_t i = 0; i < 2; i++)
        cr_expect_float_eq(json_real_value(json_array_get(json_object_get(result, "gradient"), i)),
                           -cos(0.3), 1e-14);
}

/* Five kicked-Ising steps: Begusic, Gray and Chan, the data of arXiv:2308.05077. */
static double five_kicks(const char *options)
{
    expect_status(shell("evenarm-engine generate kicked-ising --steps 5 --zz-angle -pi/2 "
                        "--max-weight none %s > kicks.json",
                        options),
                  0);
    return metric_of(engine_result("kicks.json"), "expectation");
}

Test(known_values, published_magnetisation)
{
    cr_expect_float_eq(five_kicks("--x-angle pi/8 --mean-z --min-coeff 1e-7"), 0.90484270747, 1e-4);
}

Test(known_values, published_stabiliser)
{
    const char *rest = "--observable 'X13 X29 X31 Y9 Y30 Z8 Z12 Z17 Z28 Z32' --min-coeff 1e-5";
    cr_expect_float_eq(five_kicks(test_format("--x-angle '7*pi/16' %s", rest)), 0.74902569943,
                       1e-4);
    cr_expect_float_eq(five_kicks(test_format("--x-angle pi/2 %s", rest)), 1, 1e-12);
}
