/* Recursive descent, from the loosest binding to the tightest:
 * or, and, not, comparison, + and -, * and /, sign, operand. */
#include "collator/expr/tree.h"

#include <string.h>

struct expr_parser {
    struct arena *arena;
    struct expr *expr;
    struct expr_token token;
    const char *consumed; /* the end of the token before */
    int depth;
    int median_count;
    bool in_median;
    struct error *error;
};

typedef struct node *parse_function(struct expr_parser *parser);
static parse_function parse_or;

static void advance(struct expr_parser *parser)
{
    parser->consumed = parser->token.start + parser->token.length;
    parser->token = expr_token_scan(parser->consumed);
}

static bool accept(struct expr_parser *parser, const char *text)
{
    if (!expr_token_is(parser->token, text))
        return false;
    advance(parser);
    return true;
}

static struct node *fail(struct expr_parser *parser, const char *problem)
{
    struct expr_token token = parser->token;
    if (token.kind == TOKEN_END)
        error_format_at(parser->error, parser->expr->place, "%s, at the end of: %s", problem,
                        parser->expr->text);
    else
        error_format_at(parser->error, parser->expr->place, "%s, at \"%.24s\" in: %s",
                        token.kind == TOKEN_BAD ? token.problem : problem, token.start,
                        parser->expr->text);
    return NULL;
}

static struct dimension dimension_of_unit(enum unit unit)
{
    return (struct dimension){.bytes = unit == UNIT_BYTES, .seconds = unit == UNIT_SECONDS};
}

static struct dimension dimension_of_node(const struct node *node)
{
    if (!node->left || node->kind == NODE_COMPARISON)
        return (struct dimension){0};
    struct dimension left = node->left->dimension;
    struct dimension right = node->right ? node->right->dimension : left;
    if (node->kind == NODE_ARITHMETIC && strchr("*/", node->operation)) {
        int sign = node->operation == '*' ? 1 : -1;
        return (struct dimension){left.bytes + sign * right.bytes,
                                  left.seconds + sign * right.seconds};
    }
    return left.bytes || left.seconds ? left : right;
}

/* A node whose text runs from `start` to the last token consumed. */
static struct node *node_create(struct expr_parser *parser, const char *start, struct node model)
{
    struct node *node = arena_alloc(parser->arena, 1, sizeof *node);
    *node = model;
    node->start = start;
    node->length = (int)(parser->consumed - start);
    node->dimension = dimension_of_node(node);
    return node;
}

static struct node *parse_nested(struct expr_parser *parser, parse_function *parse)
{
    if (parser->depth == EXPR_MAX_DEPTH)
        return fail(parser, "nested deeper than the limit of 64");
    parser->depth++;
    struct node *node = parse(parser);
    parser->depth--;
    return node;
}

/* Consumes a word or a quoted token, and gives its text. */
static const char *take_text(struct expr_parser *parser)
{
    struct expr_token token = parser->token;
    char *text = arena_strndup(parser->arena, token.start, token.length);
    if (token.kind == TOKEN_QUOTED) {
        size_t length = 0;
        for (size_t i = 1; i + 1 < token.length; i += token.start[i] == *token.start ? 2 : 1)
            text[length++] = token.start[i];
        text[length] = '\0';
    }
    advance(parser);
    return text;
}

static struct node *median_create(struct expr_parser *parser, const char *start,
                                  enum node_kind kind, const struct node *operand)
{
    if (parser->in_median)
        return fail(parser, "a median cannot hold another, or a reference, which is one");
    if (parser->median_count == EXPR_MAX_MEDIANS)
        return fail(parser, "more medians and references than the limit of 16");
    parser->expr->needs_reference |= kind == NODE_REFERENCE;
    return node_create(
        parser, start,
        (struct node){.kind = kind, .left = operand, .operation = parser->median_count++});
}

static struct node *parse_name(struct expr_parser *parser)
{
    const char *start = parser->token.start;
    struct node name = {.kind = NODE_NAME};
    do {
        if (parser->token.kind != TOKEN_WORD && parser->token.kind != TOKEN_QUOTED)
            return fail(parser, "expected a name after the dot");
        if (name.part_count == NAME_MAX_PARTS)
            return fail(parser, "too many dots; a name that holds one needs quotes");
        name.parts[name.part_count++] = take_text(parser);
    } while (accept(parser, "."));

