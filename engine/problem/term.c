#include "engine/problem/problem.h"

#include "schemas/util/array.h"

#include <stdlib.h>
#include <string.h>

#define BLANKS " \t"
#define DIGITS "0123456789"

/* A letter's index is the pair of bits that it sets on its site. */
static const char pauli_letters[] = "IXZY";

struct factor {
    char letter;  /* in upper case */
    long index;   /* -1 for a bare letter */
    size_t width; /* characters read */
};

static bool is_letter(char character)
{
    return (character >= 'A' && character <= 'Z') || (character >= 'a' && character <= 'z');
}

/* The length of `word` if `text` starts with it, else 0. */
static size_t prefix_length(const char *text, const char *word)
{
    return strncmp(text, word, strlen(word)) == 0 ? strlen(word) : 0;
}

static struct factor factor_scan(const char *text)
{
    /* The later forms are Cirq's, pytket's and PennyLane's. */
    static const char *const brackets[][2] = {{"", ""},          {"_", ""},     {"(", ")"},
                                              {"[", "]"},        {"(q(", "))"}, {"q[", "]"},
                                              {"(wires=[", "])"}};
    const char *letter = text + (*text == 'P' ? prefix_length(text, "Pauli") : 0);
    letter = is_letter(*letter) ? letter : text;
    const char *rest =
        letter + (*text == 'I' && prefix_length(text, "Identity") ? strlen("Identity") : 1);
    struct factor factor = {(char)(*letter >= 'a' ? *letter - 'a' + 'A' : *letter), -1, 1};
    for (size_t i = 0; i < ARRAY_COUNT(brackets); i++) {
        const char *closer = brackets[i][1];
        const char *digits = rest + prefix_length(rest, brackets[i][0]);
        size_t length = strspn(digits, DIGITS);
        if (length > 0 && (!*closer || prefix_length(digits + length, closer))) {
            factor.index = strtol(digits, NULL, 10);
            factor.width = (size_t)(digits - text) + length + strlen(closer);
            return factor;
        }
    }
    /* PennyLane's identity names any number of wires: I(), I([0, 1]). */
    if (factor.letter == 'I' && *rest == '(') {
        const char *wires = rest + 1 + prefix_length(rest + 1, "wires=");
        const char *end = wires + strspn(wires, DIGITS "[], ");
        if (*end == ')')
            factor.width = (size_t)(end + 1 - text);
    }
    return factor;
}

static bool refuse_word(const struct problem *problem, const char *text, struct error *error)
{
    size_t length = strcspn(text, BLANKS "\n");
    int shown = length < 40 ? (int)length : 40;
    if (length == 0)
        return error_set(error, STATUS_BAD_INPUT, "a term is missing; the identity is \"I\"");
    if (problem->basis == BASIS_MAJORANA)
        return error_set(error, STATUS_BAD_INPUT,
                         "\"%.*s\" is not a Majorana factor; write a term as \"m0 m1\"", shown,
                         text);
    if (prefix_length(text, "cirq."))
        return error_set(error, STATUS_BAD_INPUT,
                         "Cirq's repr() is not read; write format(operator, \".17g\") instead");
    if (prefix_length(text, "<SparseObservable"))
        return error_set(error, STATUS_BAD_INPUT,
                         "Qiskit's SparseObservable is not read; print "
                         "SparsePauliOp.from_sparse_observable(operator) instead");
    if (strchr("IXYZ", *text) && text[1] == '(')
        return error_set(error, STATUS_BAD_INPUT,
                         "\"%.*s\" does not name its qubit by one number; replace labels and grid "
                         "places with the circuit's qubit numbers, as in Z(0)",
                         shown, text);
    const char *label = text + strspn(text, "[('\"");
    if (strspn(label, "IXYZ") > (label == text ? 1U : 0U))
        return error_set(error, STATUS_BAD_INPUT,
                         "\"%.*s\" names no sites, and programs disagree on which end is site 0; "
                         "write a term as \"Z0 Z1\", or give Qiskit's whole \"SparsePauliOp(...)\"",
                         shown, text);
    return error_set(error, STATUS_BAD_INPUT,
                     "\"%.*s\" is not a Pauli factor; write a term as \"X0 Y1 Z2\"", shown, text);
}

