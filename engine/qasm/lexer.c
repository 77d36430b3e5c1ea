#include "engine/qasm/parser.h"

#include "schemas/util/number.h"

#include <stdlib.h>
#include <string.h>

#define NO_BREAK_SPACE "\xC2\xA0" /* comes with text copied from a web page */

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static bool starts_with(const char *text, const char *two)
{
    return text[0] == two[0] && text[1] == two[1];
}

static bool starts_name(const char *text)
{
    return (*text >= 'a' && *text <= 'z') || (*text >= 'A' && *text <= 'Z') || *text == '_' ||
           ((unsigned char)*text >= 0x80 && !starts_with(text, NO_BREAK_SPACE));
}

/* Stops at a comment that never ends. */
static const char *skip_between(const char *text)
{
    for (;;) {
        const char *end = NULL;
        if (*text == ' ' || (*text >= '\t' && *text <= '\r'))
            text++;
        else if (starts_with(text, NO_BREAK_SPACE))
            text += 2;
        else if (starts_with(text, "//"))
            text += strcspn(text, "\n");
        else if (starts_with(text, "/*") && (end = strstr(text + 2, "*/")))
            text = end + 2;
        else
            return text;
    }
}

static struct qasm_token broken(const char *text, const char *fault)
{
    return (struct qasm_token){TOKEN_BROKEN, text, 1, 0, fault};
}

struct qasm_token qasm_token_scan(const char *text)
{
    text = skip_between(text);
    struct qasm_token token = {.kind = TOKEN_MARK, .text = text, .length = 1};
    if (*text == '\0') {
        token = (struct qasm_token){.kind = TOKEN_END, .text = text};
    } else if (starts_name(text)) {
        token.kind = TOKEN_NAME;
        while (starts_name(text + token.length) || is_digit(text[token.length]))
            token.length++;
    } else if (is_digit(*text) || (*text == '.' && is_digit(text[1]))) {
        const char *end = number_scan_real(text, &token.number);
        if (!end)
            return broken(text, "this number is too large");
        token.kind = TOKEN_NUMBER;
        token.length = (size_t)(end - text);
    } else if (*text == '$' && is_digit(text[1])) {
        token.kind = TOKEN_PHYSICAL;
        token.length += strspn(text + 1, "0123456789");
        token.number = (double)strtoul(text + 1, NULL, 10);
    } else if (*text == '"' || *text == '\'') {
        token.kind = TOKEN_STRING;
        token.length = 2 + strcspn(text + 1, *text == '"' ? "\"\n" : "'\n");
        if (text[token.length - 1] != *text)
            return broken(text, "this string does not end on its line");
    } else if (starts_with(text, "/*")) {
        return broken(text, "this comment never ends");
    } else if (starts_with(text, "->") || starts_with(text, "**") || starts_with(text, "++")) {
        token.length = 2;
    }
    return token;
}

bool token_equals(struct qasm_token token, const char *word)
{
    return token.text[0] == word[0] && strncmp(token.text, word, token.length) == 0 &&
           word[token.length] == '\0';
}
