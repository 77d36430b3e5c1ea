/* Statements that give a name: gates, registers, aliases, inputs and constants. */
#include "engine/qasm/parser.h"

#include <math.h>
#include <string.h>

static bool add_variable(struct qasm_parser *parser, struct qasm_token name,
                         struct variable variable)
{
    return parser_add_name(parser, &parser->variable_names, name) &&
           (LIST_ADD(parser->variables, variable) || error_no_memory(parser->error));
}

bool parser_add_definition(struct qasm_parser *parser, const struct definition *definition)
{
    struct program *program = parser->program;
    size_t name = string_map_add(&parser->gate_names, definition->name);
    if (name == STRING_MAP_NONE)
        return error_no_memory(parser->error);
    if (name == parser->named_gates.count && !LIST_ADD(parser->named_gates, 0))
        return error_no_memory(parser->error);
    parser->named_gates.items[name] = (uint32_t)program->definitions.count;
    return LIST_ADD(program->definitions, *definition) || error_no_memory(parser->error);
}

static bool parse_names(struct qasm_parser *parser, struct string_map *names, uint32_t *count)
{
    while (parser->token.kind == TOKEN_NAME) {
        if (*count == PROBLEM_MAX_SITES)
            return parser_refuse(parser, parser->token, "a gate has at most %d qubits and angles",
                                 PROBLEM_MAX_SITES);
        if (!parser_add_name(parser, names, parser->token))
            return false;
        ++*count;
        parser_advance(parser);
        if (!parser_take(parser, ","))
            break;
    }
    return true;
}

static bool parse_signature(struct qasm_parser *parser, struct definition *gate)
{
    if (parser_take(parser, "(") &&
        !(parse_names(parser, &parser->argument_names, &gate->argument_count) &&
          parser_expect(parser, ")")))
        return false;
    return parse_names(parser, &parser->qubit_names, &gate->qubit_count) &&
           (gate->qubit_count > 0 || token_equals(parser->token, "{") ||
            parser_unexpected(parser, "the names of the gate's qubits"));
}

static bool parse_body(struct qasm_parser *parser, struct definition *gate)
{
    bool ok = parser_expect(parser, "{");
    const struct program *program = parser->program;
    size_t code_first = program->code.count;
    parser->defining = gate;
    parser->body_start = ++parser->call_number;
    while (ok && !parser_take(parser, "}"))
        ok = parser_read_statement(parser);
    parser->defining = NULL;
    gate->ignores_arguments = !gate->built_in;
    for (size_t i = code_first; i < program->code.count; i++)
        if (program->code.items[i].kind == PUSH_ARGUMENT)
            gate->ignores_arguments = false;
    return ok;
}

/* In OpenQASM 2, Qiskit declares a delay of each further length as "delay_" and a number. */
static bool is_numbered_delay(const struct definition *gate)
{
    const size_t prefix = strlen("delay_");
    return strncmp(gate->name, "delay_", prefix) == 0 && gate->argument_count == 1 &&
           gate->qubit_count == 1 &&
           gate->name[prefix + strspn(gate->name + prefix, "0123456789")] == '\0';
}

/* A file's own definition hides a built-in one, which the other built-in gates go on using. */
bool parser_read_gate(struct qasm_parser *parser, struct qasm_token keyword)
{
    struct program *program = parser->program;
    struct qasm_token name;
    if (!parser_expect_name(parser, &name))
        return false;
    uint32_t index = 0;
    const struct definition *earlier =
        parser_find_gate(parser, name, &index) ? &program->definitions.items[index] : NULL;
    if (earlier && !earlier->built_in)
        return parser_refuse(parser, name, "the gate \"%.*s\" is already defined",
                             TOKEN_SHOWN(name));
    struct definition gate = {
        .name = arena_strndup(&program->arena, name.text, name.length),
        .built_in = parser->source < GATE_SET_COUNT,
        .set = parser->reading,
        .reset_first = program->resets.count,
        .opaque = token_equals(keyword, "opaque"),
        .call_first = program->bodies.count,
    };
    if (!gate.name)
        return error_no_memory(parser->error);
    if (!parse_signature(parser, &gate) ||
        !(gate.opaque ? parser_expect(parser, ";") : parse_body(parser, &gate)))
        return false;
    string_map_release(&parser->argument_names);
    string_map_release(&parser->qubit_names);
    if (is_numbered_delay(&gate))
        gate.opaque = false;
    /* Exporters declare a machine's native gates as opaque. Braket declares none. */
    if (gate.opaque && earlier && earlier->set != GATES_BRAKET &&
        earlier->argument_count == gate.argument_count && earlier->qubit_count == gate.qubit_count)
        return true;
    return parser_add_definition(parser, &gate);
}

static bool parse_size(struct qasm_parser *parser, struct wire_range *selection)
{
    int64_t size = 1;
    selection->single = !parser_take(parser, "[");
    bool ok = selection->single || (parser_read_whole(parser, "a size", 0, INT32_MAX, &size) &&
                                    parser_expect(parser, "]"));
    selection->count = (uint32_t)size;
    return ok;
}

