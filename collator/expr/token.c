#include "collator/expr/tree.h"
#include "schemas/util/array.h"
#include "schemas/util/number.h"

#include <stdlib.h>
#include <string.h>

static const struct suffix {
    const char *text;
    int64_t times;
    int64_t over;
    enum unit unit;
} suffixes[] = {
    {"%", 1, 100, UNIT_NONE},
    {"B", 1, 1, UNIT_BYTES},
    {"KiB", INT64_C(1) << 10, 1, UNIT_BYTES},
    {"MiB", INT64_C(1) << 20, 1, UNIT_BYTES},
    {"GiB", INT64_C(1) << 30, 1, UNIT_BYTES},
    {"TiB", INT64_C(1) << 40, 1, UNIT_BYTES},
    {"s", 1, 1, UNIT_SECONDS},
    {"ms", 1, 1000, UNIT_SECONDS},
    {"us", 1, 1000000, UNIT_SECONDS},
    {"ns", 1, 1000000000, UNIT_SECONDS},
};

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

/* Any character beyond ASCII is a letter, so that names with accents need no quotes. */
static bool is_letter(char character)
{
    return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z') ||
           character == '_' || (unsigned char)character >= 0x80;
}

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (is_letter(text[length]) || is_digit(text[length]))
        length++;
    return length;
}

static struct expr_token bad(struct expr_token token, const char *problem)
{
    token.kind = TOKEN_BAD;
    token.problem = problem;
    return token;
}

/* Reads a decimal as a fraction, so that 0.1 + 0.2 == 0.3. False if it needs over 64 bits. */
static bool read_exact(const char *text, const char *end, struct value *value)
{
    int64_t digits = 0;
    long power = 0;
    bool after_point = false;
    for (; text < end && (is_digit(*text) || *text == '.'); text++) {
        if (*text == '.')
            after_point = true;
        else if (__builtin_mul_overflow(digits, 10, &digits) ||
                 __builtin_add_overflow(digits, *text - '0', &digits))
            return false;
        else
            power -= after_point;
    }
    long exponent = text < end ? strtol(text + 1, NULL, 10) : 0;
    if (exponent < -40 || exponent > 40)
        return false;
    power += exponent;
    struct error ignored;
    *value = value_integer(digits);
    for (long step = 0; step < labs(power); step++)
        if (!value_calculate(power < 0 ? '/' : '*', *value, value_integer(10), value, &ignored))
            return false;
    return true;
}

static struct expr_token scan_suffix(struct expr_token token)
{
    const char *end = token.start + token.length;
    const char *text = end + (*end == ' ');
    size_t length = *text == '%' ? 1 : word_length(text);
    for (size_t i = 0; i < ARRAY_COUNT(suffixes); i++) {
        const struct suffix *suffix = &suffixes[i];
        if (strlen(suffix->text) != length || memcmp(suffix->text, text, length) != 0)
            continue;
        struct value scale = value_integer(suffix->times);
        struct error ignored;
        scale.denominator = suffix->over;
        token.unit = suffix->unit;
        token.length = (size_t)(text - token.start) + length;
        if (!value_calculate('*', token.number, scale, &token.number, &ignored))
            return bad(token, "this number does not fit in 64 bits");
        return token;
    }
    if (is_letter(*end))
        return bad(token, "unknown unit; the units are B, KiB, MiB, GiB, TiB, s, ms, us, ns and %, "
                          "and a name that starts with a digit needs quotes");
    return token;
}

static struct expr_token scan_number(struct expr_token token)
{
    double real = 0;
    const char *end = number_scan_real(token.start, &real);
    if (!end)
        return bad(token, "this is not a finite decimal number");
    token.kind = TOKEN_NUMBER;
    token.length = (size_t)(end - token.start);
    if (!read_exact(token.start, end, &token.number)) {
        if (strspn(token.start, "0123456789") == token.length)
            return bad(token, "this integer does not fit in 64 bits");
        token.number = value_real(real);
    }
    return scan_suffix(token);
}

static struct expr_token scan_quoted(struct expr_token token)
{
    char quote = *token.start;
    const char *end = token.start;
    do {
        end = strchr(end + 1, quote);
        if (!end)
            return bad(token, "this quote is never closed");
    } while (*++end == quote);
    token.kind = TOKEN_QUOTED;
    token.length = (size_t)(end - token.start);
    return token;
}

static struct expr_token scan_symbol(struct expr_token token)
{
    char first = *token.start;
    token.kind = TOKEN_SYMBOL;
    token.length = strchr("<>=!", first) && token.start[1] == '=' ? 2 : 1;
    if (token.length == 2 || strchr("+-*/()<>.,", first))
        return token;
    switch (first) {
    case '=':
        return bad(token, "write == to compare");
    case '&':
    case '|':
    case '!':
        return bad(token, "write the words and, or, not");
    default:
        return bad(token, "unexpected character; a name that holds it needs quotes");
    }
}

struct expr_token expr_token_scan(const char *text)
{
    struct expr_token token = {.start = text + strspn(text, " ")};
    char first = *token.start;
    if (!first)
        return token;
    if (is_digit(first) || (first == '.' && is_digit(token.start[1])))
        return scan_number(token);
    if (strchr("\"'`", first))
        return scan_quoted(token);
    if (!is_letter(first))
        return scan_symbol(token);
    token.kind = TOKEN_WORD;
    token.length = word_length(token.start);
    return token;
}

bool expr_token_is(struct expr_token token, const char *text)
{
    return (token.kind == TOKEN_WORD || token.kind == TOKEN_SYMBOL) &&
           token.length == strlen(text) && memcmp(token.start, text, token.length) == 0;
}
