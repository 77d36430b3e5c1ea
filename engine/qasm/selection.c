/* Qubits and bits outside gate bodies: q, q[2], q[0:3], q[0:2:6], q[{1, 4}] and $3. */
#include "engine/qasm/parser.h"

#include <inttypes.h>

/* A register being indexed, and what has been picked from it. */
struct picking {
    struct qasm_token name;
    const struct variable *variable;
    struct wire_range picked;
};

bool parser_add_wire(struct qasm_parser *parser, uint16_t qubit)
{
    if (parser->program->wires.count == QASM_MAX_WIRES)
        return parser_refuse(parser, parser->token,
                             "aliases and slices name more than %d qubits in all", QASM_MAX_WIRES);
    return LIST_ADD(parser->program->wires, qubit) || error_no_memory(parser->error);
}

/* With physical qubits, wire i is qubit i. */
static bool parse_physical(struct qasm_parser *parser, struct wire_range *selection)
{
    struct program *program = parser->program;
    struct qasm_token token = parser->token;
    if (!parser->physical && program->qubit_count > 0)
        return parser_refuse(parser, token, "physical and declared qubits cannot be mixed");
    if (token.number >= PROBLEM_MAX_SITES)
        return parser_refuse(parser, token, "a circuit has at most %d qubits", PROBLEM_MAX_SITES);
    for (unsigned qubit = 0; !parser->physical && qubit < PROBLEM_MAX_SITES; qubit++)
        if (!parser_add_wire(parser, (uint16_t)qubit))
            return false;
    parser->physical = true;
    *selection = (struct wire_range){(uint32_t)token.number, 1, true};
    if (selection->first >= program->qubit_count)
        program->qubit_count = selection->first + 1;
    parser_advance(parser);
    return true;
}

/* OpenQASM 3 counts a negative index from the end. */
static bool resolve_index(struct qasm_parser *parser, const struct picking *picking, int64_t *index)
{
    int64_t size = picking->variable->selection.count;
    if (*index >= size || *index < (parser->version == 2 ? 0 : -size))
        return parser_refuse(parser, picking->name,
                             "index %" PRId64 " is outside \"%.*s\", which has 0 to %" PRId64,
                             *index, TOKEN_SHOWN(picking->name), size - 1);
    *index += *index < 0 ? size : 0;
    return true;
}

static bool parse_index(struct qasm_parser *parser, int64_t *index)
{
    return parser_read_whole(parser, "an index", INT32_MIN, INT32_MAX, index);
}

static bool pick(struct qasm_parser *parser, struct picking *picking, int64_t index)
{
    picking->picked.count++;
    return parser_add_wire(
        parser, picking->variable->kind == VARIABLE_QUBITS
                    ? parser->program->wires.items[picking->variable->selection.first + index]
                    : 0);
}

static bool parse_set(struct qasm_parser *parser, struct picking *picking)
{
    do {
        int64_t index = 0;
        if (!parse_index(parser, &index) || !resolve_index(parser, picking, &index) ||
            !pick(parser, picking, index))
            return false;
    } while (parser_take(parser, ","));
    return parser_expect(parser, "}");
}

/* Follows the first colon. Both ends are included. */
static bool parse_range(struct qasm_parser *parser, struct picking *picking, int64_t start)
{
    int64_t step = 1;
    int64_t end = picking->variable->selection.count - 1;
    if (!token_equals(parser->token, "]") && !parse_index(parser, &end))
        return false;
    if (parser_take(parser, ":")) {
        step = end;
        if (!parse_index(parser, &end))
            return false;
    }
    if (!resolve_index(parser, picking, &start) || !resolve_index(parser, picking, &end))
        return false;
    if (step == 0 || (end - start) * step < 0)
        return parser_refuse(parser, picking->name, "this range is empty");
    for (int64_t i = 0; i <= (end - start) / step; i++)
        if (!pick(parser, picking, start + i * step))
            return false;
    return true;
}

static bool parse_indices(struct qasm_parser *parser, struct picking *picking)
{
    int64_t index = 0;
    if (parser_take(parser, "{"))
        return parse_set(parser, picking);
    if (!token_equals(parser->token, ":") && !parse_index(parser, &index))
        return false;
    if (parser_take(parser, ":"))
        return parse_range(parser, picking, index);
    if (!resolve_index(parser, picking, &index))
        return false;
    picking->picked =
        (struct wire_range){picking->variable->selection.first + (uint32_t)index, 1, true};
    return true;
}

bool parser_read_selection(struct qasm_parser *parser, enum variable_kind kind,
                           struct wire_range *selection)
{
    bool qubits = kind == VARIABLE_QUBITS;
    if (qubits && parser->token.kind == TOKEN_PHYSICAL)
        return parse_physical(parser, selection);
    struct picking picking = {.name = parser->token};
    if (picking.name.kind != TOKEN_NAME)
        return parser_unexpected(parser, qubits ? "a qubit" : "a bit");
    picking.variable = parser_find_variable(parser, picking.name);
    if (!picking.variable || picking.variable->kind != kind)
        return parser_refuse(parser, picking.name, "\"%.*s\" is not a declared %s register",
                             TOKEN_SHOWN(picking.name), qubits ? "quantum" : "classical");
    parser_advance(parser);
    *selection = picking.variable->selection;
    if (!parser_take(parser, "["))
        return true;
    picking.picked.first = (uint32_t)parser->program->wires.count;
    bool ok = parse_indices(parser, &picking) && parser_expect(parser, "]");
    *selection = picking.picked;
    return ok;
}
