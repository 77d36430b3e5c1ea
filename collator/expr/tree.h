/* The parsed form of an expression, shared by the files of this folder. */
#ifndef EVENARM_COLLATOR_EXPR_TREE_H
#define EVENARM_COLLATOR_EXPR_TREE_H

#include "collator/expr/expr.h"

#define NAME_MAX_PARTS 4 /* reference.ARM.config.KEY */

enum node_kind {
    NODE_LITERAL,
    NODE_NAME,
    NODE_ARITHMETIC, /* `operation` is + - * or / */
    NODE_COMPARISON, /* `operation` holds the orders that make it true */
    NODE_AND,
    NODE_OR,
    NODE_NOT,
    NODE_NEGATE,
    NODE_ABS,
    NODE_MIN,
    NODE_MAX,
    NODE_MEDIAN,    /* of `left` over the cell's reps; `operation` is its place in the memo */
    NODE_REFERENCE, /* the same, in the reference run */
};

enum {
    ORDER_BELOW = 1,
    ORDER_EQUAL = 2,
    ORDER_ABOVE = 4
};

/* The powers of each base unit. */
struct dimension {
    int bytes;
    int seconds;
};

/* No node has two parents, and no median lies inside another: that bounds the cost of evaluation.
 */
struct node {
    enum node_kind kind;
    int operation;
    const struct node *left;
    const struct node *right;
    struct value value;
    const char *parts[NAME_MAX_PARTS];
    size_t part_count;
    struct dimension dimension;
    const char *start; /* its text, within the expression's */
    int length;
};

struct expr {
    const struct node *root;
    const char *text;
    struct place place;
    bool needs_reference;
};

enum unit node_unit(const struct node *node);

bool node_evaluate(const struct node *node, const struct expr_scope *scope, struct value *value,
                   struct error *error);

/* What a NODE_NAME stands for. */
bool name_evaluate(const struct node *name, const struct expr_scope *scope, struct value *value,
                   struct error *error);

#endif
