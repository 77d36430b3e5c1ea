/* The OpenQASM parser's state, and the functions that its files share. Unless it says otherwise, a
 * function that returns false has filled the parser's error, with file, line and column. */
#ifndef EVENARM_ENGINE_QASM_PARSER_H
#define EVENARM_ENGINE_QASM_PARSER_H

#include "engine/qasm/program.h"
#include "engine/qasm/qasm.h"
#include "schemas/util/string_map.h"

/* lexer.c. Comments and blanks between tokens are skipped. */

enum qasm_token_kind {
    TOKEN_END,
    TOKEN_NAME,
    TOKEN_NUMBER,
    TOKEN_STRING,   /* with its quotes */
    TOKEN_PHYSICAL, /* $3, with the qubit in `number` */
    TOKEN_MARK,     /* "->", "**", "++", or any other one character */
    TOKEN_BROKEN,
};

struct qasm_token {
    enum qasm_token_kind kind;
    const char *text;
    size_t length;
    double number;
    const char *fault; /* of a broken token */
};

/* The first token at or after `text`. */
struct qasm_token qasm_token_scan(const char *text);

bool token_equals(struct qasm_token token, const char *word);

/* For "%.*s". */
#define TOKEN_SHOWN(token) ((token).length < 60 ? (int)(token).length : 60), (token).text

enum variable_kind {
    VARIABLE_QUBITS,
    VARIABLE_BITS,
    VARIABLE_CONSTANT,
    VARIABLE_INPUT,
};

/* Qubits or bits, as named or indexed. */
struct wire_range {
    uint32_t first; /* index into the wires; bits need none */
    uint32_t count;
    bool single; /* one qubit, as opposed to a register of one */
};

struct variable {
    enum variable_kind kind;
    struct wire_range selection;
    uint32_t input;
    double constant;
};

struct qubit_use {
    bool touched;
    bool measured;
    struct position measurement;
    uint64_t last_call; /* to find a qubit that one call names twice */
    uint64_t reset_in;  /* the `body_start` of the last gate that resets its qubit of this number */
};

struct qasm_parser {
    struct program *program;
    struct error *error;
    enum qasm_includes includes;
    int version;           /* 0 until the file states one */
    bool quantinuum;       /* the file included hqslib1.inc */
    enum gate_set reading; /* the set that the source defines, while it is built in */
    uint32_t source;
    struct qasm_token token;
    const char *consumed; /* the end of the token before it */
    int nesting;

    struct string_map gate_names;
    LIST(uint32_t) named_gates;       /* for each gate name, its latest definition */
    struct string_map variable_names; /* a name's index is that in `variables` */
    struct string_map argument_names; /* of the gate being defined */
    struct string_map qubit_names;    /* of the gate being defined */
    struct definition *defining;      /* NULL outside a body */
    LIST(struct variable) variables;

    struct qubit_use *uses; /* PROBLEM_MAX_SITES of them */
    uint64_t call_number;
    uint64_t body_start; /* the call number at the start of the gate being defined */
    bool physical;       /* the circuit names $0, $1, ... and declares no qubits */
    struct gate_cost cost;
};

/* parser.c */
bool parser_start(struct qasm_parser *parser, struct program *program, enum qasm_includes includes,
                  struct error *error);
void parser_release(struct qasm_parser *parser);

/* Moves to the first token of a new source. The program takes over `source.owned`. */
bool parser_enter(struct qasm_parser *parser, struct qasm_source source);
void parser_advance(struct qasm_parser *parser);
bool parser_take(struct qasm_parser *parser, const char *word);
bool parser_expect(struct qasm_parser *parser, const char *word);
bool parser_expect_name(struct qasm_parser *parser, struct qasm_token *name);
struct position parser_position(const struct qasm_parser *parser, struct qasm_token token);

void parser_format(struct qasm_parser *parser, struct qasm_token at, const char *format, ...)
    PRINTF_LIKE(3, 4);
