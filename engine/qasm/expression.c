/* Angles and indices. Whatever involves only numbers is folded as it is read. */
#include "engine/qasm/parser.h"

#include <inttypes.h>
#include <math.h>

static const struct {
    const char *name;
    enum formula_operation operation;
} functions[] = {
    {"sin", FORMULA_SIN},     {"cos", FORMULA_COS},       {"tan", FORMULA_TAN},
    {"asin", FORMULA_ARCSIN}, {"arcsin", FORMULA_ARCSIN}, {"acos", FORMULA_ARCCOS},
    {"atan", FORMULA_ARCTAN}, {"arccos", FORMULA_ARCCOS}, {"arctan", FORMULA_ARCTAN},
    {"exp", FORMULA_EXP},     {"ln", FORMULA_LOG},        {"log", FORMULA_LOG},
    {"sqrt", FORMULA_SQRT},   {"abs", FORMULA_ABS},       {"pow", FORMULA_POWER},
};

static const struct {
    const char *name;
    double value;
} constants[] = {
    {"pi", M_PI}, {"π", M_PI}, {"tau", 2 * M_PI}, {"τ", 2 * M_PI}, {"euler", M_E}, {"ℇ", M_E},
};

static bool parse_signed(struct qasm_parser *parser);

static bool emit(struct qasm_parser *parser, struct instruction instruction)
{
    return LIST_ADD(parser->program->code, instruction) || error_no_memory(parser->error);
}

bool parser_add_number(struct qasm_parser *parser, double number)
{
    return emit(parser, (struct instruction){.kind = PUSH_NUMBER, .number = number});
}

static bool emit_operation(struct qasm_parser *parser, struct qasm_token at,
                           enum formula_operation operation)
{
    size_t arity = operation < FORMULA_NEGATE ? 2 : 1;
    struct program *program = parser->program;
    const struct instruction *operands = &program->code.items[program->code.count - arity];
    if (operands[0].kind != PUSH_NUMBER || operands[arity - 1].kind != PUSH_NUMBER)
        return emit(parser, (struct instruction){.kind = APPLY_OPERATION, .index = operation});
    struct formula formula = {operation, angle_fixed(operands[0].number),
                              angle_fixed(operands[arity - 1].number)};
    struct angle folded = angle_fixed(NAN);
    if (!formula_simplify(formula, &folded) || !isfinite(folded.factor))
        return parser_refuse(parser, at, "\"%.*s\" gives no finite number here", TOKEN_SHOWN(at));
    program->code.count -= arity;
    return parser_add_number(parser, folded.factor);
}

static bool parse_function(struct qasm_parser *parser, struct qasm_token name)
{
    for (size_t i = 0; i < ARRAY_COUNT(functions); i++) {
        enum formula_operation operation = functions[i].operation;
        if (token_equals(name, functions[i].name))
            return parser_read_expression(parser) &&
                   (operation != FORMULA_POWER ||
                    (parser_expect(parser, ",") && parser_read_expression(parser))) &&
                   parser_expect(parser, ")") && emit_operation(parser, name, operation);
    }
    return parser_refuse(parser, name, "unknown function \"%.*s\"", TOKEN_SHOWN(name));
}

/* A declared name hides a constant, since OpenQASM 2 files often have an argument called "tau". */
static bool parse_name(struct qasm_parser *parser, struct qasm_token name)
{
    uint32_t index = 0;
    if (parser_find_name(&parser->argument_names, name, &index))
        return emit(parser, (struct instruction){.kind = PUSH_ARGUMENT, .index = index});
    const struct variable *variable = parser_find_variable(parser, name);
    if (variable && variable->kind == VARIABLE_CONSTANT)
        return parser_add_number(parser, variable->constant);
    if (variable && variable->kind == VARIABLE_INPUT)
        return emit(parser, (struct instruction){.kind = PUSH_INPUT, .index = variable->input});
    for (size_t i = 0; i < ARRAY_COUNT(constants); i++)
        if (token_equals(name, constants[i].name))
            return parser_add_number(parser, constants[i].value);
    if (variable)
        return parser_refuse(parser, name, "\"%.*s\" is a register, not a number",
                             TOKEN_SHOWN(name));
    return parser_refuse(parser, name,
                         "unknown name \"%.*s\"; a parameter is declared as \"input float %.*s;\"",
                         TOKEN_SHOWN(name), TOKEN_SHOWN(name));
}

