/* Pragmas and annotations, which end with their line. Most advise compilers and are passed over.
 * One that acts on the state is applied or refused. */
#include "engine/qasm/parser.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

enum {
    MAX_PROBABILITIES = 3,
};

/* Finds flips by X, Y and Z that, one after another, make the Pauli channel. */
static bool convert_pauli(double *p)
{
    const double slack = 1e-12;
    double sum = p[0] + p[1] + p[2];
    double kept[3]; /* the factor on X, Y and Z */
    for (int i = 0; i < 3; i++)
        kept[i] = 1 - 2 * (sum - p[i]);
    if (sum == fmax(p[0], fmax(p[1], p[2])))
        return true;
    for (int i = 0; i < 3; i++) {
        if (kept[i] <= 0)
            return false;
        double squared = kept[(i + 1) % 3] * kept[(i + 2) % 3] / kept[i];
        if (squared < 0 || squared > 1 + slack)
            return false;
        p[i] = (1 - sqrt(squared)) / 2;
    }
    return true;
}

/* Finds the damping towards 0 that, after one towards 1, makes the generalized channel. */
static bool convert_damping(double *p)
{
    double gamma = p[0];
    p[0] = gamma * p[1];
    p[1] = p[0] < 1 ? (gamma - p[0]) / (1 - p[0]) : 0;
    return true;
}

static const struct braket_noise {
    const char *name;
    const char *gate; /* in vendor_gates.c */
    double most;
    bool (*convert)(double *probabilities); /* into the gate's arguments */
} noises[] = {
    {"bit_flip", "braket_bit_flip", 1, NULL},
    {"phase_flip", "braket_phase_flip", 1, NULL},
    {"depolarizing", "braket_depolarizing", 0.75, NULL},
    {"amplitude_damping", "braket_amplitude_damping", 1, NULL},
    {"phase_damping", "braket_phase_damping", 1, NULL},
    {"generalized_amplitude_damping", "damp_both_ways", 1, convert_damping},
    {"pauli_channel", "flip_xyz", 1, convert_pauli},
    {"two_qubit_depolarizing", "braket_two_qubit_depolarizing", 0.9375, NULL},
    {"two_qubit_dephasing", "braket_two_qubit_dephasing", 0.75, NULL},
};

static bool read_probabilities(struct qasm_parser *parser, const struct braket_noise *noise,
                               uint32_t count, double *p)
{
    for (uint32_t i = 0; i < count; i++) {
        if (!parser_expect(parser, i ? "," : "("))
            return false;
        struct qasm_token start = parser->token;
        if (!parser_read_constant(parser, &p[i]))
            return false;
        if (p[i] < 0 || p[i] > noise->most)
            return parser_refuse(parser, start,
                                 "the pragma %s takes a probability from 0 to %g, not %g",
                                 noise->name, noise->most, p[i]);
    }
    return parser_expect(parser, ")");
}

static bool read_noise(struct qasm_parser *parser)
{
    struct qasm_token name;
    if (!parser_expect_name(parser, &name))
        return false;
    const struct braket_noise *noise = NULL;
    for (size_t i = 0; i < ARRAY_COUNT(noises); i++)
        if (token_equals(name, noises[i].name))
            noise = &noises[i];
    if (!noise)
        return parser_refuse(parser, name,
                             "the noise pragma \"%.*s\" is not supported; Braket's named channels "
                             "are, such as depolarizing and amplitude_damping",
                             TOKEN_SHOWN(name));
    struct gate_call call = parser_start_call(parser, name);
    call.definition = program_built_in(parser->program, noise->gate);
    const struct definition *gate = &parser->program->definitions.items[call.definition];
    double p[MAX_PROBABILITIES] = {0};
    if (!read_probabilities(parser, noise, gate->argument_count, p))
        return false;
    if (noise->convert && !noise->convert(p))
        return parser_refuse(parser, name,
                             "the pragma pauli_channel is supported only where independent X, Y "
                             "and Z flips can give its probabilities");
    for (; call.code_count < gate->argument_count; call.code_count++)
        if (!parser_add_number(parser, p[call.code_count]))
            return false;
    uint32_t count = 0;
    if (!parser_read_operands(parser, &call, &count))
        return false;
    if (count != gate->qubit_count)
        return parser_refuse(parser, name, "the pragma %s takes %u qubit%s, not %u", noise->name,
                             gate->qubit_count, text_plural(gate->qubit_count), count);
    return parser_add_call(parser, name, &call);
}

static bool skip_line(struct qasm_parser *parser, struct qasm_token keyword)
{
    parser->token = keyword;
    parser->token.length = strcspn(keyword.text, "\n");
    parser_advance(parser);
    return true;
}

static bool read_braket(struct qasm_parser *parser, struct qasm_token keyword)
{
    struct qasm_token kind = parser->token;
    if (token_equals(kind, "result") || token_equals(kind, "verbatim"))
        return skip_line(parser, keyword);
    bool ok = false;
    if (parser_take(parser, "noise"))
        ok = read_noise(parser);
    else if (parser_take(parser, "unitary"))
        ok = parser_read_unitary(parser, kind);
    else
        return parser_refuse(parser, kind,
                             "unknown pragma \"braket %.*s\", which may change the state",
                             TOKEN_SHOWN(kind));
    if (!ok)
        return false;
    bool ends = parser->token.kind == TOKEN_END || token_equals(parser->token, ";") ||
                memchr(parser->consumed, '\n', (size_t)(parser->token.text - parser->consumed));
    return ends || parser_unexpected(parser, "the end of the pragma's line");
}

/* Skips the line, unless a word before any of `ends` suggests that it acts on the state. */
static bool skip_advice(struct qasm_parser *parser, struct qasm_token keyword, const char *what,
                        const char *ends)
{
    static const char *const words[] = {"noise", "unitary", "kraus", "depolarizing", "damping"};
    for (const char *at = keyword.text; !strchr(ends, *at) && strncmp(at, "//", 2) != 0;) {
        size_t length = strspn(at, LETTERS);
        for (size_t i = 0; i < ARRAY_COUNT(words); i++)
            if (length == strlen(words[i]) && strncasecmp(at, words[i], length) == 0)
                return parser_refuse(parser, keyword,
                                     "this %s names \"%s\", so it may change the state; only "
                                     "\"#pragma braket noise\" and \"unitary\" are applied",
                                     what, words[i]);
        at += length ? length : 1;
    }
    return skip_line(parser, keyword);
}

static bool on_line_of(struct qasm_token first, struct qasm_token token)
{
    return !memchr(first.text, '\n', (size_t)(token.text - first.text));
}

bool parser_read_pragma(struct qasm_parser *parser, struct qasm_token keyword)
{
    if (token_equals(keyword, "#")) {
        if (!on_line_of(keyword, parser->token) ||
            strncasecmp(parser->token.text, "pragma", 6) != 0)
            return skip_line(parser, keyword);
        parser_advance(parser);
    }
    if (on_line_of(keyword, parser->token) && parser_take(parser, "braket"))
        return read_braket(parser, keyword);
    return skip_advice(parser, keyword, "pragma", "\n");
}

bool parser_read_annotation(struct qasm_parser *parser, struct qasm_token keyword)
{
    return skip_advice(parser, keyword, "annotation", " \t\n");
}
