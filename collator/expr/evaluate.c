#include "collator/expr/tree.h"

#include "schemas/util/alloc.h"

enum unit expr_node_unit(const struct node *node)
{
    struct dimension dimension = node->dimension;
    if (dimension.bytes == 1 && dimension.seconds == 0)
        return UNIT_BYTES;
    return dimension.bytes == 0 && dimension.seconds == 1 ? UNIT_SECONDS : UNIT_NONE;
}

static bool node_test(const struct node *node, const struct expr_scope *scope, bool *truth,
                      struct error *error)
{
    struct value value;
    if (!expr_node_evaluate(node, scope, &value, error))
        return false;
    if (value.kind != VALUE_TRUTH)
        return error_set(error, STATUS_FAILED, "%.*s is not a condition; compare it with something",
                         node->length, node->start);
    *truth = value.truth;
    return true;
}

static bool node_number(const struct node *node, const struct expr_scope *scope,
                        struct value *value, struct error *error)
{
    return expr_node_evaluate(node, scope, value, error) &&
           (value_is_number(*value) ||
            error_set(error, STATUS_FAILED, "%.*s is not a number", node->length, node->start));
}

/* Checks the names in an operand that `and` or `or` skips. It may divide by zero, but a missing
 * metric is still an error. */
static bool names_exist(const struct node *node, const struct expr_scope *scope,
                        struct error *error)
{
    struct value ignored;
    if (!node)
        return true;
    if (node->kind == NODE_NAME || node->kind == NODE_REFERENCE)
        return expr_node_evaluate(node, scope, &ignored, error);
    return names_exist(node->left, scope, error) && names_exist(node->right, scope, error);
}

static bool evaluate_logic(const struct node *node, const struct expr_scope *scope,
                           struct value *value, struct error *error)
{
    bool truth = false;
    if (!node_test(node->left, scope, &truth, error))
        return false;
    bool ok = true;
    if (node->kind == NODE_NOT)
        truth = !truth;
    else if (truth == (node->kind == NODE_OR))
        ok = names_exist(node->right, scope, error);
    else
        ok = node_test(node->right, scope, &truth, error);
    *value = value_truth(truth);
    return ok;
}

static bool evaluate_comparison(const struct node *node, const struct expr_scope *scope,
                                struct value *value, struct error *error)
{
    struct value sides[2];
    if (!expr_node_evaluate(node->left, scope, &sides[0], error) ||
        !expr_node_evaluate(node->right, scope, &sides[1], error))
        return false;
    bool textual = sides[0].kind == VALUE_TEXT;
    if (textual != (sides[1].kind == VALUE_TEXT))
        return error_set(error, STATUS_FAILED, "%.*s compares text with what is not text",
                         node->length, node->start);
    if (textual && node->operation != ORDER_EQUAL && node->operation != (ORDER_BELOW | ORDER_ABOVE))
        return error_set(error, STATUS_FAILED,
                         "%.*s orders text, which has only == and !=", node->length, node->start);
    for (size_t i = 0; i < 2; i++)
        if (sides[i].kind == VALUE_TRUTH)
            sides[i] = value_integer(sides[i].truth);
    int order = value_compare(sides[0], sides[1]);
    int found = order < 0 ? ORDER_BELOW : order > 0 ? ORDER_ABOVE : ORDER_EQUAL;
    *value = value_truth((node->operation & found) != 0);
    return true;
}

static bool evaluate_numeric(const struct node *node, const struct expr_scope *scope,
                             struct value *value, struct error *error)
{
    struct value left;
    struct value right = value_integer(0);
    if (!node_number(node->left, scope, &left, error) ||
        (node->right && !node_number(node->right, scope, &right, error)))
        return false;
    if (node->kind == NODE_ARITHMETIC)
        return value_calculate((char)node->operation, left, right, value, error);
    bool below = value_compare(left, right) < 0;
    if (node->kind == NODE_NEGATE || (node->kind == NODE_ABS && below))
        return value_calculate('-', right, left, value, error);
    *value = below == (node->kind == NODE_MIN) || node->kind == NODE_ABS ? left : right;
    return true;
}