    /* An arm may itself be called "reference". */
    bool referred = name.part_count > 2 && strcmp(name.parts[0], "reference") == 0 &&
                    strcmp(name.parts[1], "config") != 0;
    if (referred)
        memmove(name.parts, name.parts + 1, --name.part_count * sizeof *name.parts);
    struct node *node = node_create(parser, start, name);
    bool of_sites = name.part_count > 1 && expr_is_site_section(name.parts[name.part_count - 2]);
    node->dimension =
        dimension_of_unit(of_sites ? UNIT_BYTES : unit_of_name(name.parts[name.part_count - 1]));
    return referred ? median_create(parser, start, NODE_REFERENCE, node) : node;
}

static struct node *parse_call(struct expr_parser *parser)
{
    const char *start = parser->token.start;
    struct node call = {0};
    if (accept(parser, "abs"))
        call.kind = NODE_ABS;
    else if (accept(parser, "min"))
        call.kind = NODE_MIN;
    else if (accept(parser, "max"))
        call.kind = NODE_MAX;
    else if (accept(parser, "median"))
        call.kind = NODE_MEDIAN;
    else
        return fail(parser, "unknown function; there are abs, min, max and median");
    advance(parser);
    bool was_in_median = parser->in_median;
    parser->in_median |= call.kind == NODE_MEDIAN;
    call.left = parse_nested(parser, parse_or);
    parser->in_median = was_in_median;
    if (!call.left)
        return NULL;
    if (call.kind == NODE_MIN || call.kind == NODE_MAX) {
        call.right = accept(parser, ",") ? parse_nested(parser, parse_or)
                                         : fail(parser, "expected a comma and a second value");
        if (!call.right)
            return NULL;
    }
    if (!accept(parser, ")"))
        return fail(parser, "expected )");
    return call.kind == NODE_MEDIAN ? median_create(parser, start, NODE_MEDIAN, call.left)
                                    : node_create(parser, start, call);
}

static struct node *parse_literal(struct expr_parser *parser)
{
    struct expr_token token = parser->token;
    struct node literal = {.kind = NODE_LITERAL, .value = token.number};
    if (token.kind == TOKEN_QUOTED) {
        literal.value = value_text(take_text(parser));
    } else {
        if (token.kind == TOKEN_WORD)
            literal.value = value_truth(expr_token_is(token, "true"));
        advance(parser);
    }
    struct node *node = node_create(parser, token.start, literal);
    node->dimension = dimension_of_unit(token.unit);
    return node;
}

static struct node *parse_group(struct expr_parser *parser)
{
    const char *start = parser->token.start;
    advance(parser);
    struct node *node = parse_nested(parser, parse_or);
    if (!node)
        return NULL;
    if (!accept(parser, ")"))
        return fail(parser, "expected )");
    node->start = start;
    node->length = (int)(parser->consumed - start);
    return node;
}

static struct node *parse_operand(struct expr_parser *parser)
{
    struct expr_token token = parser->token;
    if (expr_token_is(token, "("))
        return parse_group(parser);
    if (token.kind == TOKEN_NUMBER)
        return parse_literal(parser);
    struct expr_token next = expr_token_scan(token.start + token.length);
    bool dotted = expr_token_is(next, ".");
    if (token.kind == TOKEN_QUOTED)
        return dotted || *token.start == '`' ? parse_name(parser) : parse_literal(parser);
    if (token.kind != TOKEN_WORD || expr_token_is(token, "and") || expr_token_is(token, "or"))
        return fail(parser, "expected a number, a name or (");
    if (!dotted && (expr_token_is(token, "true") || expr_token_is(token, "false")))
        return parse_literal(parser);
    return expr_token_is(next, "(") ? parse_call(parser) : parse_name(parser);
}

static struct node *parse_prefixed(struct expr_parser *parser, enum node_kind kind,
                                   parse_function *parse)
{
    const char *start = parser->token.start;
    advance(parser);
    const struct node *operand = parse_nested(parser, parse);
    return operand ? node_create(parser, start, (struct node){.kind = kind, .left = operand})
                   : NULL;
}

static struct node *parse_signed(struct expr_parser *parser)
{
    return expr_token_is(parser->token, "-") ? parse_prefixed(parser, NODE_NEGATE, parse_signed)
                                             : parse_operand(parser);
}

struct infix {
    const char *text;
    enum node_kind kind;
    int operation;
};

static bool is_text(const struct node *node)
{
    return node->kind == NODE_LITERAL && node->value.kind == VALUE_TEXT;
}

