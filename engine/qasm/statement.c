/* Tells statements apart, and reads those that neither declare nor apply a gate. */
#include "engine/qasm/parser.h"

#include "schemas/util/alloc.h"
#include "schemas/util/file.h"
#include "schemas/util/text.h"

#include <string.h>
#include <sys/stat.h>

enum {
    INCLUDE_MAX_BYTES = 16 << 20,
};

static bool parse_version(struct qasm_parser *parser, struct qasm_token keyword)
{
    double version = parser->token.number;
    if (parser->token.kind != TOKEN_NUMBER)
        return parser_unexpected(parser, "a version");
    if (version < 2 || version >= 4)
        return parser_refuse(parser, keyword, "OpenQASM %g is not supported; 2 and 3 are", version);
    parser->version = (int)version;
    parser_advance(parser);
    return parser_expect(parser, ";");
}

static bool read_include(struct qasm_parser *parser, const char *file, struct qasm_source *source)
{
    struct program *program = parser->program;
    struct error *error = parser->error;
    if (parser->includes != QASM_FILE_INCLUDES)
        return error_set(error, STATUS_BAD_INPUT, "only a circuit in a file can include another");
    if (program->sources.count >= GATE_SET_COUNT + 1 + QASM_MAX_INCLUDES)
        return error_set(error, STATUS_BAD_INPUT,
                         "more than the limit of %d includes; does a file include itself?",
                         QASM_MAX_INCLUDES);
    SCOPED_FREE char *folder = path_folder(program->sources.items[parser->source].name);
    SCOPED_FREE char *path = folder ? path_join(folder, file) : NULL;
    source->name = path ? arena_strdup(&program->arena, path) : NULL;
    if (!source->name)
        return error_no_memory(error);
    struct stat status;
    if (stat(source->name, &status) == 0 && !S_ISREG(status.st_mode))
        return error_set(error, STATUS_BAD_INPUT, "%s is not a plain file", source->name);
    source->text = source->owned = text_read(source->name, INCLUDE_MAX_BYTES, NULL, error);
    return source->text != NULL;
}

static bool parse_include(struct qasm_parser *parser, struct qasm_token keyword)
{
    struct qasm_token quoted = parser->token;
    if (quoted.kind != TOKEN_STRING)
        return parser_unexpected(parser, "a file's name in quotes");
    parser_advance(parser);
    if (!parser_expect(parser, ";"))
        return false;
    const char *file = arena_strndup(&parser->program->arena, quoted.text + 1, quoted.length - 2);
    if (!file)
        return error_no_memory(parser->error);
    const char *base = strrchr(file, '/') ? strrchr(file, '/') + 1 : file;
    if (strcmp(base, "qelib1.inc") == 0 || strcmp(base, "stdgates.inc") == 0)
        return true;
    if (strcmp(base, "hqslib1.inc") == 0 || strcmp(base, "hqslib1_dev.inc") == 0) {
        parser->quantinuum = true;
        return true;
    }
    struct qasm_source source = {0};
    if (!read_include(parser, file, &source))
        return program_locate(parser->program, parser_position(parser, keyword), parser->error);
    const struct qasm_parser outer = *parser;
    if (!parser_read_source(parser, source))
        return false;
    parser->source = outer.source;
    parser->token = outer.token;
    parser->consumed = outer.consumed;
    return true;
}

static bool parse_qubits(struct qasm_parser *parser, struct wire_range *qubits)
{
    struct qasm_token start = parser->token;
    return parser_read_selection(parser, VARIABLE_QUBITS, qubits) &&
           parser_add_cost(parser, start, (struct gate_cost){.steps = qubits->count});
}

bool parser_read_measurement(struct qasm_parser *parser, const struct wire_range *target)
{
    struct qasm_token start = parser->token;
    struct wire_range qubits;
    struct wire_range bits;
    if (!parse_qubits(parser, &qubits))
        return false;
    if (!target && parser_take(parser, "->")) {
        if (!parser_read_selection(parser, VARIABLE_BITS, &bits))
            return false;
        target = &bits;
    }
    if (target && target->count != qubits.count)
        return parser_refuse(parser, start, "%u qubits cannot be measured into %u bits",
                             qubits.count, target->count);
    for (uint32_t i = 0; i < qubits.count; i++) {
        struct qubit_use *use = &parser->uses[parser->program->wires.items[qubits.first + i]];
        if (!use->measured)
            use->measurement = parser_position(parser, start);
        use->measured = true;
    }
    return parser_expect(parser, ";");
}

