/* Braket's and Quantinuum's gates, and Braket's noise, in terms of the standard gates and of the
 * engine's channels. */
#include "engine/qasm/parser.h"

static const char braket[] =
    "gate i a {}\n"
    "gate si a { sdg a; }\n"
    "gate ti a { tdg a; }\n"
    "gate v a { sx a; }\n"
    "gate vi a { sxdg a; }\n"
    "gate phaseshift(l) a { p(l) a; }\n"
    "gate prx(t, f) a { r(t, f) a; }\n"
    "gate gpi(f) a { r(pi, f) a; gphase(pi/2); }\n"
    "gate gpi2(f) a { r(pi/2, f) a; }\n"
    "gate cnot a, b { cx a, b; }\n"
    "gate cv a, b { csx a, b; }\n"
    "gate cphaseshift(l) a, b { cp(l) a, b; }\n"
    "gate cphaseshift00(l) a, b { negctrl(2) @ gphase(l) a, b; }\n"
    "gate cphaseshift01(l) a, b { negctrl @ p(l) a, b; }\n"
    "gate cphaseshift10(l) a, b { negctrl @ p(l) b, a; }\n"
    "gate xx(t) a, b { rxx(t) a, b; }\n"
    "gate yy(t) a, b { ryy(t) a, b; }\n"
    "gate zz(t) a, b { rzz(t) a, b; }\n"
    "gate xy(t) a, b { rxx(-t/2) a, b; ryy(-t/2) a, b; }\n"
    "gate pswap(t) a, b { swap a, b; rzz(t) a, b; gphase(t/2); }\n"
    "gate ms(f, g, t) a, b { rz(-f) a; rz(-g) b; rxx(t) a, b; rz(f) a; rz(g) b; }\n"
    "gate ccnot a, b, c { ccx a, b, c; }\n";

static const char quantinuum[] =
    "gate Rz(l) a { rz(l) a; }\n"
    "gate U1q(t, f) a { r(t, f) a; }\n"
    "gate ZZ a, b { rzz(pi/2) a, b; }\n"
    "gate RZZ(t) a, b { rzz(t) a, b; }\n"
    "gate Rxxyyzz(f, g, h) a, b { rxx(f) a, b; ryy(g) a, b; rzz(h) a, b; }\n"
    "gate sleep(t) a {}\n";

/* A flip of probability p multiplies the terms that anticommute with it by 1 - 2p. A term on two
 * qubits anticommutes with 8 of the 15 flips, and with 2 or none of the 3 that are made of Zs. */
static const char noise[] =
    "gate braket_bit_flip(p) a { channel_bit_flip(p) a; }\n"
    "gate braket_phase_flip(p) a { channel_phase_flip(p) a; }\n"
    "gate braket_depolarizing(p) a { channel_depolarizing(4 * p / 3) a; }\n"
    "gate braket_amplitude_damping(g) a { channel_amplitude_damping(g) a; }\n"
    "gate braket_phase_damping(g) a { channel_phase_flip((1 - sqrt(1 - g)) / 2) a; }\n"
    "gate damp_both_ways(down, up) a {\n"
    "  x a; channel_amplitude_damping(up) a; x a; channel_amplitude_damping(down) a; }\n"
    "gate flip_xyz(px, py, pz) a {\n"
    "  channel_bit_flip(px) a; sdg a; channel_bit_flip(py) a; s a; channel_phase_flip(pz) a; }\n"
    "gate flip_zz(p) a, b { cx a, b; channel_phase_flip(p) b; cx a, b; }\n"
    "gate flip_z_any(p) a, b {\n"
    "  flip_zz(p) a, b; h b; flip_zz(p) a, b; h b; sx b; flip_zz(p) a, b; sxdg b; }\n"
    "gate flip_all(p) a, b { flip_xyz(p, p, p) a; flip_xyz(p, p, p) b; flip_z_any(p) a, b;\n"
    "  h a; flip_z_any(p) a, b; h a; sx a; flip_z_any(p) a, b; sxdg a; }\n"
    "gate flip_zs(p) a, b { channel_phase_flip(p) a; channel_phase_flip(p) b; flip_zz(p) a, b; }\n"
    "gate braket_two_qubit_depolarizing(p) a, b {\n"
    "  flip_all((1 - (1 - 16 * p / 15) ** 0.125) / 2) a, b; }\n"
    "gate braket_two_qubit_dephasing(p) a, b { flip_zs((1 - sqrt(1 - 4 * p / 3)) / 2) a, b; }\n";

static bool add_channels(struct qasm_parser *parser)
{
    static const char *const names[CHANNEL_COUNT] = {
        [CHANNEL_DEPOLARIZING] = "channel_depolarizing",
        [CHANNEL_BIT_FLIP] = "channel_bit_flip",
        [CHANNEL_PHASE_FLIP] = "channel_phase_flip",
        [CHANNEL_AMPLITUDE_DAMPING] = "channel_amplitude_damping",
    };
    for (enum channel channel = CHANNEL_NONE; channel < CHANNEL_COUNT; channel++) {
        const struct definition gate = {
            .name = names[channel],
            .argument_count = 1,
            .qubit_count = 1,
            .built_in = true,
            .set = GATES_NOISE,
            .channel = channel,
            .cost = {.rotations = 1},
        };
        if (gate.name && !parser_add_definition(parser, &gate))
            return false;
    }
    return true;
}

bool parser_read_vendor_gates(struct qasm_parser *parser)
{
    static const char *const texts[GATE_SET_COUNT] = {
        [GATES_BRAKET] = braket, [GATES_QUANTINUUM] = quantinuum, [GATES_NOISE] = noise};
    bool ok = add_channels(parser);
    for (enum gate_set set = GATES_BRAKET; ok && set < GATE_SET_COUNT; set++) {
        parser->reading = set;
        ok = parser_read_source(parser, (struct qasm_source){"built-in gates", texts[set], NULL});
    }
    parser->reading = GATES_STANDARD;
    return ok;
}