static bool has_launch(const struct expr_scope *scope, const struct dataset_rep *rep)
{
    return rep->counted && (scope->arm == DATASET_NONE || rep->launches[scope->arm]);
}

static bool node_summarize(const struct node *node, struct expr_scope scope,
                           struct expr_summary *summary, struct error *error)
{
    const struct dataset_cell *cell = &scope.data->cells[scope.cell];
    SCOPED_FREE struct value *values = xcalloc(cell->rep_count, sizeof *values);
    size_t count = 0;
    for (size_t i = 0; i < cell->rep_count; i++) {
        scope.rep = &cell->reps[i];
        if (has_launch(&scope, scope.rep) &&
            !expr_node_evaluate(node, &scope, &values[count++], error))
            return false;
    }
    if (count == 0)
        return error_set(error, STATUS_FAILED, "no rep is complete");
    struct value median = value_median(values, count);
    *summary = (struct expr_summary){count, values[0], median, values[count - 1]};
    return true;
}

/* The cell and arm of the same names in the reference run. */
static bool scope_in_reference(const struct expr_scope *scope, struct expr_scope *other,
                               struct error *error)
{
    if (!scope->reference)
        return error_set(error, STATUS_FAILED, "none was given");
    const char *cell = scope->data->cells[scope->cell].name;
    *other = (struct expr_scope){.data = scope->reference,
                                 .cell = dataset_find_cell(scope->reference, cell),
                                 .arm = DATASET_NONE};
    if (scope->arm != DATASET_NONE)
        other->arm = dataset_find_arm(scope->reference, scope->data->arms[scope->arm].name);
    return other->cell != DATASET_NONE ||
           error_set(error, STATUS_FAILED, "there is no cell \"%s\"", cell);
}

static bool evaluate_median(const struct node *node, const struct expr_scope *scope,
                            struct value *value, struct error *error)
{
    struct expr_memo *memo = scope->memo;
    if (memo && memo->known[node->operation]) {
        *value = memo->values[node->operation];
        return true;
    }
    bool referred = node->kind == NODE_REFERENCE;
    struct expr_scope over = *scope;
    struct expr_summary summary;
    if ((referred && !scope_in_reference(scope, &over, error)) ||
        !node_summarize(node->left, over, &summary, error))
        return referred && error_prefix(error, "the reference run");
    *value = summary.median;
    if (memo) {
        memo->known[node->operation] = true;
        memo->values[node->operation] = *value;
    }
    return true;
}

bool expr_node_evaluate(const struct node *node, const struct expr_scope *scope,
                        struct value *value, struct error *error)
{
    switch (node->kind) {
    case NODE_LITERAL:
        *value = node->value;
        return true;
    case NODE_NAME:
        return expr_name_evaluate(node, scope, value, error);
    case NODE_COMPARISON:
        return evaluate_comparison(node, scope, value, error);
    case NODE_AND:
    case NODE_OR:
    case NODE_NOT:
        return evaluate_logic(node, scope, value, error);
    case NODE_MEDIAN:
    case NODE_REFERENCE:
        return evaluate_median(node, scope, value, error);
    default:
        return evaluate_numeric(node, scope, value, error);
    }
}

bool expr_evaluate(const struct expr *expr, const struct expr_scope *scope, struct value *value,
                   struct error *error)
{
    return expr_node_evaluate(expr->root, scope, value, error);
}

bool expr_test(const struct expr *expr, const struct expr_scope *scope, bool *truth,
               struct error *error)
{
    return node_test(expr->root, scope, truth, error);
}

bool expr_summarize(const struct expr *expr, const struct expr_scope *scope,
                    struct expr_summary *summary, struct error *error)
{
    struct expr_memo memo = {0};
    struct expr_scope own = *scope;
    own.memo = &memo;
    return node_summarize(expr->root, own, summary, error);
}
