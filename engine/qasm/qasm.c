#include "engine/qasm/qasm.h"

#include "engine/qasm/parser.h"
#include "schemas/util/alloc.h"

#include <stdlib.h>
#include <string.h>

void program_release(struct program *program)
{
    for (size_t i = 0; i < program->sources.count; i++)
        free(program->sources.items[i].owned);
    free(program->sources.items);
    free(program->definitions.items);
    free(program->bodies.items);
    free(program->calls.items);
    free(program->code.items);
    free(program->operands.items);
    free(program->wires.items);
    free(program->resets.items);
    free(program->inputs.items);
    arena_release(&program->arena);
}

static bool parse_program(struct program *program, const char *text, const char *name,
                          enum qasm_includes includes, struct error *error)
{
    const struct place file = {.file = name};
    if (strlen(text) > PROBLEM_MAX_FILE_BYTES)
        return error_at(error, file, "larger than %d bytes", PROBLEM_MAX_FILE_BYTES);
    SCOPED(parser_release) struct qasm_parser parser = {0};
    if (!parser_start(&parser, program, includes, error) || !parser_read_library(&parser) ||
        !parser_read_vendor_gates(&parser) ||
        !parser_read_source(&parser, (struct qasm_source){name, text, NULL}))
        return false;
    return program->qubit_count > 0 || error_at(error, file, "declares no qubit");
}

struct problem *qasm_parse(const char *text, const char *name, enum qasm_includes includes,
                           struct error *error)
{
    SCOPED(program_release) struct program program = {0};
    if (!parse_program(&program, text, name, includes, error))
        return NULL;
    struct problem *problem = problem_create(BASIS_PAULI, program.qubit_count, error);
    if (problem && !program_expand(&program, problem, error)) {
        problem_destroy(problem);
        return NULL;
    }
    if (problem)
        problem->resets = program.has_reset;
    return problem;
}

bool qasm_parse_number(const char *text, double *value)
{
    if (strstr(text, "//")) /* a mistyped division, which would start a comment */
        return false;
    SCOPED(program_release) struct program program = {0};
    struct error ignored;
    struct qasm_parser parser = {.program = &program, .error = &ignored};
    return parser_enter(&parser, (struct qasm_source){"", text, NULL}) &&
           parser_read_constant(&parser, value) && parser.token.kind == TOKEN_END;
}
