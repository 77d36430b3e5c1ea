/* What gates mean: random circuits against textbook matrices, and where the limits act. */
#include "engine/qasm/parser.h"
#include "schemas/util/buffer.h"
#include "schemas/util/random.h"
#include "tests/engine/helpers.h"
#include "tests/engine/oracle/state_vector.h"
#include "tests/engine/qasm/matrices.h"

#include <math.h>

enum {
    QUBITS = 6,
    AMPLITUDES = 1 << QUBITS,
};

struct circuit {
    uint64_t random;
    struct buffer text;
    double complex state[AMPLITUDES];
};

static int below(struct circuit *circuit, int bound)
{
    return (int)random_below(&circuit->random, (uint64_t)bound);
}

static void shuffle(struct circuit *circuit, int *order)
{
    for (int i = 0; i < QUBITS; i++) {
        int j = below(circuit, i + 1);
        order[i] = j < i ? order[j] : i;
        order[j] = i;
    }
}

/* `control` is 0 for none, 1 for ctrl and 2 for negctrl. */
static void add_gate(struct circuit *circuit, const struct textbook_gate *gate, int control)
{
    int order[QUBITS];
    shuffle(circuit, order);
    struct application application = {.gate = gate, .inverse = below(circuit, 4) == 0};
    int repeats = below(circuit, 8) == 0 ? 2 : 1;
    application.control_mask = (size_t)(control > 0) << order[0];
    application.control_bits = control == 1 ? application.control_mask : 0;
    buffer_printf(&circuit->text, "%s%s%s%s(", repeats > 1 ? "pow(2) @ " : "",
                  (const char *[]){"", "ctrl @ ", "negctrl @ "}[control],
                  application.inverse ? "inv @ " : "", gate->name);
    for (int i = 0; i < gate->angles; i++) {
        application.angles[i] = below(circuit, 4) ? 7 * random_unit(&circuit->random) - 3.5
                                                  : M_PI_2 * (below(circuit, 5) - 2);
        buffer_printf(&circuit->text, "%s%.17g", i ? ", " : "", application.angles[i]);
    }
    buffer_putc(&circuit->text, ')');
    int first = control > 0;
    for (int i = 0; i < first + gate->controls + gate->targets; i++) {
        if (i >= first)
            application.qubits[i - first] = order[i];
        buffer_printf(&circuit->text, "%s$%d", i ? ", " : " ", order[i]);
    }
    buffer_puts(&circuit->text, ";\n");
    for (int i = 0; i < repeats; i++)
        application_apply(&application, circuit->state, AMPLITUDES);
}

static const char *random_observable(struct circuit *circuit)
{
    const char *sum = "";
    for (int term = 0; term < 8; term++) {
        sum = test_format("%s + 0.%d", sum, 1 + below(circuit, 9));
        for (int qubit = 0; qubit < QUBITS; qubit++)
            sum = test_format("%s %c%d", sum, "IXYZ"[below(circuit, 4)], qubit);
    }
    return sum;
}

static void expect_agreement(const struct textbook_gate *gate, uint64_t seed)
{
    struct circuit circuit = {.random = seed, .state = {1}};
    buffer_printf(&circuit.text, "id $%d;\n", QUBITS - 1);
    const struct textbook_gate *any_u = &textbook_gates[2];
    for (int i = 0; i < 12; i++)
        add_gate(&circuit, any_u, 0);
    for (int control = 0; control < 3; control++) {
        add_gate(&circuit, gate, control);
        add_gate(&circuit, &textbook_gates[below(&circuit, (int)textbook_gate_count)], 0);
    }
    /* In a gate of its own, neighbouring rotations may also merge. */
    const char *text = buffer_text(&circuit.text);
    if (seed % 2) {
        for (char *mark = circuit.text.data; (mark = strchr(mark, '$'));)
            *mark = 'a';
        text = test_format("gate all a0, a1, a2, a3, a4, a5 {\n%s}\nall $0, $1, $2, $3, $4, $5;",
                           text);
    }
    struct problem *problem = problem_of(text, random_observable(&circuit));
    double complex *state = state_vector_evolve(problem, NULL);
    double complex overlap = 0;
    for (size_t i = 0; i < AMPLITUDES; i++)
        overlap += conj(state[i]) * circuit.state[i];
    cr_expect_float_eq(cabs(overlap), 1, 1e-12, "%s", text);
    cr_expect_float_eq(propagated(problem), state_vector_measure(problem, circuit.state), 1e-10,
                       "%s", text);
    free(state);
    problem_destroy(problem);
    buffer_release(&circuit.text);
}

Test(qasm_gates, random_circuits_agree_with_the_matrices)
{
    for (size_t i = 0; i < 2 * textbook_gate_count; i++)
        expect_agreement(&textbook_gates[i / 2], i);
}

