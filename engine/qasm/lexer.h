/* OpenQASM's words, numbers, strings and marks. Comments and blanks lie between tokens. */
#ifndef EVENARM_ENGINE_QASM_LEXER_H
#define EVENARM_ENGINE_QASM_LEXER_H

#include <stdbool.h>
#include <stddef.h>

enum token_kind {
    TOKEN_END,
    TOKEN_NAME,
    TOKEN_NUMBER,
    TOKEN_STRING,   /* with its quotes */
    TOKEN_PHYSICAL, /* $3, with the qubit in `number` */
    TOKEN_MARK,     /* "->", "**", "++", or any other one character */
    TOKEN_BROKEN,
};

struct token {
    enum token_kind kind;
    const char *text;
    size_t length;
    double number;
    const char *fault; /* of a broken token */
};

/* The first token at or after `text`. */
struct token token_scan(const char *text);

bool token_is(struct token token, const char *word);

/* For "%.*s". */
#define TOKEN_SHOWN(token) ((token).length < 60 ? (int)(token).length : 60), (token).text

#endif