static bool parse_primary(struct qasm_parser *parser)
{
    struct qasm_token token = parser->token;
    if (parser_take(parser, "("))
        return parser_read_expression(parser) && parser_expect(parser, ")");
    if (token.kind != TOKEN_NUMBER && token.kind != TOKEN_NAME)
        return parser_unexpected(parser, "a number");
    parser_advance(parser);
    if (token.kind == TOKEN_NUMBER)
        return parser_add_number(parser, token.number);
    return parser_take(parser, "(") ? parse_function(parser, token) : parse_name(parser, token);
}

/* Powers bind tighter than signs, and from the right: -2^3^2 is -(2^(3^2)). */
static bool parse_power(struct qasm_parser *parser)
{
    if (!parse_primary(parser))
        return false;
    struct qasm_token mark = parser->token;
    if (parser->version == 3 && token_equals(mark, "^"))
        return parser_refuse(parser, mark, "in OpenQASM 3 a power is written \"**\"");
    if (!parser_take(parser, "**") && !parser_take(parser, "^"))
        return true;
    return parse_signed(parser) && emit_operation(parser, mark, FORMULA_POWER);
}

/* Every recursion passes through here. */
static bool parse_signed(struct qasm_parser *parser)
{
    struct qasm_token sign = parser->token;
    if (parser->nesting == QASM_MAX_DEPTH)
        return parser_refuse(parser, sign, "the expression is nested more than %d deep",
                             QASM_MAX_DEPTH);
    parser->nesting++;
    bool ok = false;
    if (parser_take(parser, "-"))
        ok = parse_signed(parser) && emit_operation(parser, sign, FORMULA_NEGATE);
    else
        ok = parser_take(parser, "+") ? parse_signed(parser) : parse_power(parser);
    parser->nesting--;
    return ok;
}

static bool parse_product(struct qasm_parser *parser)
{
    for (bool ok = parse_signed(parser); ok;) {
        struct qasm_token mark = parser->token;
        if (!parser_take(parser, "*") && !parser_take(parser, "/"))
            return true;
        ok = parse_signed(parser) &&
             emit_operation(parser, mark, *mark.text == '*' ? FORMULA_MULTIPLY : FORMULA_DIVIDE);
    }
    return false;
}

bool parser_read_expression(struct qasm_parser *parser)
{
    for (bool ok = parse_product(parser); ok;) {
        struct qasm_token mark = parser->token;
        if (!parser_take(parser, "+") && !parser_take(parser, "++") && !parser_take(parser, "-"))
            return true;
        ok = parse_product(parser) &&
             emit_operation(parser, mark, *mark.text == '+' ? FORMULA_ADD : FORMULA_SUBTRACT);
    }
    return false;
}

bool parser_read_constant(struct qasm_parser *parser, double *value)
{
    struct qasm_token start = parser->token;
    if (!parser_read_expression(parser))
        return false;
    struct instruction last = parser->program->code.items[--parser->program->code.count];
    *value = last.number;
    return last.kind == PUSH_NUMBER ||
           parser_refuse(parser, start, "this must be a constant; it cannot depend on a parameter");
}

bool parser_read_whole(struct qasm_parser *parser, const char *what, int64_t least, int64_t most,
                       int64_t *value)
{
    struct qasm_token start = parser->token;
    double real = 0;
    if (!parser_read_constant(parser, &real))
        return false;
    if (real != floor(real) || real < (double)least || real > (double)most)
        return parser_refuse(parser, start,
                             "%s must be a whole number from %" PRId64 " to %" PRId64 ", not %.15g",
                             what, least, most, real);
    *value = (int64_t)real;
    return true;
}
