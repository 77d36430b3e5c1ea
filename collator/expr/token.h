/* Cuts an expression into tokens. */
#ifndef EVENARM_COLLATOR_EXPR_TOKEN_H
#define EVENARM_COLLATOR_EXPR_TOKEN_H

#include "collator/data/value.h"

enum token_kind {
    TOKEN_END,
    TOKEN_NUMBER,
    TOKEN_WORD,
    TOKEN_QUOTED, /* with its quotes; a quote inside is doubled */
    TOKEN_SYMBOL,
    TOKEN_BAD,
};

struct token {
    enum token_kind kind;
    const char *start;
    size_t length;
    struct value number;
    enum unit unit;      /* of a number such as 64MiB */
    const char *problem; /* of TOKEN_BAD */
};

/* The first token of `text`, after any spaces. */
struct token token_scan(const char *text);

/* Whether it is this word or symbol. */
bool token_is(struct token token, const char *text);

#endif