static bool add_qubits(struct qasm_parser *parser, struct qasm_token name,
                       struct wire_range *selection)
{
    struct program *program = parser->program;
    if (parser->physical)
        return parser_refuse(parser, name, "physical and declared qubits cannot be mixed");
    if (selection->count > PROBLEM_MAX_SITES - program->qubit_count)
        return parser_refuse(parser, name, "a circuit has at most %d qubits", PROBLEM_MAX_SITES);
    selection->first = (uint32_t)program->wires.count;
    for (uint32_t i = 0; i < selection->count; i++)
        if (!parser_add_wire(parser, (uint16_t)program->qubit_count++))
            return false;
    return true;
}

/* "qreg q[2]" and "creg c[2]"; "qubit[2] q" and "bit[2] c". */
bool parser_read_register(struct qasm_parser *parser, struct qasm_token keyword)
{
    bool size_follows = token_equals(keyword, "qreg") || token_equals(keyword, "creg");
    struct variable variable = {.kind = *keyword.text == 'q' ? VARIABLE_QUBITS : VARIABLE_BITS};
    struct qasm_token name;
    if ((!size_follows && !parse_size(parser, &variable.selection)) ||
        !parser_expect_name(parser, &name) ||
        (size_follows && !parse_size(parser, &variable.selection)) ||
        (variable.kind == VARIABLE_QUBITS && !add_qubits(parser, name, &variable.selection)) ||
        !add_variable(parser, name, variable))
        return false;
    if (variable.kind == VARIABLE_QUBITS || !parser_take(parser, "="))
        return parser_expect(parser, ";");
    if (parser_take(parser, "measure"))
        return parser_read_measurement(parser, &variable.selection);
    /* No gate can read a bit, so its first value does not matter. */
    if (parser->token.kind != TOKEN_STRING && parser->token.kind != TOKEN_NUMBER)
        return parser_unexpected(parser, "a measurement or a string of bits");
    parser_advance(parser);
    return parser_expect(parser, ";");
}

static bool copy_wires(struct qasm_parser *parser, enum variable_kind kind, struct wire_range part)
{
    for (uint32_t i = 0; i < part.count; i++)
        if (!parser_add_wire(
                parser, kind == VARIABLE_QUBITS ? parser->program->wires.items[part.first + i] : 0))
            return false;
    return true;
}

/* "let name = a[0:1] ++ b" */
bool parser_read_alias(struct qasm_parser *parser, struct qasm_token keyword)
{
    (void)keyword;
    struct qasm_token name;
    if (!parser_expect_name(parser, &name) || !parser_expect(parser, "="))
        return false;
    const struct variable *first = parser_find_variable(parser, parser->token);
    struct variable alias = {.kind = first && first->kind == VARIABLE_BITS ? VARIABLE_BITS
                                                                           : VARIABLE_QUBITS};
    if (!parser_read_selection(parser, alias.kind, &alias.selection))
        return false;
    while (parser_take(parser, "++")) {
        struct wire_range part;
        if (!parser_read_selection(parser, alias.kind, &part))
            return false;
        uint32_t start = (uint32_t)parser->program->wires.count;
        /* What is already last among the wires grows in place. */
        if (alias.kind == VARIABLE_QUBITS && alias.selection.first + alias.selection.count == start)
            start = alias.selection.first;
        else if (!copy_wires(parser, alias.kind, alias.selection))
            return false;
        if (!copy_wires(parser, alias.kind, part))
            return false;
        alias.selection = (struct wire_range){start, alias.selection.count + part.count, false};
    }
    return add_variable(parser, name, alias) && parser_expect(parser, ";");
}

/* Follows the type's name. Every number is held as a double, whatever width it declares. */
static bool parse_typed_name(struct qasm_parser *parser, struct qasm_token type,
                             struct qasm_token *name)
{
    if (!token_equals(type, "float") && !token_equals(type, "angle") &&
        !token_equals(type, "int") && !token_equals(type, "uint"))
        return parser_refuse(parser, type,
                             "the type \"%.*s\" is not supported; use float, angle, int or uint",
                             TOKEN_SHOWN(type));
    struct wire_range width;
    return parse_size(parser, &width) && parser_expect_name(parser, name);
}

bool parser_read_input(struct qasm_parser *parser, struct qasm_token keyword)
{
    (void)keyword;
    struct program *program = parser->program;
    struct variable input = {.kind = VARIABLE_INPUT, .input = (uint32_t)program->inputs.count};
    struct qasm_token type;
    struct qasm_token name;
    if (!parser_expect_name(parser, &type) || !parse_typed_name(parser, type, &name) ||
        !add_variable(parser, name, input))
        return false;
    const char *text = arena_strndup(&program->arena, name.text, name.length);
    if (!text || !LIST_ADD(program->inputs, text))
        return error_no_memory(parser->error);
    return parser_expect(parser, ";");
}

/* Nothing can be assigned later, so a variable with a first value is a constant too. */
bool parser_read_named_number(struct qasm_parser *parser, struct qasm_token keyword)
{
    struct variable constant = {.kind = VARIABLE_CONSTANT};
    struct qasm_token type = keyword;
    struct qasm_token name;
    if ((token_equals(keyword, "const") && !parser_expect_name(parser, &type)) ||
        !parse_typed_name(parser, type, &name) || !parser_expect(parser, "=") ||
        !parser_read_constant(parser, &constant.constant))
        return false;
    if (token_equals(type, "int") || token_equals(type, "uint"))
        constant.constant = trunc(constant.constant);
    return add_variable(parser, name, constant) && parser_expect(parser, ";");
}
