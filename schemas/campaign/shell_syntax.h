/* The structure of a POSIX shell script: which commands it has, and how they are joined. Nothing is
 * expanded, and the bodies of here-documents are skipped. */
#ifndef EVENARM_SCHEMAS_CAMPAIGN_SHELL_SYNTAX_H
#define EVENARM_SCHEMAS_CAMPAIGN_SHELL_SYNTAX_H

#include "schemas/util/arena.h"

#include <stdbool.h>

enum shell_kind {
    /* Lists. Their children are SHELL_AND_OR. */
    SHELL_BODY,      /* the script, a group, a subshell, or a branch of `if` or `case` */
    SHELL_LOOP_BODY, /* between `do` and `done` */
    SHELL_CONDITION, /* after `if`, `elif`, `while` or `until` */
    SHELL_SUBSTITUTION,

    SHELL_AND_OR,   /* its children are SHELL_PIPELINE */
    SHELL_PIPELINE, /* its children are commands */

    /* Commands. */
    SHELL_SIMPLE,   /* its children are words */
    SHELL_COMPOUND, /* its children are lists and words */
    SHELL_FUNCTION, /* a definition; its child is a command */

    /* Words. Their children are SHELL_SUBSTITUTION. */
    SHELL_WORD,
    SHELL_ASSIGNMENT,
    SHELL_REDIRECTION, /* the word after the operator */
};

struct shell_node {
    enum shell_kind kind;
    const char *start; /* in the script */
    const char *end;
    struct shell_node *first; /* of the children, in the script's order */
    struct shell_node *last;
    struct shell_node *next;
    bool background; /* an and-or list that ends in & */
    bool negated;    /* a pipeline after ! */
    bool before_or;  /* a pipeline on the left of || */
};

/* Returns the tree in `arena`, or NULL for a syntax error or more than 64 levels of nesting. */
const struct shell_node *shell_parse(const char *script, struct arena *arena);

/* The first word of a simple command after its assignments. NULL if it has none, or is not simple.
 */
const struct shell_node *shell_command_name(const struct shell_node *command);

/* Whether it is written as bash's ((...)), which other shells read as two subshells. */
bool shell_is_arithmetic(const struct shell_node *command);

/* Whether `word`, which may be NULL, is written exactly as one of `texts`, which ends in NULL. */
bool shell_word_in(const struct shell_node *word, const char *const *texts);
#define SHELL_WORD_IS(word, ...) shell_word_in(word, (const char *const[]){__VA_ARGS__, NULL})

/* Whether any simple command in or below `node` has one of `names`, which ends in NULL. */
bool shell_runs_any(const struct shell_node *node, const char *const *names);
#define SHELL_RUNS(node, ...) shell_runs_any(node, (const char *const[]){__VA_ARGS__, NULL})

#endif
