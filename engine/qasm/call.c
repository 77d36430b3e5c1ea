/* A gate's application, with its modifiers, angles and qubits, and what it will cost to expand. */
#include "engine/qasm/parser.h"

#include "schemas/util/alloc.h"
#include "schemas/util/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool parse_controls(struct qasm_parser *parser, struct gate_call *call, bool open)
{
    struct qasm_token start = parser->token;
    int64_t count = 1;
    if (parser_take(parser, "(") &&
        !(parser_read_whole(parser, "the number of controls", 1, QASM_MAX_CONTROLS, &count) &&
          parser_expect(parser, ")")))
        return false;
    if (call->controls + count > QASM_MAX_CONTROLS)
        return parser_refuse(parser, start, "more than %d controls", QASM_MAX_CONTROLS);
    if (open)
        call->open_controls |= ((1U << count) - 1) << call->controls;
    call->controls += (uint32_t)count;
    return true;
}

static bool parse_power(struct qasm_parser *parser, struct gate_call *call, bool *fraction)
{
    struct qasm_token start = parser->token;
    double exponent = 0;
    if (!parser_expect(parser, "(") || !parser_read_constant(parser, &exponent) ||
        !parser_expect(parser, ")"))
        return false;
    *fraction = exponent != floor(exponent);
    if (*fraction) {
        call->power *= exponent;
        return true;
    }
    if (fabs(exponent) * call->repeats > QASM_MAX_STEPS)
        return parser_refuse(parser, start, "a gate is repeated more than %d times",
                             QASM_MAX_STEPS);
    call->repeats = (uint32_t)(fabs(exponent) * call->repeats);
    call->power *= exponent < 0 ? -1 : 1;
    return true;
}

/* In OpenQASM 2 these words are free to name gates. */
static bool at_modifier(struct qasm_parser *parser)
{
    struct qasm_token word = parser->token;
    uint32_t index = 0;
    return (token_equals(word, "ctrl") || token_equals(word, "negctrl") ||
            token_equals(word, "inv") || token_equals(word, "pow")) &&
           !parser_find_gate(parser, word, &index);
}

static bool parse_modifiers(struct qasm_parser *parser, struct gate_call *call, bool *fraction)
{
    while (at_modifier(parser)) {
        struct qasm_token word = parser->token;
        bool control = token_equals(word, "ctrl") || token_equals(word, "negctrl");
        if (*fraction && !control)
            return parser_refuse(parser, word, "\"%.*s\" cannot follow a fractional power",
                                 TOKEN_SHOWN(word));
        parser_advance(parser);
        if (token_equals(word, "inv"))
            call->power = -call->power;
        else if (control ? !parse_controls(parser, call, token_equals(word, "negctrl"))
                         : !parse_power(parser, call, fraction))
            return false;
        if (!parser_expect(parser, "@"))
            return false;
    }
    return true;
}

static bool refuse_gate(struct qasm_parser *parser, struct qasm_token name)
{
    const struct program *program = parser->program;
    SCOPED_FREE const char **names = xcalloc(program->definitions.count, sizeof *names);
    if (!names)
        return error_no_memory(parser->error);
    char word[64];
    (void)snprintf(word, sizeof word, "%.*s", TOKEN_SHOWN(name));
    size_t count = 0;
    for (size_t i = 0; i < program->definitions.count; i++) {
        const struct definition *gate = &program->definitions.items[i];
        if (parser_sees_gate(parser, gate))
            names[count++] = gate->name;
        else if (gate->set != GATES_NOISE && strcmp(gate->name, word) == 0)
            return parser_refuse(
                parser, name, "unknown gate \"%s\"; %s", word,
                gate->set == GATES_BRAKET
                    ? "Braket's gate of this name is read in OpenQASM 3 only"
                    : "Quantinuum's gate of this name needs include \"hqslib1.inc\"");
    }
    /* A short name is one letter away from many gates that do something else. */
    const char *near = name.length > 2 ? text_suggest(word, names, count) : NULL;
    if (near)
        return parser_refuse(parser, name, "unknown gate \"%s\"; did you mean \"%s\"?", word, near);
    return parser_refuse(parser, name, "unknown gate \"%s\"; a gate is defined before its use",
                         word);
}

static bool find_gate(struct qasm_parser *parser, struct qasm_token name, bool fraction,
                      struct gate_call *call)
{
    if (parser->defining && token_equals(name, parser->defining->name))
        return parser_refuse(parser, name, "the definition of \"%.*s\" is recursive",
                             TOKEN_SHOWN(name));
    if (!parser_find_gate(parser, name, &call->definition))
        return refuse_gate(parser, name);
    const struct definition *gate = &parser->program->definitions.items[call->definition];
    if (gate->opaque)
        return parser_refuse(parser, name, "\"%.*s\" is opaque, so its effect is unknown",
                             TOKEN_SHOWN(name));
    if (gate->reset_count > 0 && (call->controls > 0 || call->power != 1 || call->repeats != 1))
        return parser_refuse(parser, name, "\"%.*s\" resets a qubit, so it takes no modifier",
                             TOKEN_SHOWN(name));
    if (call->controls > 0 && !gate->built_in && gate->qubit_count == 0 && gate->call_count == 0)
        return parser_refuse(parser, name,
                             "the definition of \"%.*s\" leaves out its phase, which matters under "
                             "a control; write gphase",
                             TOKEN_SHOWN(name));
    if (fraction && !definition_has_roots(gate))
        return parser_refuse(parser, name,
                             "only whole powers of \"%.*s\" are supported; scale its angle instead",
                             TOKEN_SHOWN(name));
    return true;
}

