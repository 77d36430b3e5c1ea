/* Why a condition is false, with every digit: an identity may be off by one byte. */
#include "collator/expr/tree.h"

#include <string.h>

#define MAX_NAMES_SHOWN 12

struct explanation {
    const struct expr_scope *scope;
    struct buffer *lines;
    const struct node *shown[MAX_NAMES_SHOWN];
    size_t shown_count;
};

/* Not inlined, so that recursive callers do not hold a struct error in every stack frame. */
__attribute__((noinline)) static bool node_peek(const struct node *node,
                                                const struct expr_scope *scope, struct value *value)
{
    struct error ignored;
    return expr_node_evaluate(node, scope, value, &ignored);
}

/* Prints a fraction as a decimal, which is easier to read. */
static void put_number(struct buffer *lines, struct value value)
{
    if (value.kind == VALUE_EXACT && !value_is_integer(value))
        value = value_real(value_to_double(value));
    value_put_exact(lines, value);
}

static bool was_shown(const struct explanation *explanation, const struct node *name)
{
    for (size_t i = 0; i < explanation->shown_count; i++) {
        const struct node *shown = explanation->shown[i];
        if (shown->length == name->length &&
            memcmp(shown->start, name->start, (size_t)name->length) == 0)
            return true;
    }
    return false;
}

static void put_names(struct explanation *explanation, const struct node *node)
{
    if (!node || explanation->shown_count == MAX_NAMES_SHOWN)
        return;
    if (node->kind != NODE_NAME && node->kind != NODE_MEDIAN && node->kind != NODE_REFERENCE) {
        put_names(explanation, node->left);
        put_names(explanation, node->right);
        return;
    }
    struct value value;
    if (was_shown(explanation, node) || !node_peek(node, explanation->scope, &value))
        return;
    explanation->shown[explanation->shown_count++] = node;
    buffer_printf(explanation->lines, "\n  %.*s = ", node->length, node->start);
    put_number(explanation->lines, value);
}

static void put_sides(const struct node *node, const struct expr_scope *scope, struct buffer *lines)
{
    static const char *const relations[] = {
        [ORDER_BELOW] = "is not below",           [ORDER_EQUAL] = "is not",
        [ORDER_ABOVE] = "is not above",           [ORDER_BELOW | ORDER_EQUAL] = "is above",
        [ORDER_ABOVE | ORDER_EQUAL] = "is below", [ORDER_BELOW | ORDER_ABOVE] = "equals",
    };
    struct value left;
    struct value right;
    struct value gap;
    struct error ignored;
    if (!node_peek(node->left, scope, &left) || !node_peek(node->right, scope, &right))
        return;
    put_number(lines, left);
    buffer_printf(lines, " %s ", relations[node->operation]);
    put_number(lines, right);
    int order = value_compare(left, right);
    if (order == 0 ||
        !value_calculate('-', order > 0 ? left : right, order > 0 ? right : left, &gap, &ignored))
        return;
    enum unit unit =
        expr_node_unit(node->left) ? expr_node_unit(node->left) : expr_node_unit(node->right);
    buffer_puts(lines, " (off by ");
    value_put_scaled(lines, gap, unit);
    buffer_putc(lines, ')');
}

/* Returns the first false condition of those joined by `and`. */
static const struct node *find_fault(const struct node *node, const struct expr_scope *scope)
{
    struct value left;
    while (node->kind == NODE_AND && node_peek(node->left, scope, &left))
        node = left.truth ? node->right : node->left;
    return node;
}

void expr_explain(const struct expr *expr, const struct expr_scope *scope, bool with_names,
                  struct buffer *lines)
{
    const struct node *fault = find_fault(expr->root, scope);
    if (fault->kind == NODE_COMPARISON)
        put_sides(fault, scope, lines);
    else
        buffer_printf(lines, "%.*s is false", fault->length, fault->start);
    struct explanation explanation = {.scope = scope, .lines = lines};
    if (with_names && fault->kind != NODE_NAME)
        put_names(&explanation, fault);
}