Test(qasm_gates, every_built_in_gate_has_a_matrix)
{
    struct program program = {0};
    struct qasm_parser parser;
    struct error error;
    cr_assert(parser_start(&parser, &program, QASM_STANDARD_INCLUDES, &error) &&
              parser_read_library(&parser));
    cr_expect_eq(program.definitions.count, textbook_gate_count);
    parser_release(&parser);
    program_release(&program);
}

static double value_of(const char *gates, const char *observable, int max_weight)
{
    struct problem *problem = problem_of(test_format("qubit[3] q; %s", gates), observable);
    problem->truncation.max_weight = max_weight;
    double value = propagated(problem);
    problem_destroy(problem);
    return value;
}

Test(qasm_gates, fractional_powers_are_principal)
{
    const char *start = "h q[0]; ry(0.4) q[1];";
    const char *sum = "X0 + 2 Y0 + 3 Y1 + 4 Y0 Z1";
    cr_expect_float_eq(value_of(test_format("%s ctrl @ pow(1/2) @ x q[0], q[1];", start), sum, -1),
                       value_of(test_format("%s csx q[0], q[1];", start), sum, -1), 1e-12);
    cr_expect_float_eq(value_of(test_format("%s pow(-0.25) @ z q[0];", start), sum, -1),
                       value_of(test_format("%s tdg q[0];", start), sum, -1), 1e-12);
}

/* Each of these passes through weight 2 on its way from weight 1 to weight 1. */
Test(qasm_gates, limits_do_not_act_inside_a_clifford)
{
    const char *swaps[] = {
        "swap q[0], q[1];",
        "gate mine a, b { cx a, b; cx b, a; cx a, b; } mine q[0], q[1];",
        "gate mine a, b { cx a, b; h a; cp(pi) b, a; h a; cx a, b; }"
        "gate outer a, b { mine a, b; rx(0.3) b; } outer q[0], q[1];",
    };
    for (size_t i = 0; i < ARRAY_COUNT(swaps); i++)
        cr_expect_float_eq(value_of(test_format("h q[0]; %s", swaps[i]), "X1", 1), 1, 1e-12, "%s",
                           swaps[i]);
}

Test(qasm_gates, limits_act_between_gates)
{
    cr_expect_eq(value_of("h q[0]; cx q[0], q[1]; cx q[1], q[0]; cx q[0], q[1];", "X1", 1), 0);
    cr_expect_eq(value_of("h q[0]; cz q[0], q[1];", "X0", 1), 0);
    cr_expect_eq(value_of("h q[0]; cz q[0], q[1];", "X0", 2), 1);
}

Test(qasm_gates, a_clifford_written_in_halves_is_one)
{
    struct problem *problem =
        problem_of("gate rzx(t) a, b { h b; cx a, b; rz(t) b; cx a, b; h b; }"
                   "gate ecr a, b { rzx(pi/4) a, b; x a; rzx(-pi/4) a, b; } ecr $0, $1;",
                   NULL);
    for (size_t i = 0; i < problem->gate_count; i++) {
        cr_expect_float_eq(remainder(problem->gates[i].factor, M_PI_2), 0, 1e-12);
        cr_expect_eq(problem->gates[i].exact, i > 0);
    }
    problem_destroy(problem);
}

/* Among Cliffords and T gates, rotations merge across every kind of neighbour. */
Test(qasm_gates, merging_keeps_the_state)
{
    static const char *const gates[] = {"h a",          "h b",     "s a", "sx b",  "y a",
                                        "cx a, b",      "cy b, a", "t a", "tdg b", "ryy(pi/4) a, b",
                                        "ry(-3*pi/2) b"};
    const char *start = "qubit a; qubit b; U(1, 2, 3) a; U(2, 1, 4) b;";
    size_t merged = 0;
    for (uint64_t seed = 0; seed < 200; seed++) {
        uint64_t random = seed;
        const char *body = "";
        for (int i = 0; i < 16; i++)
            body = test_format("%s%s;", body, gates[random_below(&random, ARRAY_COUNT(gates))]);
        const char *sum = "X0 + 2 Y1 + 3 Z0 X1 + 4 Y0 Z1";
        struct problem *flat = problem_of(test_format("%s %s", start, body), sum);
        struct problem *wrapped =
            problem_of(test_format("gate g a, b {%s} %s g a, b;", body, start), sum);
        cr_expect_float_eq(state_vector_value(wrapped, NULL), state_vector_value(flat, NULL), 1e-12,
                           "%s", body);
        merged += flat->gate_count - wrapped->gate_count;
        problem_destroy(wrapped);
        problem_destroy(flat);
    }
    cr_expect_gt(merged, 50);
}