/* Qiskit gives complex amplitudes and labels to gates whose bodies do not use them. */
static bool skip_argument(struct qasm_parser *parser)
{
    const char *start = parser->token.text;
    for (size_t depth = 0;; parser_advance(parser)) {
        struct qasm_token token = parser->token;
        bool closes = token_equals(token, ")") || token_equals(token, "]");
        if (token.kind == TOKEN_END || token.kind == TOKEN_BROKEN || token_equals(token, ";"))
            return parser_unexpected(parser, "')'");
        if (depth == 0 && (closes || token_equals(token, ",")))
            return token.text > start ? parser_add_number(parser, 0)
                                      : parser_unexpected(parser, "a number");
        depth += token_equals(token, "(") || token_equals(token, "[");
        depth -= closes;
    }
}

static bool parse_angles(struct qasm_parser *parser, struct qasm_token name,
                         const struct definition *gate)
{
    uint32_t wanted = gate->argument_count;
    uint32_t count = 0;
    if (parser_take(parser, "(")) {
        while (!token_equals(parser->token, ")")) {
            if (gate->ignores_arguments ? !skip_argument(parser) : !parser_read_expression(parser))
                return false;
            count++;
            if (!parser_take(parser, ","))
                break;
        }
        if (!parser_expect(parser, ")"))
            return false;
    }
    return count == wanted || parser_refuse(parser, name, "\"%.*s\" takes %u angle%s, not %u",
                                            TOKEN_SHOWN(name), wanted, text_plural(wanted), count);
}

static bool parse_operand(struct qasm_parser *parser, struct gate_call *call, bool *broadcast)
{
    struct qasm_token start = parser->token;
    struct wire_range selection = {.single = true};
    if (parser->defining) {
        if (!parser_find_name(&parser->qubit_names, start, &selection.first))
            return parser_unexpected(parser, "one of the gate's own qubits");
        parser_advance(parser);
    } else if (!parser_read_selection(parser, VARIABLE_QUBITS, &selection)) {
        return false;
    }
    if (!selection.single) {
        if (*broadcast && selection.count != call->width)
            return parser_refuse(parser, start, "registers of %u and %u qubits cannot be paired",
                                 call->width, selection.count);
        *broadcast = true;
        call->width = selection.count;
    }
    return LIST_ADD(parser->program->operands,
                    (struct operand){selection.first, !selection.single}) ||
           error_no_memory(parser->error);
}

bool parser_read_operands(struct qasm_parser *parser, struct gate_call *call, uint32_t *count)
{
    bool broadcast = false;
    for (*count = 0; !token_equals(parser->token, ";");) {
        if (!parse_operand(parser, call, &broadcast))
            return false;
        ++*count;
        if (!parser_take(parser, ","))
            break;
    }
    return true;
}

static bool parse_operands(struct qasm_parser *parser, struct qasm_token name,
                           struct gate_call *call, const struct definition *gate)
{
    uint32_t wanted = call->controls + gate->qubit_count;
    uint32_t count = 0;
    if (!parser_read_operands(parser, call, &count) || !parser_expect(parser, ";"))
        return false;
    /* PennyLane gives a global phase, and the identity, any number of qubits. */
    if (count != wanted && call->controls == 0 && gate->built_in &&
        (strcmp(gate->name, "gphase") == 0 || strcmp(gate->name, "id") == 0)) {
        parser->program->operands.count = call->operand_first;
        call->width = 1;
        return true;
    }
    return count == wanted || parser_refuse(parser, name, "\"%.*s\" takes %u qubit%s here, not %u",
                                            TOKEN_SHOWN(name), wanted, text_plural(wanted), count);
}

static bool refuse_after_measurement(struct qasm_parser *parser, struct qasm_token name,
                                     uint32_t qubit)
{
    struct position at = parser->uses[qubit].measurement;
    const struct qasm_source *source = &parser->program->sources.items[at.source];
    return parser_refuse(parser, name,
                         "\"%.*s\" acts on qubit %u after its measurement on line %d; only final "
                         "measurements are supported",
                         TOKEN_SHOWN(name), qubit,
                         text_place(source->name, source->text, at.offset).line);
}

bool parser_reset(struct qasm_parser *parser, struct qasm_token at, uint32_t qubit)
{
    struct qubit_use *use = &parser->uses[qubit];
    if (parser->defining ? use->last_call > parser->body_start : use->touched || use->measured)
        return parser_refuse(
            parser, at, "qubit %u%s is reset after it was used; only leading resets are supported",
            qubit, parser->defining ? " of the gate" : "");
    parser->program->has_reset |= !parser->defining;
    if (!parser->defining || use->reset_in == parser->body_start)
        return true;
    use->reset_in = parser->body_start;
    parser->defining->reset_count++;
    return LIST_ADD(parser->program->resets, qubit) || error_no_memory(parser->error);
}

