#include "engine/input/load.h"

#include "engine/input/operator_text.h"
#include "engine/problem/problem.h"
#include "schemas/util/alloc.h"
#include "schemas/util/number.h"
#include "schemas/util/text.h"

#include <math.h>
#include <string.h>

#define MINUS_SIGN "\xE2\x88\x92" /* U+2212, as copied from a paper */

/* Conversions between bases leave imaginary parts of about this size. */
static const double imaginary_tolerance = 1e-12;

struct sum_reader {
    struct problem *problem;
    const char *at;
    struct error *error;
};

static void skip_blanks(struct sum_reader *reader)
{
    reader->at += strspn(reader->at, " \t\r");
    if (*reader->at == '#')
        reader->at += strcspn(reader->at, "\n");
}

static bool take(struct sum_reader *reader, const char *word)
{
    skip_blanks(reader);
    size_t length = strlen(word);
    if (strncmp(reader->at, word, length) != 0)
        return false;
    reader->at += length;
    return true;
}

static bool at_line_end(struct sum_reader *reader)
{
    skip_blanks(reader);
    return *reader->at == '\n' || *reader->at == '\0';
}

static bool at_sign(struct sum_reader *reader)
{
    skip_blanks(reader);
    return *reader->at == '+' || *reader->at == '-' || strncmp(reader->at, MINUS_SIGN, 3) == 0;
}

static bool refuse(struct sum_reader *reader, const char *cause)
{
    if (*reader->at == ',' || *reader->at == ';')
        cause = "terms are joined by '+', '-' or a new line, and the decimal mark is a point";
    return error_set(reader->error, STATUS_BAD_INPUT, "%s", cause);
}

/* Takes signs and empty lines, and returns how many signs there were. */
static int take_signs(struct sum_reader *reader, double *coeff)
{
    for (int signs = 0;;) {
        if (take(reader, "-") || take(reader, MINUS_SIGN)) {
            *coeff = -*coeff;
            signs++;
        } else if (take(reader, "+")) {
            signs++;
        } else if (!take(reader, "\n")) {
            return signs;
        }
    }
}

/* "0.5", or Python's "(0.5+0j)" and "0j". */
static bool take_number(struct sum_reader *reader, double *real)
{
    bool bracketed = take(reader, "(");
    double imaginary = 0;
    const char *end = number_scan_real(reader->at, real);
    if (!end)
        return refuse(reader, "expected a finite number; brackets around sums are not supported");
    if (*end == 'j') {
        imaginary = *real;
        *real = 0;
        end++;
    } else if (bracketed && (*end == '+' || *end == '-')) {
        end = number_scan_real(end, &imaginary);
        if (!end || *end++ != 'j')
            return refuse(reader, "expected a number such as (0.5+0j)");
    }
    if (fabs(imaginary) > imaginary_tolerance)
        return refuse(reader, "a coefficient must be real, since an observable is Hermitian");
    reader->at = end;
    return !bracketed || take(reader, ")") || refuse(reader, "expected ')'");
}

static bool take_factors(struct sum_reader *reader, struct term *term)
{
    bool bracketed = take(reader, "[") || take(reader, "(");
    const char *closer = bracketed && reader->at[-1] == '[' ? "]" : ")";
    if (bracketed && take(reader, closer))
        return true;
    return term_scan(reader->problem, &reader->at, term, reader->error) &&
           (!bracketed || take(reader, closer) || refuse(reader, "expected a closing bracket"));
}

static bool starts_number(const char *text)
{
    text += *text == '(';
    text += *text == '-' || *text == '+';
    return (*text >= '0' && *text <= '9') || *text == '.';
}

/* `sign_touches` is for "Z0 -0.5", which is either a difference or a column of coefficients. */
static bool take_term(struct sum_reader *reader, double coeff, bool sign_touches)
{
    struct term term = {0};
    bool has_factors = true;
    if (starts_number(reader->at)) {
        const char *start = reader->at;
        double number = 0;
        if (!take_number(reader, &number))
            return false;
        coeff *= number;
        has_factors = take(reader, "*") || !(at_line_end(reader) || at_sign(reader));
        if (*reader->at == ',' || *reader->at == ';')
            return refuse(reader, "");
        if (sign_touches && !has_factors && at_line_end(reader)) {
            reader->at = start;
            return refuse(reader, "a coefficient goes before its term; for a constant, write a "
                                  "blank after its sign or \"I\" after the number");
        }
    }
    if (has_factors && !take_factors(reader, &term))
        return false;
    if (!at_line_end(reader) && !at_sign(reader))
        return refuse(reader, starts_number(reader->at + (*reader->at == '*'))
                                  ? "a coefficient goes before its term, as in \"0.5 Z0\""
                                  : "expected '+', '-' or the end of the line");
    return problem_add_observable(reader->problem, term, coeff, reader->error);
}

static bool take_sum(struct sum_reader *reader)
{
    for (bool first = true;; first = false) {
        const char *sign = reader->at;
        double coeff = 1;
        int signs = take_signs(reader, &coeff);
        if (*reader->at == '\0')
            return signs == 0 || refuse(reader, "the sum ends with a sign");
        bool touches = !first && signs == 1 && reader->at == sign + 1 && strchr(" \t", sign[-1]);
        if (!take_term(reader, coeff, touches))
            return false;
    }
}

static bool is_json(const char *text)
{
    text += strspn(text, " \t\n");
    if (*text == '[')
        text += 1 + strspn(text + 1, " \t\n");
    return *text == '{';
}

bool observable_parse(struct problem *problem, const char *text, const char *name,
                      struct error *error)
{
    size_t before = problem->observable_count;
    struct sum_reader reader = {problem, text, error};
    bool ok = is_json(text) ? problem_json_parse_observable(problem, text, name, error)
                            : take_sum(&reader) ||
                                  error_locate(error, name, text, (size_t)(reader.at - text));
    if (ok && problem->observable_count == before)
        ok = error_at(error, (struct place){.file = name}, "holds no term");
    if (!ok)
        problem->observable_count = before;
    return ok;
}

bool observable_load(struct problem *problem, const char *path, struct error *error)
{
    if (operator_text_is_large(path))
        return operator_text_load(problem, path, error);
    SCOPED_FREE char *text = text_read(path, PROBLEM_MAX_FILE_BYTES, NULL, error);
    return text && observable_parse(problem, text, path, error);
}
