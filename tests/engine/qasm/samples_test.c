/* Whole OpenQASM programs whose results are known in closed form. Each file says what it does. */
#include "tests/engine/helpers.h"

#include <math.h>

TestSuite(qasm_samples, .init = engine_scratch_enter, .fini = scratch_leave);

static void expect_value(const char *name, const char *observable, double expected)
{
    const char *path = test_source(test_format("tests/engine/data/qasm/%s.qasm", name));
    struct problem *problem = problem_of(scratch_read(path), observable);
    double value = propagated(problem);
    cr_expect_float_eq(value, expected, 1e-12, "%s: %s is %.15g, not %.15g", name, observable,
                       value, expected);
    problem_destroy(problem);
}

/* `size` is 1 if the three qubits hold the number for certain. Qubit 0 is its lowest bit. */
static void expect_number(const char *name, unsigned number, double size)
{
    for (unsigned bit = 0; bit < 3; bit++)
        expect_value(name, test_format("Z%u", bit), number >> bit & 1U ? -size : size);
}

Test(qasm_samples, a_counter)
{
    expect_number("counter", 5, 1);
}

Test(qasm_samples, phase_estimation)
{
    expect_number("phase-estimation", 3, 1);
}

/* A bit is right in the answer and in 3 other numbers, and wrong in 4. */
Test(qasm_samples, a_grover_search)
{
    expect_number("grover", 6, (25.0 + 3 - 4) / 32);
}

Test(qasm_samples, a_w_state)
{
    expect_number("w-state", 0, 1.0 / 3);
    expect_value("w-state", "Z0 Z1 Z2", -1);
    expect_value("w-state", "X0 X1", 2.0 / 3);
    expect_value("w-state", "Y1 Y2", 2.0 / 3);
}

Test(qasm_samples, a_fourier_transform)
{
    for (unsigned qubit = 0; qubit < 3; qubit++) {
        double phase = 2 * M_PI * (5U << qubit) / 8;
        expect_value("fourier", test_format("X%u", qubit), cos(phase));
        expect_value("fourier", test_format("Y%u", qubit), sin(phase));
    }
}

Test(qasm_samples, a_qaoa_layer)
{
    for (int site = 0; site < 5; site++) {
        expect_value("ring", test_format("X%d", site), cos(0.4) * cos(0.4));
        expect_value("ring", test_format("Z%d Z%d", site, (site + 1) % 5),
                     sin(2 * 0.7) * sin(0.4) * cos(0.4));
    }
}
