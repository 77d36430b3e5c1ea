#include "engine/qasm/parser.h"
#include "schemas/util/alloc.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool parser_start(struct qasm_parser *parser, struct program *program, enum qasm_includes includes,
                  struct error *error)
{
    *parser = (struct qasm_parser){
        .program = program,
        .error = error,
        .includes = includes,
        .uses = calloc(PROBLEM_MAX_SITES, sizeof *parser->uses),
    };
    return parser->uses || error_no_memory(error);
}

void parser_release(struct qasm_parser *parser)
{
    string_map_release(&parser->gate_names);
    string_map_release(&parser->variable_names);
    string_map_release(&parser->argument_names);
    string_map_release(&parser->qubit_names);
    free(parser->named_gates.items);
    free(parser->variables.items);
    free(parser->uses);
}

bool parser_enter(struct qasm_parser *parser, struct qasm_source source)
{
    parser->source = (uint32_t)parser->program->sources.count;
    if (!LIST_ADD(parser->program->sources, source)) {
        free(source.owned);
        return error_no_memory(parser->error);
    }
    parser->consumed = source.text;
    parser->token = qasm_token_scan(source.text);
    return true;
}

void parser_advance(struct qasm_parser *parser)
{
    parser->consumed = parser->token.text + parser->token.length;
    parser->token = qasm_token_scan(parser->consumed);
}

bool parser_take(struct qasm_parser *parser, const char *word)
{
    if (!token_equals(parser->token, word))
        return false;
    parser_advance(parser);
    return true;
}

bool parser_expect(struct qasm_parser *parser, const char *word)
{
    if (parser_take(parser, word))
        return true;
    /* A missing mark belongs to the line that lacks it, not to the next one. */
    if (parser->token.kind != TOKEN_BROKEN &&
        memchr(parser->consumed, '\n', (size_t)(parser->token.text - parser->consumed)))
        return parser_refuse(parser, (struct qasm_token){.text = parser->consumed}, "expected '%s'",
                             word);
    char wanted[16];
    (void)snprintf(wanted, sizeof wanted, "'%s'", word);
    return parser_unexpected(parser, wanted);
}

bool parser_expect_name(struct qasm_parser *parser, struct qasm_token *name)
{
    *name = parser->token;
    if (name->kind != TOKEN_NAME)
        return parser_unexpected(parser, "a name");
    parser_advance(parser);
    return true;
}

struct position parser_position(const struct qasm_parser *parser, struct qasm_token token)
{
    const char *text = parser->program->sources.items[parser->source].text;
    return (struct position){parser->source, (uint32_t)(token.text - text)};
}

void parser_format(struct qasm_parser *parser, struct qasm_token at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    parser->error->status = STATUS_BAD_INPUT;
    (void)vsnprintf(parser->error->message, sizeof parser->error->message, format, arguments);
    va_end(arguments);
    (void)program_locate(parser->program, parser_position(parser, at), parser->error);
}

void parser_format_unexpected(struct qasm_parser *parser, const char *wanted)
{
    struct qasm_token token = parser->token;
    if (token.kind == TOKEN_BROKEN)
        parser_format(parser, token, "%s", token.fault);
    else if (token.kind == TOKEN_END)
        parser_format(parser, token, "expected %s, but the text ends", wanted);
    else
        parser_format(parser, token, "expected %s, not \"%.*s\"", wanted, TOKEN_SHOWN(token));
}

bool parser_find_name(const struct string_map *names, struct qasm_token name, uint32_t *index)
{
    if (names->count == 0 || name.kind != TOKEN_NAME)
        return false;
    size_t found = string_map_find_length(names, name.text, name.length);
    if (found == STRING_MAP_NONE)
        return false;
    *index = (uint32_t)found;
    return true;
}

bool parser_sees_gate(const struct qasm_parser *parser, const struct definition *gate)
{
    return gate->set == parser->reading || gate->set == GATES_STANDARD ||
           (gate->set == GATES_BRAKET && parser->version != 2) ||
           (gate->set == GATES_QUANTINUUM && parser->quantinuum);
}

bool parser_find_gate(struct qasm_parser *parser, struct qasm_token name, uint32_t *definition)
{
    if (!parser_find_name(&parser->gate_names, name, definition))
        return false;
    *definition = parser->named_gates.items[*definition];
    return parser_sees_gate(parser, &parser->program->definitions.items[*definition]);
}

bool parser_add_name(struct qasm_parser *parser, struct string_map *names, struct qasm_token name)
{
    size_t known = names->count;
    SCOPED_FREE char *key = xstrndup(name.text, name.length);
    if (!key || string_map_add(names, key) == STRING_MAP_NONE)
        return error_no_memory(parser->error);
    return names->count > known ||
           parser_refuse(parser, name, "\"%.*s\" is already declared", TOKEN_SHOWN(name));
}

const struct variable *parser_find_variable(struct qasm_parser *parser, struct qasm_token name)
{
    uint32_t index = 0;
    return parser_find_name(&parser->variable_names, name, &index) ? &parser->variables.items[index]
                                                                   : NULL;
}