static uint32_t qubit_of(const struct qasm_parser *parser, size_t index, uint32_t application)
{
    const struct program *program = parser->program;
    struct operand operand = program->operands.items[index];
    return parser->defining
               ? operand.first
               : program->wires.items[operand.first + (operand.broadcast ? application : 0)];
}

/* Checks the qubits of one application. */
static bool use_qubits(struct qasm_parser *parser, struct qasm_token name,
                       const struct gate_call *call, uint32_t application)
{
    const struct program *program = parser->program;
    const struct definition *gate = &program->definitions.items[call->definition];
    for (size_t i = 0; i < gate->reset_count; i++) {
        size_t operand = call->operand_first + program->resets.items[gate->reset_first + i];
        if (!parser_reset(parser, name, qubit_of(parser, operand, application)))
            return false;
    }
    parser->call_number++;
    for (size_t i = call->operand_first; i < program->operands.count; i++) {
        uint32_t qubit = qubit_of(parser, i, application);
        struct qubit_use *use = &parser->uses[qubit];
        if (use->last_call == parser->call_number)
            return parser_refuse(parser, name, "\"%.*s\" is given the same qubit twice",
                                 TOKEN_SHOWN(name));
        use->last_call = parser->call_number;
        if (parser->defining)
            continue;
        if (use->measured)
            return refuse_after_measurement(parser, name, qubit);
        use->touched = true;
    }
    return true;
}

static struct gate_cost cost_of_call(const struct gate_call *call, const struct definition *gate)
{
    double times = (double)call->width * call->repeats;
    double subsets = ldexp(1, (int)call->controls);
    return (struct gate_cost){
        .rotations = times * (gate->cost.rotations * subsets + gate->cost.phases * (subsets - 1)),
        .phases = times * gate->cost.phases,
        .steps = times * (1 + gate->cost.steps) +
                 call->width * (1.0 + call->code_count + call->controls + gate->qubit_count),
    };
}

/* Sums stop far above every limit, so that they never reach infinity. */
static void cost_add(struct gate_cost *sum, struct gate_cost more)
{
    const double ceiling = 1e30;
    sum->rotations = fmin(sum->rotations + more.rotations, ceiling);
    sum->phases = fmin(sum->phases + more.phases, ceiling);
    sum->steps = fmin(sum->steps + more.steps, ceiling);
}

bool parser_add_cost(struct qasm_parser *parser, struct qasm_token at, struct gate_cost cost)
{
    cost_add(&parser->cost, cost);
    if (parser->cost.rotations > PROBLEM_MAX_GATES)
        return parser_refuse(parser, at,
                             "the circuit expands to more than the limit of %d rotations",
                             PROBLEM_MAX_GATES);
    if (parser->cost.steps > QASM_MAX_STEPS)
        return parser_refuse(parser, at,
                             "expanding the circuit takes more than the limit of %d steps",
                             QASM_MAX_STEPS);
    return true;
}

bool parser_add_call(struct qasm_parser *parser, struct qasm_token name,
                     const struct gate_call *call)
{
    struct program *program = parser->program;
    const struct definition *gate = &program->definitions.items[call->definition];
    struct definition *outer = parser->defining;
    if (!outer && !parser_add_cost(parser, name, cost_of_call(call, gate)))
        return false;
    for (uint32_t application = 0; application < call->width; application++)
        if (!use_qubits(parser, name, call, application))
            return false;
    if (!outer)
        return LIST_ADD(program->calls, *call) || error_no_memory(parser->error);
    if (gate->depth >= QASM_MAX_DEPTH)
        return parser_refuse(parser, name, "gates are nested more than the limit of %d deep",
                             QASM_MAX_DEPTH);
    if (gate->depth >= outer->depth)
        outer->depth = gate->depth + 1;
    outer->call_count++;
    cost_add(&outer->cost, cost_of_call(call, gate));
    return LIST_ADD(program->bodies, *call) || error_no_memory(parser->error);
}

struct gate_call parser_start_call(const struct qasm_parser *parser, struct qasm_token at)
{
    return (struct gate_call){
        .width = 1,
        .repeats = 1,
        .power = 1,
        .code_first = parser->program->code.count,
        .operand_first = parser->program->operands.count,
        .position = parser_position(parser, at),
    };
}

bool parser_read_call(struct qasm_parser *parser)
{
    struct program *program = parser->program;
    struct gate_call call = parser_start_call(parser, parser->token);
    bool fraction = false;
    struct qasm_token name;
    if (!parse_modifiers(parser, &call, &fraction) || !parser_expect_name(parser, &name) ||
        !find_gate(parser, name, fraction, &call))
        return false;
    const struct definition *gate = &program->definitions.items[call.definition];
    if (!parse_angles(parser, name, gate))
        return false;
    call.code_count = (uint32_t)(program->code.count - call.code_first);
    return parse_operands(parser, name, &call, gate) && parser_add_call(parser, name, &call);
}
