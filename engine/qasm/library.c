/* The gates of qelib1.inc and stdgates.inc, and Qiskit's other standard ones, as Pauli rotations.
 *
 * Global phases are Qiskit's, and are kept because "ctrl @" makes them visible. Each Clifford
 * starts with its rotation that can change a term's weight: that is the last one to be applied, and
 * the one where the limits act (see program_expand()). */
#include "engine/qasm/parser.h"

#include <string.h>

static const struct {
    const char *name;
    const char *letters;
} rotations[] = {
    {"rx", "X"},   {"ry", "Y"},   {"rz", "Z"},   {"rxx", "XX"},
    {"ryy", "YY"}, {"rzz", "ZZ"}, {"rzx", "ZX"}, {"gphase", ""},
};

static const char definitions[] =
    "gate id a {}\n"
    "gate u0(t) a {}\n"
    "gate U(t, f, l) a { rz(l) a; ry(t) a; rz(f) a; gphase(f/2); gphase(l/2); }\n"
    "gate u(t, f, l) a { U(t, f, l) a; }\n"
    "gate u3(t, f, l) a { U(t, f, l) a; }\n"
    "gate u2(f, l) a { U(pi/2, f, l) a; }\n"
    "gate p(l) a { rz(l) a; gphase(l/2); }\n"
    "gate u1(l) a { p(l) a; }\n"
    "gate phase(l) a { p(l) a; }\n"
    "gate r(t, f) a { rz(-f) a; rx(t) a; rz(f) a; }\n"
    "gate x a { rx(pi) a; gphase(pi/2); }\n"
    "gate y a { ry(pi) a; gphase(pi/2); }\n"
    "gate z a { p(pi) a; }\n"
    "gate h a { ry(pi/2) a; x a; }\n"
    "gate s a { p(pi/2) a; }\n"
    "gate sdg a { p(-pi/2) a; }\n"
    "gate t a { p(pi/4) a; }\n"
    "gate tdg a { p(-pi/4) a; }\n"
    "gate sx a { rx(pi/2) a; gphase(pi/4); }\n"
    "gate sxdg a { inv @ sx a; }\n"

    "gate cx a, b { ctrl @ x a, b; }\n"
    "gate CX a, b { ctrl @ x a, b; }\n"
    "gate cy a, b { ctrl @ y a, b; }\n"
    "gate cz a, b { ctrl @ z a, b; }\n"
    "gate ch a, b { ry(-pi/4) b; cz a, b; ry(pi/4) b; }\n"
    "gate cs a, b { ctrl @ s a, b; }\n"
    "gate csdg a, b { ctrl @ sdg a, b; }\n"
    "gate csx a, b { ctrl @ sx a, b; }\n"
    "gate cp(l) a, b { ctrl @ p(l) a, b; }\n"
    "gate cu1(l) a, b { ctrl @ p(l) a, b; }\n"
    "gate cphase(l) a, b { ctrl @ p(l) a, b; }\n"
    "gate crx(t) a, b { ctrl @ rx(t) a, b; }\n"
    "gate cry(t) a, b { ctrl @ ry(t) a, b; }\n"
    "gate crz(t) a, b { ctrl @ rz(t) a, b; }\n"
    "gate cu3(t, f, l) a, b { ctrl @ U(t, f, l) a, b; }\n"
    "gate cu(t, f, l, g) a, b { ctrl @ U(t, f, l) a, b; p(g) a; }\n"
    "gate swap a, b { rxx(pi/2) a, b; ryy(pi/2) a, b; rzz(pi/2) a, b; gphase(pi/4); }\n"
    "gate iswap a, b { rxx(-pi/2) a, b; ryy(-pi/2) a, b; }\n"
    "gate dcx a, b { cx a, b; cx b, a; }\n"
    "gate ecr a, b { rzx(pi/2) a, b; x a; }\n"
    "gate xx_plus_yy(t, f) a, b { rz(f) a; rxx(t/2) a, b; ryy(t/2) a, b; rz(-f) a; }\n"
    "gate xx_minus_yy(t, f) a, b { rz(-f) b; rxx(t/2) a, b; ryy(-t/2) a, b; rz(f) b; }\n"

    "gate ccx a, b, c { ctrl(2) @ x a, b, c; }\n"
    "gate ccz a, b, c { ctrl(2) @ z a, b, c; }\n"
    "gate cswap a, b, c { ctrl @ swap a, b, c; }\n"
    "gate rccx a, b, c { cz a, c; ctrl(2) @ rx(-pi) a, b, c; }\n"
    "gate c3x a, b, c, d { ctrl(3) @ x a, b, c, d; }\n"
    "gate c3sqrtx a, b, c, d { ctrl(3) @ sx a, b, c, d; }\n"
    "gate rc3x a, b, c, d { ctrl(2) @ rz(-pi) a, b, d; ctrl(3) @ rx(-pi) a, b, c, d; }\n"
    "gate c4x a, b, c, d, e { ctrl(4) @ x a, b, c, d, e; }\n";

bool parser_read_library(struct qasm_parser *parser)
{
    for (size_t i = 0; i < ARRAY_COUNT(rotations); i++) {
        uint32_t qubits = (uint32_t)strlen(rotations[i].letters);
        const struct definition rotation = {
            .name = rotations[i].name,
            .letters = rotations[i].letters,
            .argument_count = 1,
            .qubit_count = qubits,
            .built_in = true,
            .cost = {.rotations = qubits > 0, .phases = qubits == 0},
        };
        if (!parser_add_definition(parser, &rotation))
            return false;
    }
    return parser_read_source(parser, (struct qasm_source){"built-in gates", definitions, NULL});
}

uint32_t program_built_in(const struct program *program, const char *name)
{
    uint32_t index = 0;
    while (strcmp(program->definitions.items[index].name, name) != 0)
        index++;
    return index;
}

bool definition_has_roots(const struct definition *definition)
{
    /* Their rotations commute, and their eigenvalues' phases lie in (-pi, pi] as written. */
    static const char *const names[] = {"x",    "y",    "z",     "s",  "sdg", "t",   "tdg",
                                        "sx",   "sxdg", "cx",    "cy", "cz",  "ccx", "ccz",
                                        "swap", "cnot", "ccnot", "si", "ti",  "v",   "vi"};
    for (size_t i = 0; definition->built_in && i < ARRAY_COUNT(names); i++)
        if (strcmp(definition->name, names[i]) == 0)
            return true;
    return false;
}
