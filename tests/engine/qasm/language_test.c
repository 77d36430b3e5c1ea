#include "engine/problem/parameters.h"
#include "engine/qasm/qasm.h"
#include "schemas/util/array.h"
#include "schemas/util/buffer.h"
#include "tests/engine/helpers.h"
#include "tests/engine/oracle/state_vector.h"

#include <math.h>

TestSuite(qasm, .init = engine_scratch_enter, .fini = scratch_leave);

/* The qubits' values after a circuit of X and CX gates, such as "0110". */
static const char *bits_after(const char *text)
{
    struct problem *problem = problem_of(text, NULL);
    double complex *state = state_vector_evolve(problem, problem->parameters);
    size_t index = 0;
    while (cabs(state[index]) < 0.9)
        index++;
    char bits[16] = "";
    for (uint32_t site = 0; site < problem->sites; site++)
        bits[site] = "01"[index >> site & 1U];
    free(state);
    problem_destroy(problem);
    return test_format("%s", bits);
}

Test(qasm, qubits_are_numbered_broadcast_and_sliced)
{
    static const char *const cases[][2] = {
        {"qreg b[2]; creg c[9]; qreg a[2]; x a[0];", "0010"},
        {"qreg a[2]; qreg b[2]; x a[1]; cx a, b;", "0101"},
        {"qubit a; qubit[3] b; x a; cx a, b;", "1111"},
        {"qreg x[2]; qreg h[1]; x x[1]; cx x[1], h[0];", "011"},
        {"qubit[5] q; x q[1:2]; x q[-1];", "01101"},
        {"qubit[5] q; x q[0:2:4]; x q[{0, 1}]; x q[3:];", "01110"},
        {"qubit[2] a; qubit[2] b; let c = b ++ a[1:-1:0] ++ b[0]; x c[2]; x c[4];", "0110"},
        {"const int n = 7 / 2; qubit[n] q; x q[n - 1];", "001"},
        {"x $2; cx $2, $0;", "101"},
        {"qreg none[0]; qreg q[1]; x none; x q;", "1"},
        {"gate end() a { barrier a; x() a; } qreg q[2]; end q[1];", "01"},
        {"gate x a { id a; } qreg q[2]; x q[0]; rx(pi) q[1]; cx q[1], q[0]; x q[1];", "11"},
        {"opaque delay(t) a; opaque ecr a, b; qreg q[2]; delay(80) q[0]; ecr q[0], q[1]; "
         "ecr q[0], q[1]; x q[0];",
         "10"},
        {"OPENQASM 3;\n/* two\nlines */ pragma a b\n@note c\nqubit[2] q; output bit[2] c; reset "
         "q;\n"
         "barrier; reset q[0]; delay[2 * 10ns] q;\xC2\xA0x q[0];; c[0] = measure q[0]; barrier q;\n"
         "bit d = measure q[0]; x q[1]; measure q; // end",
         "11"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++)
        cr_expect_str_eq(bits_after(cases[i][0]), cases[i][1], "%s", cases[i][0]);
}

Test(qasm, expressions)
{
    const struct {
        const char *text;
        double value;
    } cases[] = {
        {"1-2-3", -4},
        {"8/4/2", 1},
        {"-2^2", -4},
        {"2**3**2", 512},
        {"2^-1", 0.5},
        {"pi*-3", -3 * M_PI},
        {"1/2", 0.5},
        {"- -+.5e1", 5},
        {"2*(1+τ)", 2 + 4 * M_PI},
        {"ln(exp(2))", 2},
        {"sqrt(abs(-9))", 3},
        {"arccos(cos(1)) + tan(0)", 1},
        {"pow(2, 3) + 1.", 9},
        {"asin(sin(π/6))", M_PI / 6},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        double value = NAN;
        cr_expect(qasm_parse_number(cases[i].text, &value), "%s", cases[i].text);
        cr_expect_float_eq(value, cases[i].value, 1e-14, "%s", cases[i].text);
    }
}

Test(qasm, inputs_behave_as_the_numbers_they_stand_for)
{
    const char *gates =
        "gate g(t, u) x, y { rzz(2 * (pi - t) * (pi - u)) x, y; cu(t, u, -t/2, u) x, y; }"
        "qubit[2] q; h q; g(a, sin(θ) + a**2) q[0], q[1]; inv @ ry(θ / a) q[0];"
        "rx(a - 3 * a) q[1]; rx(2 ** θ - sqrt(exp(a)) * arctan(θ)) q[1];";
    const char *sum = "X0 + Y0 Z1 - 0.5 Y1";
    scratch_write("c.qasm", test_format("input float[64] a; input angle θ; %s", gates));
    const json_t *result =
        engine_result("c.qasm --observable '%s' --parameters θ=0.7,a=-0.4 --ops gradient", sum);
    const double step = 1e-6;
    const double shifts[][2] = {{0, 0}, {step, 0}, {-step, 0}, {0, step}, {0, -step}};
    double values[5];
    for (size_t i = 0; i < 5; i++) {
        struct problem *problem =
            problem_of(test_format("const float a = %.17g; float θ = %.17g; %s", shifts[i][0] - 0.4,
                                   shifts[i][1] + 0.7, gates),
                       sum);
        values[i] = state_vector_value(problem, NULL);
        problem_destroy(problem);
    }
    const json_t *gradient = json_object_get(result, "gradient");
    cr_expect_float_eq(metric_of(result, "energy"), values[0], 1e-12);
    cr_assert_eq(json_array_size(gradient), 2);
    for (size_t i = 0; i < 2; i++)
        cr_expect_float_eq(json_real_value(json_array_get(gradient, i)),
                           (values[1 + 2 * i] - values[2 + 2 * i]) / (2 * step), 1e-7);
}

Test(qasm, refusals_name_the_place_and_the_cause)
{
    static const char *const cases[][2] = {
        {"if (c == 1) x q[0];", "in:2:1: control flow (\"if\")"},
        {"for int i in [0:1] { x q[i]; }", "in:2:1: control flow (\"for\")"},
        {"gate g a { while (true) x a; }", "in:2:12: control flow"},
        {"def f() {}", "in:2:1: \"def\" is not supported"},
        {"measure q -> c;\n\n  cx q[1], q[0];",
         "in:4:3: \"cx\" acts on qubit 1 after its measurement on line 2"},
        {"h q[1];\nreset q;", "in:3:1: qubit 1 is reset after it was used"},
        {"gate g a { h a; g a; }", "in:2:17: the definition of \"g\" is recursive"},
        {"gate h a { h a; }", "the definition of \"h\" is recursive"},
        {"gate first a { second a; } gate second a { first a; }", "unknown gate \"second\""},
        {"gate g a {} gate g a {}", "the gate \"g\" is already defined"},
        {"gate g a { x q; }", "expected one of the gate's own qubits, not \"q\""},
        {"gate g a, a {}", "\"a\" is already declared"},
        {"gate g a { x a;\nqreg r[1];", "in:3:1: \"qreg\" cannot stand inside a gate"},
        {"opaque magic a; magic q[0];", "\"magic\" is opaque"},
        {"swop q[0], q[1];", "did you mean \"swap\"?"},
        {"h q[0]\nh q[1];", "in:2:7: expected ';'"},
        {"x q[2];", "index 2 is outside \"q\", which has 0 to 1"},
        {"OPENQASM 2.0; x q[-1];", "index -1 is outside"},
        {"x q[0.5];", "an index must be a whole number"},
        {"x q[1:0];", "this range is empty"},
        {"x c[0];", "\"c\" is not a declared quantum register"},
        {"x $0;", "cannot be mixed"},
        {"cx q[0], q;", "the same qubit twice"},
        {"cx q[0];", "takes 2 qubits here, not 1"},
        {"qreg r[3]; cx q, r;", "registers of 2 and 3 qubits"},
        {"measure q -> c[0];", "2 qubits cannot be measured into 1 bits"},
        {"c[0] = 1;", "only a measurement can be assigned"},
        {"rx(0,5) q;", "takes 1 angle, not 2"},
        {"rx(theta) q;", "input float theta;"},
        {"rx(1/0) q;", "in:2:5: \"/\" gives no finite number"},
        {"rx(1e999) q;", "too large"},
        {"gate g(t) a { rx(1/t) a; }\ng(0) q;", "in:3:1: an angle is not a finite number"},
        {"OPENQASM 3.0; rx(2^3) q;", "a power is written \"**\""},
        {"input float t; pow(t) @ x q;", "must be a constant"},
        {"pow(0.5) @ h q;", "only whole powers of \"h\""},
        {"pow(0.5) @ inv @ x q;", "cannot follow a fractional power"},
        {"input array[float, 2] t;", "the type \"array\" is not supported"},
        {"OPENQASM 4;", "OpenQASM 4 is not supported"},
        {"/* open", "this comment never ends"},
        {"include \"mine.inc\";", "only a circuit in a file"},
        {"qreg r[16383];", "at most 16384 qubits"},
        {"ctrl(25) @ x q;", "the number of controls must be"},
        {"pow(1e8) @ x q;", "limit of 20000000 rotations"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++)
        expect_contains(refusal_of(test_format("qreg q[2]; creg c[2];\n%s", cases[i][0])),
                        cases[i][1]);
    expect_contains(refusal_of("OPENQASM 2.0;"), "declares no qubit");
    expect_contains(refusal_of(" \n"), "is empty");
}

/* Gates g1 to gN, each with `body` over the one before, and a call of the last. */
static const char *tower(const char *ground, int copies, int levels)
{
    struct buffer text = {0};
    buffer_printf(&text, "qreg q[1]; gate g0 a { %s }\n", ground);
    for (int level = 1; level <= levels; level++) {
        buffer_printf(&text, "gate g%d a {", level);
        for (int i = 0; i < copies; i++)
            buffer_printf(&text, " g%d a;", level - 1);
        buffer_puts(&text, " }\n");
    }
    const char *whole = test_format("%sg%d q;", buffer_text(&text), levels);
    buffer_release(&text);
    return whole;
}

Test(qasm, what_would_explode_is_refused_before_it_is_expanded)
{
    expect_contains(refusal_of(tower("t a;", 2, 60)), "in:62:1: the circuit expands to more than");
    expect_contains(refusal_of(tower("t a;", 100, 190)), "limit of 20000000 rotations");
    expect_contains(refusal_of(tower("", 2, 60)), "limit of 500000000 steps");
    expect_contains(refusal_of(tower("t a;", 1, 5000)), "limit of 200 deep");
    char brackets[100001] = "";
    memset(brackets, '(', sizeof brackets - 1);
    expect_contains(refusal_of(test_format("rx%s", brackets)), "nested more than 200 deep");
    cr_expect_str_eq(bits_after(tower("x a;", 1, 190)), "1");
}

Test(qasm, a_million_gates_load)
{
    struct buffer text = {0};
    buffer_puts(&text, "qreg q[1000];\n");
    for (int i = 0; i < 1000; i++)
        buffer_printf(&text, "rx(0.%d) q[%d];\n", i + 1, i);
    const char *thousand = test_format("%s", strchr(buffer_text(&text), '\n'));
    for (int i = 1; i < 1000; i++)
        buffer_puts(&text, thousand);
    struct problem *problem = problem_of(buffer_text(&text), NULL);
    cr_expect_eq(problem->gate_count, 1000000);
    cr_expect_eq(problem->bit_count, 1000000);
    problem_destroy(problem);
    buffer_release(&text);
}

Test(qasm, includes_are_found_beside_the_file)
{
    scratch_write("ação 1/main.qasm", "include \"lib/flip.inc\";\nqreg q[1];\nflip q;");
    scratch_write("ação 1/lib/flip.inc", "include \"qelib1.inc\";\ngate flip a { x a; }");
    cr_expect_eq(metric_of(engine_result("'ação 1/main.qasm' --observable Z0"), "expectation"), -1);

    static const char *const cases[][2] = {
        {"\ngate flip a { x b; }", "lib/flip.inc:2:17: expected one of"},
        {"include \"flip.inc\";", "does a file include itself?"},
        {"include \"none.inc\";", "lib/flip.inc:1:1: "},
        {"include \".\";", "is not a plain file"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        scratch_write("ação 1/lib/flip.inc", cases[i][0]);
        struct error error;
        cr_assert(!problem_load("ação 1/main.qasm", &error));
        expect_contains(error.message, cases[i][1]);
    }
}

Test(qasm, published_circuits_give_their_values)
{
    const char *file = NULL;
    json_t *letters = NULL;
    int checked = 0;
    json_t *stored = scratch_read_json(test_outside("qasm/expected.json"));
    json_object_foreach (stored, file, letters) {
        const char *text = scratch_read(test_outside(test_format("qasm/%s", file)));
        for (const char *letter = "XYZ"; *letter; letter++) {
            size_t qubit = 0;
            json_t *value = NULL;
            json_array_foreach (json_object_getn(letters, letter, 1), qubit, value) {
                struct problem *problem = problem_of(text, test_format("%c%zu", *letter, qubit));
                cr_expect_float_eq(propagated(problem), json_number_value(value), 1e-10, "%s %c%zu",
                                   file, *letter, qubit);
                problem_destroy(problem);
                checked++;
            }
        }
    }
    cr_expect_gt(checked, 0);
}
