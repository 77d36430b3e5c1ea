#include "engine/input/sum_text.h"

#include "engine/input/fermion_text.h"
#include "schemas/util/alloc.h"
#include "schemas/util/number.h"

#include <math.h>
#include <string.h>

#define MINUS_SIGN "\xE2\x88\x92" /* U+2212, as copied from a paper */

/* Conversions between bases leave imaginary parts of about this size. */
static const double imaginary_tolerance = 1e-12;

struct sum_reader {
    struct problem *problem;
    const char *at;
    struct error *error;
    const char *start;
    struct fermion_sum *fermions;
    size_t fermion_products; /* read so far */
    bool only_fermions;
    int depth;              /* of brackets */
    size_t product_factors; /* made so far */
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
    return *reader->at == '\n' || *reader->at == '\0' || (reader->depth > 0 && *reader->at == ')');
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

const char *complex_scan(const char *text, double complex *value)
{
    double first = 0;
    double second = 0;
    const char *end = number_scan_real(text, &first);
    if (!end)
        return NULL;
    *value = *end == 'j' ? first * (double complex)I : first;
    if (*end == 'j')
        return end + 1;
    const char *sign = end + strspn(end, " ");
    const char *rest = *sign == '+' || *sign == '-' ? number_scan_real(sign, &second) : NULL;
    if (!rest || *rest != 'j')
        return end;
    *value += second * (double complex)I;
    return rest + 1;
}

bool coeff_check(double complex coeff, struct error *error)
{
    if (!isfinite(creal(coeff)))
        return error_set(error, STATUS_BAD_INPUT, "a coefficient is not a finite number");
    return fabs(cimag(coeff)) <= imaginary_tolerance ||
           error_set(error, STATUS_BAD_INPUT,
                     "a coefficient must be real, since an observable is Hermitian");
}

static bool starts_number(const char *text)
{
    if (*text == '(' && text[1 + strspn(text + 1, "0123456789.eEj+- ")] != ')')
        return false;
    text += *text == '(';
    text += *text == '-' || *text == '+';
    return (*text >= '0' && *text <= '9') || *text == '.';
}

/* "0.5", or Python's "(0.5+0j)" and "0j". */
static bool take_number(struct sum_reader *reader, double complex *value)
{
    bool bracketed = take(reader, "(");
    double real = 0;
    const char *end = number_scan_real(reader->at, &real);
    *value = real;
    if (end && (bracketed || *end == 'j'))
        end = complex_scan(reader->at, value);
    if (!end)
        return refuse(reader, "expected a finite number");
    reader->at = end;
    return !bracketed || take(reader, ")") || refuse(reader, "expected a number such as (0.5+0j)");
}

static bool add_term(struct sum_reader *reader, struct term term, double complex coeff)
{
    if (!reader->only_fermions)
        return problem_add_observable(reader->problem, term, creal(coeff), reader->error);
    if (term.count > 0)
        return refuse(reader, "expected ladder operators, such as \"[2^ 0]\"");
    return fermion_sum_add_majoranas(reader->fermions, NULL, 0, coeff, reader->error);
}

/* OpenFermion's "[2^ 0]" and "(0, 1)". */
static bool starts_fermions(const char *text)
{
    if (*text != '[' && *text != '(')
        return false;
    const char *first = text + 1 + strspn(text + 1, " ");
    size_t digits = strspn(first, "0123456789");
    return digits > 0 && (*text == '[' || first[digits] == ',');
}

static bool take_fermions(struct sum_reader *reader, double complex coeff)
{
    struct ladder_product product;
    reader->fermion_products++;
    if (!reader->only_fermions)
        reader->fermions->origin = (size_t)(reader->at - reader->start);
    if (*reader->at++ == '(')
        return majoranas_scan(reader->problem, &reader->at, coeff, reader->fermions,
                              reader->error) &&
               (take(reader, ")") || refuse(reader, "expected a Majorana operator or ')'"));
    if (!ladders_scan(reader->problem, &reader->at, &product, reader->error))
        return false;
    if (!take(reader, "]"))
        return error_set(reader->error, STATUS_BAD_INPUT,
                         "expected a ladder operator, such as 2^ or 0, or ']'");
    return fermion_sum_add_ladders(reader->fermions, &product, coeff, reader->error);
}

static bool take_sum(struct sum_reader *reader, double complex coeff);

static bool take_bracketed_sum(struct sum_reader *reader, double complex coeff)
{
    if (reader->depth == SUM_MAX_DEPTH)
        return error_set(reader->error, STATUS_BAD_INPUT, "brackets are nested more than %d deep",
                         SUM_MAX_DEPTH);
    reader->depth++;
    bool ok = take_sum(reader, coeff);
    reader->depth--;
    return ok && (take(reader, ")") || refuse(reader, "expected a closing bracket"));
}

/* `start` is where the coefficient was written. */
static bool take_factors(struct sum_reader *reader, double complex coeff, const char *start)
{
    skip_blanks(reader);
    if (starts_fermions(reader->at))
        return take_fermions(reader, coeff);
    struct term term = {0};
    if (take(reader, "(")) {
        if (!take(reader, ")"))
            return take_bracketed_sum(reader, coeff);
    } else if (take(reader, "[")) {
        if (!take(reader, "]") &&
            !(term_scan(reader->problem, &reader->at, &term, reader->error) &&
              (take(reader, "]") || refuse(reader, "expected a closing bracket"))))
            return false;
    } else if (!term_scan(reader->problem, &reader->at, &term, reader->error)) {
        return false;
    }
    if (coeff_check(reader->only_fermions ? 0 : coeff, reader->error))
        return add_term(reader, term, coeff);
    reader->at = start;
    return false;
}

static bool multiply_terms(struct sum_reader *reader, struct observable_term left,
                           struct observable_term right)
{
    struct problem *problem = reader->problem;
    uint32_t count = left.term.count + right.term.count;
    reader->product_factors += count + 1;
    if (reader->product_factors > SUM_MAX_PRODUCT_FACTORS)
        return error_set(reader->error, STATUS_BAD_INPUT,
                         "multiplying the brackets out makes more than the limit of %d factors",
                         SUM_MAX_PRODUCT_FACTORS);
    if (!problem_reserve_bits(problem, count, reader->error))
        return false;
    struct term term = {problem->bit_count, count};
    const uint16_t *lefts = problem->bits + left.term.first;
    const uint16_t *rights = problem->bits + right.term.first;
    for (uint32_t i = 0, j = 0; i + j < count;) {
        bool both = i < left.term.count && j < right.term.count;
        if (both && lefts[i] / 2 == rights[j] / 2)
            return error_set(reader->error, STATUS_BAD_INPUT,
                             "site %d is on both sides of a product; simplify the operator first",
                             lefts[i] / 2);
        bool from_left = both ? lefts[i] < rights[j] : i < left.term.count;
        problem->bits[problem->bit_count++] = from_left ? lefts[i++] : rights[j++];
    }
    return coeff_check(left.coeff * right.coeff, reader->error) &&
           problem_add_observable(problem, term, left.coeff * right.coeff, reader->error);
}

/* Replaces the observable's last two runs of terms, from `left` and `right`, with their product. */
static bool multiply_sums(struct sum_reader *reader, size_t left, size_t right)
{
    struct problem *problem = reader->problem;
    size_t end = problem->observable_count;
    for (size_t i = left; i < right; i++)
        for (size_t j = right; j < end; j++)
            if (!multiply_terms(reader, problem->observable[i], problem->observable[j]))
                return false;
    size_t count = problem->observable_count - end;
    if (count > 0)
        memmove(problem->observable + left, problem->observable + end,
                count * sizeof *problem->observable);
    problem->observable_count = left + count;
    return true;
}

/* PennyLane prints "(0.5 * Z(0)) @ X(1)", and may start a line with the '@'. */
static bool take_product(struct sum_reader *reader, double complex coeff, const char *start)
{
    size_t left = reader->problem->observable_count;
    size_t fermion_products = reader->fermion_products;
    if (!take_factors(reader, coeff, start))
        return false;
    for (;;) {
        const char *mark = reader->at + strspn(reader->at, " \t\r\n");
        if (*mark != '@')
            return true;
        size_t right = reader->problem->observable_count;
        reader->at = mark + 1;
        if (!take_factors(reader, 1, mark))
            return false;
        if (reader->problem->basis != BASIS_PAULI || reader->only_fermions ||
            reader->fermion_products != fermion_products)
            return refuse(reader, "only brackets of Pauli terms can be multiplied");
        if (!multiply_sums(reader, left, right))
            return false;
    }
}

/* `sign_touches` is for "Z0 -0.5", which is either a difference or a column of coefficients. */
static bool take_term(struct sum_reader *reader, double complex coeff, bool sign_touches)
{
    const char *start = reader->at;
    bool has_factors = true;
    if (starts_number(reader->at)) {
        double complex number = 0;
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
    if (!has_factors && !coeff_check(coeff, reader->error)) {
        reader->at = start;
        return false;
    }
    if (has_factors ? !take_product(reader, coeff, start)
                    : !add_term(reader, (struct term){0}, coeff))
        return false;
    return at_line_end(reader) || at_sign(reader) ||
           refuse(reader, starts_number(reader->at + (*reader->at == '*'))
                              ? "a coefficient goes before its term, as in \"0.5 Z0\""
                              : "expected '+', '-' or the end of the line");
}

static bool take_sum(struct sum_reader *reader, double complex coeff)
{
    for (bool first = true;; first = false) {
        const char *sign = reader->at;
        double unit = 1;
        int signs = take_signs(reader, &unit);
        if (at_line_end(reader))
            return signs == 0 || refuse(reader, "the sum ends with a sign");
        bool touches = !first && signs == 1 && reader->at == sign + 1 && strchr(" \t", sign[-1]);
        if (!take_term(reader, unit * coeff, touches))
            return false;
    }
}

bool sum_text_scan(struct problem *problem, const char **text, struct error *error)
{
    SCOPED(fermion_sum_release) struct fermion_sum fermions = {0};
    struct sum_reader reader = {
        .problem = problem, .at = *text, .error = error, .start = *text, .fermions = &fermions};
    /* OpenFermion's save_operator() names the class on the first line. */
    (void)(take(&reader, "FermionOperator:") || take(&reader, "QubitOperator:"));
    if (!take_sum(&reader, 1)) {
        *text = reader.at;
        return false;
    }
    bool ok = problem_add_fermion_observable(problem, &fermions, error);
    *text += fermions.origin;
    return ok;
}

bool sum_text_scan_fermions(struct problem *problem, const char **text, double complex coeff,
                            struct fermion_sum *sum, struct error *error)
{
    struct sum_reader reader = {
        .problem = problem, .at = *text, .error = error, .fermions = sum, .only_fermions = true};
    bool ok = take_sum(&reader, coeff);
    *text = reader.at;
    return ok;
}
