#include "engine/qasm/parser.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

bool parser_start(struct qasm_parser *parser, struct program *program, enum qasm_includes includes,
                  struct error *error)
{
    *parser = (struct qasm_parser){
        .program = program,
        .error = error,
        .includes = includes,
        .gate_names = json_object(),
        .variable_names = json_object(),
        .argument_names = json_object(),
        .qubit_names = json_object(),
        .uses = calloc(PROBLEM_MAX_SITES, sizeof *parser->uses),
    };
    return (parser->gate_names && parser->variable_names && parser->argument_names &&
            parser->qubit_names && parser->uses) ||
           error_no_memory(error);
}

void parser_release(struct qasm_parser *parser)
{
    json_decref(parser->gate_names);
    json_decref(parser->variable_names);
    json_decref(parser->argument_names);
    json_decref(parser->qubit_names);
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

bool names_find(const json_t *names, struct qasm_token name, uint32_t *index)
{
    const json_t *found = json_object_getn(names, name.text, name.length);
    *index = (uint32_t)json_integer_value(found);
    return found != NULL;
}

bool parser_add_name(struct qasm_parser *parser, json_t *names, struct qasm_token name,
                     size_t index)
{
    if (json_object_getn(names, name.text, name.length))
        return parser_refuse(parser, name, "\"%.*s\" is already declared", TOKEN_SHOWN(name));
    return json_object_setn_new_nocheck(names, name.text, name.length,
                                        json_integer((json_int_t)index)) == 0 ||
           error_no_memory(parser->error);
}

const struct variable *parser_find_variable(const struct qasm_parser *parser,
                                            struct qasm_token name)
{
    uint32_t index = 0;
    return names_find(parser->variable_names, name, &index) ? &parser->variables.items[index]
                                                            : NULL;
}
