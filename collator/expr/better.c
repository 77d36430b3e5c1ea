/* Which way an expression improves, from the way that its metrics do. */
#include "collator/expr/tree.h"

#include "schemas/campaign/metric_choice.h"

/* A set of these says how the value moves when its metrics improve. */
enum {
    MOVES_DOWN = 1,
    MOVES_UP = 2,
};

static unsigned reversed(unsigned moves)
{
    return (moves & MOVES_DOWN ? MOVES_UP : 0U) | (moves & MOVES_UP ? MOVES_DOWN : 0U);
}

/* Factors and divisors are taken to be positive. */
static unsigned moves_of(const struct node *node, const struct campaign *campaign)
{
    if (!node)
        return 0;
    if (node->kind == NODE_NAME) {
        enum better better = campaign_better(campaign, node->parts[node->part_count - 1]);
        return better == BETTER_UNKNOWN ? 0 : better == BETTER_HIGHER ? MOVES_UP : MOVES_DOWN;
    }
    unsigned left = moves_of(node->left, campaign);
    unsigned right = moves_of(node->right, campaign);
    if (node->kind == NODE_NEGATE)
        return reversed(left);
    bool opposes =
        node->kind == NODE_ARITHMETIC && (node->operation == '-' || node->operation == '/');
    return left | (opposes ? reversed(right) : right);
}

enum better expr_better(const struct expr *expr, const struct campaign *campaign)
{
    unsigned moves = moves_of(expr->root, campaign);
    /* A size per time is a rate, although a smaller size would be better. */
    if (moves == MOVES_UP ||
        (moves == (MOVES_UP | MOVES_DOWN) && expr->root->dimension.seconds < 0))
        return BETTER_HIGHER;
    return moves == MOVES_DOWN ? BETTER_LOWER : BETTER_UNKNOWN;
}
