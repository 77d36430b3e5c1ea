/* What Braket, Qiskit, PennyLane and pytket write beyond the standard. */
#include "schemas/util/array.h"
#include "tests/engine/helpers.h"
#include "tests/engine/oracle/density_matrix.h"

#include <math.h>

#define OBSERVABLE "X0 + 0.5 Y1 Z2 + 0.25 Z0 X1 Y2 + 2 Z2"
#define PREPARE "qubit[3] q; u(1, 2, 3) q[0]; u(2, 1, 3) q[1]; u(0.5, 0.7, 0) q[2];\n"

static double value_of(const char *text, const char *observable)
{
    struct problem *problem = problem_of(text, observable);
    double value = propagated(problem);
    cr_expect_float_eq(value, density_matrix_value(problem, NULL), 1e-12, "%s", text);
    problem_destroy(problem);
    return value;
}

/* Braket's SDK 1.127 wrote the files, and its density-matrix simulator gave the values. */
Test(qasm_exporters, braket_agrees_with_its_own_simulator)
{
    static const struct {
        const char *name;
        double value;
    } cases[] = {
        {"braket-gates", -0.019208022745334175},
        {"braket-noise", 0.17689373266825476},
        {"braket-unitary", -2.301675657837039},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        const char *path =
            test_source(test_format("tests/engine/data/exporters/%s.qasm", cases[i].name));
        cr_expect_float_eq(value_of(scratch_read(path), OBSERVABLE), cases[i].value, 1e-12, "%s",
                           path);
    }
}

Test(qasm_exporters, forms_equal_their_standard_spelling)
{
    static const char *const cases[][2] = {
        {"include \"hqslib1.inc\"; U1q(1, 2) q[0]; Rz(1) q[1]; ZZ q[0], q[2]; RZZ(2) q[1], q[2];"
         "Rxxyyzz(1, 2, 3) q[0], q[1]; sleep(1) q[0];",
         "r(1, 2) q[0]; rz(1) q[1]; rzz(pi/2) q[0], q[2]; rzz(2) q[1], q[2];"
         "rxx(1) q[0], q[1]; ryy(2) q[0], q[1]; rzz(3) q[0], q[1];"},
        {"stretch a; box[2dt] { delay[a] q[0]; nop q[1]; box { h q[0]; } }", "h q[0];"},
        {"#pragma braket verbatim\nbox{\nh q[0];\n}\n#pragma braket result probability all",
         "h q[0];"},
        {"gate global_phase(p0) {} global_phase(0.5) ; gphase(1) q[0], q[1]; gphase(1) q;", ""},
        {"gate g(a, b, c) d { h d; } g((0.6+0j), 0.8j, XZ) q[0];", "h q[0];"},
        {"id q[0], q[1];", ""},
        {"opaque delay_140(t) a; delay_140(1.5) q[0];", ""},
        {"gate v a { h a; } v q[0]; vi q[2];", "h q[0]; sxdg q[2];"},
        {"# noise comes later\n#pragma\nh q[0];", "h q[0];"},
        {"#pragma braket unitary([[0, -1.0im], [1.0im, 0]]) q[0]", "y q[0];"},
        {"pragma braket noise pauli_channel(0, 1, 0) q[0]", "y q[0];"},
        {"#pragma braket noise bit_flip(0) q", ""},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++)
        cr_expect_float_eq(value_of(test_format(PREPARE "%s", cases[i][0]), OBSERVABLE),
                           value_of(test_format(PREPARE "%s", cases[i][1]), OBSERVABLE), 1e-12,
                           "%s", cases[i][0]);
}

Test(qasm_exporters, a_gate_may_reset_qubits_that_nothing_has_used)
{
    const char *text =
        "gate inner a, b { x a; reset b; ry(0.6) b; } gate outer a, b { inner b, a; }"
        "qubit[2] q; h q[1]; outer q[0], q[1];";
    cr_expect_float_eq(value_of(text, "Z0"), cos(0.6), 1e-14);
}

Test(qasm_exporters, noise_on_two_qubits_loses_no_term_to_max_weight)
{
    struct problem *problem = problem_of(
        "qubit[2] q;\n#pragma braket noise two_qubit_depolarizing(0.3) q[0], q[1]", "Z0 + Z1");
    problem->truncation.max_weight = 1;
    cr_expect_float_eq(propagated(problem), 2 * (1 - 0.3 * 16 / 15), 1e-14);
    problem_destroy(problem);
}

Test(qasm_exporters, what_has_no_clear_meaning_is_refused_with_its_cause)
{
    static const char *const cases[][2] = {
        {"#pragma braket noise kraus([[1, 0], [0, 1]]) q[0]",
         "in:2:22: the noise pragma \"kraus\""},
        {"#pragma braket noise depolarizing(0.8) q[0]", "from 0 to 0.75, not 0.8"},
        {"#pragma braket noise pauli_channel(0.1, 0.1, 0) q[0]", "independent X, Y and Z flips"},
        {"#pragma braket noise bit_flip(0.1) q[0], q[1]", "takes 1 qubit, not 2"},
        {"#pragma braket noise bit_flip(0.1) q[0] q[1]", "the end of the pragma's line"},
        {"input float p;\n#pragma braket noise bit_flip(p) q[0]", "must be a constant"},
        {"measure q[0];\n#pragma braket noise bit_flip(0.1) q[0]", "after its measurement"},
        {"#pragma braket nosie bit_flip(0.1) q[0]", "unknown pragma"},
        {"#pragma braket unitary([[1, 1], [0, 1]]) q[0]", "not unitary"},
        {"#pragma braket unitary([[1, 0], [0, 1]]) q[0], q[1]", "does not fit"},
        {"#pragma braket unitary([[1, 0], [0]]) q[0]", "differ in length"},
        {"pragma simulator noise model \"qpu\"", "in:2:1: this pragma names \"noise\""},
        {"@tool.inject_noise r\nbox { }", "this annotation names \"noise\""},
        {"gate g a { reset a; } gate f a { g a; } h q[1]; f q;",
         "qubit 1 is reset after it was used"},
        {"gate g a { h a; reset a; }", "qubit 0 of the gate is reset after"},
        {"gate g a { reset a; } ctrl @ g q[0], q[1];", "takes no modifier"},
        {"gate phase0(p) {} ctrl @ phase0(1) q[0];", "leaves out its phase"},
        {"ctrl @ gphase(1) q[0], q[1];", "takes 1 qubit here, not 2"},
        {"OPENQASM 2.0; gpi(0.25) q[0];", "OpenQASM 3 only"},
        {"opaque gpi(t) a; gpi(0.25) q[0];", "is opaque"},
        {"U1q(1, 2) q[0];", "hqslib1.inc"},
        {"channel_bit_flip(0.1) q[0];", "unknown gate"},
        {"box { h q[0];", "in:2:1: this box has no '}'"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++)
        expect_contains(refusal_of(test_format("qubit[2] q;\n%s", cases[i][0])), cases[i][1]);
}