/* Operands joined, left to right, by any of `infixes`, which end with an empty one. */
static struct node *parse_chain(struct expr_parser *parser, const struct infix *infixes,
                                parse_function *parse)
{
    struct node *left = parse(parser);
    for (int joined = 0; left; joined++) {
        const struct infix *infix = infixes;
        while (infix->text && !expr_token_is(parser->token, infix->text))
            infix++;
        if (!infix->text)
            break;
        if (joined && infix->kind == NODE_COMPARISON)
            return fail(parser, "comparisons do not chain; write a < b and b < c");
        advance(parser);
        const struct node *right = parse(parser);
        if (!right)
            return NULL;
        /* A whole name in quotes is text, so without this check the assertion would read no
         * data. */
        if (infix->kind == NODE_COMPARISON ? is_text(left) && is_text(right)
                                           : is_text(left) || is_text(right))
            return fail(parser, "quotes around a whole operand make it text; quote each part of a "
                                "name by itself, as in \"my arm\".wall_seconds");
        left = node_create(
            parser, left->start,
            (struct node){
                .kind = infix->kind, .operation = infix->operation, .left = left, .right = right});
    }
    return left;
}

static struct node *parse_product(struct expr_parser *parser)
{
    static const struct infix infixes[] = {
        {"*", NODE_ARITHMETIC, '*'}, {"/", NODE_ARITHMETIC, '/'}, {0}};
    return parse_chain(parser, infixes, parse_signed);
}

static struct node *parse_sum(struct expr_parser *parser)
{
    static const struct infix infixes[] = {
        {"+", NODE_ARITHMETIC, '+'}, {"-", NODE_ARITHMETIC, '-'}, {0}};
    return parse_chain(parser, infixes, parse_product);
}

static struct node *parse_not(struct expr_parser *parser)
{
    static const struct infix infixes[] = {{"==", NODE_COMPARISON, ORDER_EQUAL},
                                           {"!=", NODE_COMPARISON, ORDER_BELOW | ORDER_ABOVE},
                                           {"<", NODE_COMPARISON, ORDER_BELOW},
                                           {"<=", NODE_COMPARISON, ORDER_BELOW | ORDER_EQUAL},
                                           {">", NODE_COMPARISON, ORDER_ABOVE},
                                           {">=", NODE_COMPARISON, ORDER_ABOVE | ORDER_EQUAL},
                                           {0}};
    return expr_token_is(parser->token, "not") ? parse_prefixed(parser, NODE_NOT, parse_not)
                                               : parse_chain(parser, infixes, parse_sum);
}

static struct node *parse_and(struct expr_parser *parser)
{
    static const struct infix infixes[] = {{"and", NODE_AND, 0}, {0}};
    return parse_chain(parser, infixes, parse_not);
}

static struct node *parse_or(struct expr_parser *parser)
{
    static const struct infix infixes[] = {{"or", NODE_OR, 0}, {0}};
    return parse_chain(parser, infixes, parse_and);
}

/* A copy on one line, with no blanks at its ends. */
static char *flatten(struct arena *arena, const char *text)
{
    char *line = arena_strdup(arena, text + strspn(text, " \t\r\n"));
    size_t length = strlen(line);
    for (size_t i = 0; i < length; i++)
        if (strchr("\t\r\n", line[i]))
            line[i] = ' ';
    while (length && line[length - 1] == ' ')
        line[--length] = '\0';
    return line;
}

const struct expr *expr_parse(struct arena *arena, const char *text, struct place place,
                              struct error *error)
{
    if (strlen(text) > EXPR_MAX_LENGTH) {
        error_format_at(error, place, "the expression is longer than the limit of %d bytes",
                        EXPR_MAX_LENGTH);
        return NULL;
    }
    struct expr *expr = arena_alloc(arena, 1, sizeof *expr);
    const char *line = flatten(arena, text);
    *expr = (struct expr){.text = line, .place = place};
    struct expr_parser parser = {.arena = arena, .expr = expr, .error = error};
    parser.token = expr_token_scan(line);
    const struct node *root = parse_or(&parser);
    if (root && parser.token.kind != TOKEN_END)
        root = fail(&parser, "expected an operator");
    if (!root)
        return NULL;
    expr->root = root;
    expr->label = root->kind == NODE_NAME ? root->parts[root->part_count - 1] : line;
    expr->unit = expr_node_unit(root);
    return expr;
}