static bool factor_check(const struct problem *problem, struct factor factor, const char *text,
                         struct error *error)
{
    bool pauli = problem->basis == BASIS_PAULI;
    if (factor.letter == 'I' && factor.index < 0 && !is_letter(text[factor.width]) &&
        text[factor.width] != '(')
        return true;
    if (factor.index < 0 || !strchr(pauli ? pauli_letters : "M", factor.letter))
        return refuse_word(problem, text, error);
    long limit = (long)problem->sites * (pauli ? 1 : 2);
    if (factor.index >= limit)
        return error_set(error, STATUS_BAD_INPUT, "\"%.*s\" is out of range: the %s are 0 to %ld",
                         factor.width < 40 ? (int)factor.width : 40, text,
                         pauli ? "sites" : "Majorana factors", limit - 1);
    return true;
}

static int compare_codes(const void *left, const void *right)
{
    return *(const uint16_t *)left - *(const uint16_t *)right;
}

/* Turns codes of 4 * site + letter into ascending bits, in place. There is room for two a code. */
static bool pauli_codes_to_bits(uint16_t *codes, uint32_t *count, struct error *error)
{
    qsort(codes, *count, sizeof *codes, compare_codes);
    uint32_t bit_count = *count;
    for (uint32_t i = 0; i < *count; i++) {
        if (i > 0 && codes[i] / 4 == codes[i - 1] / 4)
            return error_set(error, STATUS_BAD_INPUT,
                             "site %d comes twice in one term; a sum needs a '+'", codes[i] / 4);
        bit_count += codes[i] % 4 == 3;
    }
    for (uint32_t from = *count, to = bit_count; from-- > 0;) {
        unsigned code = codes[from];
        if (code & 2U)
            codes[--to] = (uint16_t)(code / 4 * 2 + 1);
        if (code & 1U)
            codes[--to] = (uint16_t)(code / 4 * 2);
    }
    *count = bit_count;
    return true;
}

/* Keeps the factor's code in the unused room after the problem's bits. */
static bool factor_keep(struct problem *problem, struct factor factor, uint32_t *count,
                        struct error *error)
{
    if (factor.letter == 'I')
        return true;
    if (!problem_reserve_bits(problem, 2 * (size_t)*count + 2, error))
        return false;
    uint16_t *codes = problem->bits + problem->bit_count;
    long code = factor.index;
    if (problem->basis == BASIS_PAULI)
        code = 4 * code + (strchr(pauli_letters, factor.letter) - pauli_letters);
    else if (*count > 0 && code <= codes[*count - 1])
        return error_set(error, STATUS_BAD_INPUT,
                         "m%ld follows m%d; Majorana factors must ascend, as order sets the sign",
                         code, codes[*count - 1]);
    codes[(*count)++] = (uint16_t)code;
    return true;
}

bool term_scan(struct problem *problem, const char **text, struct term *term, struct error *error)
{
    const char *start = *text + strspn(*text, BLANKS);
    const char *next = start;
    uint32_t count = 0;
    do {
        *text = next;
        if (!is_letter(*next))
            return refuse_word(problem, next, error);
        struct factor factor = factor_scan(next);
        if (!factor_check(problem, factor, next, error) ||
            !factor_keep(problem, factor, &count, error))
            return false;
        *text = next + factor.width;
        next = *text + strspn(*text, BLANKS);
        if (*next == '*' || *next == '@')
            next += 1 + strspn(next + 1, BLANKS);
    } while (is_letter(*next) && count <= 2 * problem->sites);

    if (problem->basis == BASIS_PAULI &&
        !pauli_codes_to_bits(problem->bits + problem->bit_count, &count, error)) {
        *text = start;
        return false;
    }
    *term = (struct term){problem->bit_count, count};
    problem->bit_count += count;
    return true;
}

bool term_parse(struct problem *problem, const char *text, struct term *term, struct error *error)
{
    if (!term_scan(problem, &text, term, error))
        return false;
    text += strspn(text, BLANKS "\n");
    return *text == '\0' || refuse_word(problem, text, error);
}

void term_format(enum basis basis, const uint16_t *bits, uint32_t count, struct buffer *text)
{
    if (count == 0)
        buffer_putc(text, 'I');
    for (uint32_t i = 0; i < count; i++) {
        if (i > 0)
            buffer_putc(text, ' ');
        if (basis == BASIS_MAJORANA) {
            buffer_printf(text, "m%d", bits[i]);
            continue;
        }
        int site = bits[i] / 2;
        int letter = 1 + bits[i] % 2;
        if (i + 1 < count && bits[i + 1] / 2 == site) {
            letter = 3;
            i++;
        }
        buffer_printf(text, "%c%d", pauli_letters[letter], site);
    }
}