void parser_format_unexpected(struct qasm_parser *parser, const char *wanted);
#define parser_refuse(...) (parser_format(__VA_ARGS__), error_false())
#define parser_unexpected(...) (parser_format_unexpected(__VA_ARGS__), error_false())

bool parser_sees_gate(const struct qasm_parser *parser, const struct definition *gate);

/* These two return false, without an error, if the name is unknown. */
bool parser_find_name(const struct string_map *names, struct qasm_token name, uint32_t *index);
bool parser_find_gate(struct qasm_parser *parser, struct qasm_token name, uint32_t *definition);

/* Gives the name the next index. A name that is in `names` already is bad input. */
bool parser_add_name(struct qasm_parser *parser, struct string_map *names, struct qasm_token name);
const struct variable *parser_find_variable(struct qasm_parser *parser, struct qasm_token name);

/* expression.c */
bool parser_read_expression(struct qasm_parser *parser); /* appends to the code */
bool parser_add_number(struct qasm_parser *parser, double number);
bool parser_read_constant(struct qasm_parser *parser, double *value);
bool parser_read_whole(struct qasm_parser *parser, const char *what, int64_t least, int64_t most,
                       int64_t *value);

/* selection.c */
bool parser_read_selection(struct qasm_parser *parser, enum variable_kind kind,
                           struct wire_range *selection);
bool parser_add_wire(struct qasm_parser *parser, uint16_t qubit);

/* call.c */
bool parser_read_call(struct qasm_parser *parser);

/* A call without modifiers, whose angles and operands are those that are added next. */
struct gate_call parser_start_call(const struct qasm_parser *parser, struct qasm_token at);
bool parser_read_operands(struct qasm_parser *parser, struct gate_call *call, uint32_t *count);
bool parser_add_call(struct qasm_parser *parser, struct qasm_token name,
                     const struct gate_call *call);

/* Accepts a reset that changes nothing. In a body, `qubit` is one of the gate's own. */
bool parser_reset(struct qasm_parser *parser, struct qasm_token at, uint32_t qubit);

/* Adds to the circuit's cost, and refuses it at `at` if that passes a limit. */
bool parser_add_cost(struct qasm_parser *parser, struct qasm_token at, struct gate_cost cost);

/* declaration.c: each follows its keyword. */
bool parser_read_gate(struct qasm_parser *parser, struct qasm_token keyword);
bool parser_read_register(struct qasm_parser *parser, struct qasm_token keyword);
bool parser_read_alias(struct qasm_parser *parser, struct qasm_token keyword);
bool parser_read_input(struct qasm_parser *parser, struct qasm_token keyword);
bool parser_read_named_number(struct qasm_parser *parser, struct qasm_token keyword);
bool parser_add_definition(struct qasm_parser *parser, const struct definition *definition);

/* statement.c */
bool parser_read_source(struct qasm_parser *parser, struct qasm_source source);
bool parser_read_statement(struct qasm_parser *parser);

/* Follows "measure". `target` is NULL unless the bits came before it. */
bool parser_read_measurement(struct qasm_parser *parser, const struct wire_range *target);

/* pragma.c: each follows its first token. */
bool parser_read_pragma(struct qasm_parser *parser, struct qasm_token keyword);
bool parser_read_annotation(struct qasm_parser *parser, struct qasm_token keyword);

/* unitary.c: follows "unitary" in Braket's pragma. */
bool parser_read_unitary(struct qasm_parser *parser, struct qasm_token name);

/* vendor_gates.c */
bool parser_read_vendor_gates(struct qasm_parser *parser);

/* library.c */
bool parser_read_library(struct qasm_parser *parser);

/* The built-in gate of this name, which must exist, even if the file hides it. */
uint32_t program_built_in(const struct program *program, const char *name);

/* Whether scaling the gate's angles gives its principal powers. */
bool definition_has_roots(const struct definition *definition);

#endif
