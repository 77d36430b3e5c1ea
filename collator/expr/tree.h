/* The tokens and the syntax tree of an expression. Private to this folder. */
#ifndef EVENARM_COLLATOR_EXPR_TREE_H
#define EVENARM_COLLATOR_EXPR_TREE_H

#include "collator/data/value.h"
#include "collator/expr/expr.h"

/* Cuts an expression into tokens. */

enum expr_token_kind {
    TOKEN_END,
    TOKEN_NUMBER,
    TOKEN_WORD,
    TOKEN_QUOTED, /* with its quotes; a quote inside is doubled */
    TOKEN_SYMBOL,
    TOKEN_BAD,
};

struct expr_token {
    enum expr_token_kind kind;
    const char *start;
    size_t length;
    struct value number;
    enum unit unit;      /* of a number such as 64MiB */
    const char *problem; /* of TOKEN_BAD */
};

/* The first token of `text`, after any spaces. */
struct expr_token expr_token_scan(const char *text);

/* Whether it is this word or symbol. */
bool expr_token_is(struct expr_token token, const char *text);

/* The parsed form of an expression, shared by the files of this folder. */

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
    NODE_REFERENCE, /* like NODE_MEDIAN, in the reference run */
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

enum unit expr_node_unit(const struct node *node);

bool expr_node_evaluate(const struct node *node, const struct expr_scope *scope,
                        struct value *value, struct error *error);

/* Evaluates a NODE_NAME. */
bool expr_name_evaluate(const struct node *name, const struct expr_scope *scope,
                        struct value *value, struct error *error);

/* sites.c: whether this is a word such as `site_bytes`, which a pattern of sites follows. */
bool expr_is_site_section(const char *word);

/* The sum of that figure over the launch's sites that match the pattern. */
bool expr_site_bytes(const struct dataset *data, const struct dataset_launch *launch,
                     const char *section, const char *pattern, struct value *value,
                     struct error *error);

/* The sum, over the sites that hold more `total_bytes` in `launch` than in `other`, of the excess.
 */
bool expr_site_excess(const struct dataset *data, const struct dataset_launch *launch,
                      const struct dataset_launch *other, struct value *value, struct error *error);

#endif