static bool parse_measure(struct qasm_parser *parser, struct qasm_token keyword)
{
    (void)keyword;
    return parser_read_measurement(parser, NULL);
}

static bool parse_assignment(struct qasm_parser *parser)
{
    struct wire_range bits;
    if (!parser_read_selection(parser, VARIABLE_BITS, &bits) || !parser_expect(parser, "="))
        return false;
    if (!parser_take(parser, "measure"))
        return parser_refuse(parser, parser->token, "only a measurement can be assigned");
    return parser_read_measurement(parser, &bits);
}

static bool parse_reset(struct qasm_parser *parser, struct qasm_token keyword)
{
    struct wire_range qubits;
    if (parser->defining) {
        if (!parser_find_name(&parser->qubit_names, parser->token, &qubits.first))
            return parser_unexpected(parser, "one of the gate's own qubits");
        parser_advance(parser);
        return parser_reset(parser, keyword, qubits.first) && parser_expect(parser, ";");
    }
    if (!parse_qubits(parser, &qubits))
        return false;
    for (uint32_t i = 0; i < qubits.count; i++)
        if (!parser_reset(parser, keyword, parser->program->wires.items[qubits.first + i]))
            return false;
    return parser_expect(parser, ";");
}

/* The qubits of a barrier or a delay, which change nothing. */
static bool parse_idle(struct qasm_parser *parser, struct qasm_token keyword)
{
    (void)keyword;
    while (!token_equals(parser->token, ";")) {
        struct wire_range qubits;
        if (parser->defining &&
            parser_find_name(&parser->qubit_names, parser->token, &qubits.first))
            parser_advance(parser);
        else if (!parser_read_selection(parser, VARIABLE_QUBITS, &qubits))
            return false;
        if (!parser_take(parser, ","))
            break;
    }
    return parser_expect(parser, ";");
}

static bool skip_duration(struct qasm_parser *parser)
{
    const char *closer = token_equals(parser->token, "(") ? ")" : "]";
    while (!parser_take(parser, closer)) {
        if (parser->token.kind == TOKEN_END || parser->token.kind == TOKEN_BROKEN ||
            token_equals(parser->token, ";"))
            return parser_unexpected(parser, "a duration in brackets");
        parser_advance(parser);
    }
    return true;
}

static bool parse_delay(struct qasm_parser *parser, struct qasm_token keyword)
{
    return skip_duration(parser) && parse_idle(parser, keyword);
}

/* Only delays and boxes can use a stretch. */
static bool parse_stretch(struct qasm_parser *parser, struct qasm_token keyword)
{
    return parser_expect_name(parser, &keyword) && parser_expect(parser, ";");
}

/* A box only groups statements for a compiler. */
static bool parse_box(struct qasm_parser *parser, struct qasm_token keyword)
{
    if (parser->nesting == QASM_MAX_DEPTH)
        return parser_refuse(parser, keyword, "boxes are nested more than %d deep", QASM_MAX_DEPTH);
    if (token_equals(parser->token, "[") && !skip_duration(parser))
        return false;
    bool ok = parser_expect(parser, "{");
    parser->nesting++;
    while (ok && !parser_take(parser, "}"))
        ok = parser->token.kind == TOKEN_END ? parser_refuse(parser, keyword, "this box has no '}'")
                                             : parser_read_statement(parser);
    parser->nesting--;
    return ok;
}

static bool parse_output(struct qasm_parser *parser, struct qasm_token keyword)
{
    keyword = parser->token;
    return parser_expect(parser, "bit") && parser_read_register(parser, keyword);
}

static bool refuse_control_flow(struct qasm_parser *parser, struct qasm_token keyword)
{
    return parser_refuse(parser, keyword,
                         "control flow (\"%.*s\") is not supported; the circuit must be a fixed "
                         "list of gates",
                         TOKEN_SHOWN(keyword));
}

static bool refuse_feature(struct qasm_parser *parser, struct qasm_token keyword)
{
    return parser_refuse(parser, keyword,
                         "\"%.*s\" is not supported; only the unitary part of OpenQASM is read",
                         TOKEN_SHOWN(keyword));
}

static const struct statement {
    const char *keyword;
    bool (*parse)(struct qasm_parser *parser, struct qasm_token keyword);
    bool in_bodies;
} statements[] = {
    {"OPENQASM", parse_version, false},
    {"include", parse_include, false},
    {"gate", parser_read_gate, false},
    {"opaque", parser_read_gate, false},
    {"qreg", parser_read_register, false},
    {"creg", parser_read_register, false},
    {"qubit", parser_read_register, false},
    {"bit", parser_read_register, false},
    {"output", parse_output, false},
    {"let", parser_read_alias, false},
    {"input", parser_read_input, false},
    {"const", parser_read_named_number, false},
    {"float", parser_read_named_number, false},
    {"angle", parser_read_named_number, false},
    {"int", parser_read_named_number, false},
    {"uint", parser_read_named_number, false},
    {"measure", parse_measure, false},
    {"reset", parse_reset, true},
    {"barrier", parse_idle, true},
    {"delay", parse_delay, true},
    {"nop", parse_idle, true},
    {"stretch", parse_stretch, false},
    {"box", parse_box, true},
    {"pragma", parser_read_pragma, false},
    {"#", parser_read_pragma, false},
    {"@", parser_read_annotation, true},
    {"if", refuse_control_flow, true},
    {"else", refuse_control_flow, true},
    {"for", refuse_control_flow, true},
    {"while", refuse_control_flow, true},
    {"switch", refuse_control_flow, true},
    {"break", refuse_control_flow, true},
    {"continue", refuse_control_flow, true},
    {"end", refuse_control_flow, true},
    {"def", refuse_feature, true},
    {"extern", refuse_feature, true},
    {"cal", refuse_feature, true},
    {"defcal", refuse_feature, true},
    {"defcalgrammar", refuse_feature, true},
    {"bool", refuse_feature, true},
    {"complex", refuse_feature, true},
    {"array", refuse_feature, true},
    {"duration", refuse_feature, true},
};

/* NULL for a gate's name. Gates come first: they are most of any file, and OpenQASM 2 may call one
 * "end" or "box". */
static const struct statement *find_statement(struct qasm_parser *parser)
{
    uint32_t index = 0;
    bool is_gate =
        parser_find_gate(parser, parser->token, &index) &&
        !(token_equals(parser->token, "delay") && parser->program->definitions.items[index].opaque);
    for (size_t i = 0; !is_gate && i < ARRAY_COUNT(statements); i++)
        if (token_equals(parser->token, statements[i].keyword))
            return &statements[i];
    return NULL;
}

bool parser_read_statement(struct qasm_parser *parser)
{
    struct qasm_token first = parser->token;
    if (parser_take(parser, ";"))
        return true;
    const struct statement *statement = find_statement(parser);
    if (statement && parser->defining && !statement->in_bodies)
        return parser_refuse(parser, first, "\"%s\" cannot stand inside a gate; is a '}' missing?",
                             statement->keyword);
    if (statement) {
        parser_advance(parser);
        return statement->parse(parser, first);
    }
    if (first.kind != TOKEN_NAME)
        return parser_unexpected(parser, parser->defining ? "a gate or '}'" : "a statement");
    const struct variable *variable = parser->defining ? NULL : parser_find_variable(parser, first);
    if (!variable)
        return parser_read_call(parser);
    struct qasm_token second = qasm_token_scan(first.text + first.length);
    if (!token_equals(second, "=") && !token_equals(second, "["))
        return parser_read_call(parser);
    if (variable->kind != VARIABLE_BITS)
        return parser_refuse(parser, first, "only a measurement can be assigned");
    return parse_assignment(parser);
}

bool parser_read_source(struct qasm_parser *parser, struct qasm_source source)
{
    bool ok = parser_enter(parser, source);
    while (ok && parser->token.kind != TOKEN_END)
        ok = parser_read_statement(parser);
    return ok;
}
