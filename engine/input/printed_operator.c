#include "engine/input/printed_operator.h"

#include "engine/input/sum_text.h"

#include <string.h>

struct list_reader {
    struct problem *problem;
    const char *at;
    struct error *error;
};

static bool take(struct list_reader *reader, const char *word)
{
    reader->at += strspn(reader->at, " \t\r\n");
    if (strncmp(reader->at, word, strlen(word)) != 0)
        return false;
    reader->at += strlen(word);
    return true;
}

static bool expect(struct list_reader *reader, const char *word)
{
    return take(reader, word) ||
           error_set(reader->error, STATUS_BAD_INPUT, "expected \"%s\"", word);
}

static bool take_coeff(struct list_reader *reader, double *coeff)
{
    if (take(reader, "..."))
        return error_set(reader->error, STATUS_BAD_INPUT,
                         "NumPy left coefficients out; print after numpy.set_printoptions("
                         "threshold=sys.maxsize, precision=17)");
    double complex value = 0;
    const char *end = complex_scan(reader->at, &value);
    if (!end)
        return error_set(reader->error, STATUS_BAD_INPUT,
                         "expected a finite number; give symbols their values before printing");
    if (!coeff_check(value, reader->error))
        return false;
    *coeff = creal(value);
    reader->at = end;
    return true;
}

/* Qiskit's 'ZXI' has qubit 0 on the right. */
static bool take_label(struct list_reader *reader)
{
    struct problem *problem = reader->problem;
    if (!take(reader, "\"") && !expect(reader, "'"))
        return false;
    size_t length = strspn(reader->at, "IXYZ");
    if (reader->at[length] != reader->at[-1])
        return error_set(reader->error, STATUS_BAD_INPUT,
                         "expected a whole label of I, X, Y and Z; Qiskit shortens long ones, so "
                         "print those from to_sparse_list()");
    if (length < problem->sites || strspn(reader->at, "I") < length - problem->sites)
        return error_set(reader->error, STATUS_BAD_INPUT,
                         "the label has %zu qubits and the circuit %u; after transpiling, use "
                         "Qiskit's apply_layout()",
                         length, problem->sites);
    if (!problem_reserve_bits(problem, 2 * (size_t)problem->sites, reader->error))
        return false;
    struct term term = {problem->bit_count, 0};
    for (uint32_t site = 0; site < problem->sites; site++) {
        char letter = reader->at[length - 1 - site];
        if (letter == 'X' || letter == 'Y')
            problem->bits[term.first + term.count++] = (uint16_t)(2 * site);
        if (letter == 'Z' || letter == 'Y')
            problem->bits[term.first + term.count++] = (uint16_t)(2 * site + 1);
    }
    problem->bit_count += term.count;
    reader->at += length + 1;
    return problem_add_observable(problem, term, 1, reader->error);
}

/* SparsePauliOp(['II', 'ZX'], coeffs=[2. +0.j, 0.5+0.j]) */
static bool take_qiskit(struct list_reader *reader)
{
    struct problem *problem = reader->problem;
    size_t first = problem->observable_count;
    if (!expect(reader, "["))
        return false;
    do {
        if (!take_label(reader))
            return false;
    } while (take(reader, ","));
    if (!expect(reader, "]"))
        return false;
    if (take(reader, ")"))
        return true;
    if (!expect(reader, ",") || (take(reader, "coeffs") && !expect(reader, "=")) ||
        !expect(reader, "["))
        return false;
    for (size_t i = first; i < problem->observable_count; i++) {
        if (i > first && !take(reader, ","))
            return error_set(reader->error, STATUS_BAD_INPUT,
                             "expected ',' and a coefficient for each label");
        if (!take_coeff(reader, &problem->observable[i].coeff))
            return false;
    }
    return expect(reader, "]") && expect(reader, ")");
}

/* pytket's "Zq[0], Xq[1])", whose factors come in the order of their qubits. Their bits follow one
 * another in the problem. */
static bool take_pytket_term(struct list_reader *reader, struct term *term)
{
    struct problem *problem = reader->problem;
    *term = (struct term){problem->bit_count, 0};
    if (take(reader, ")"))
        return true;
    do {
        struct term part;
        if (!term_scan(problem, &reader->at, &part, reader->error))
            return false;
        if (term->count > 0 && part.count > 0 &&
            problem->bits[part.first] / 2 <= problem->bits[part.first - 1] / 2)
            return error_set(reader->error, STATUS_BAD_INPUT, "a term's qubits must ascend");
        term->count += part.count;
    } while (take(reader, ","));
    return expect(reader, ")");
}

/* {(Zq[0], Xq[1]): 0.5, (): 2} */
static bool take_pytket(struct list_reader *reader)
{
    do {
        struct term term;
        double coeff = 0;
        if (!expect(reader, "(") || !take_pytket_term(reader, &term))
            return false;
        if (!expect(reader, ":") || !take_coeff(reader, &coeff))
            return false;
        if (!problem_add_observable(reader->problem, term, coeff, reader->error))
            return false;
    } while (take(reader, ","));
    return expect(reader, "}");
}

bool printed_operator_is_text(const char *text)
{
    struct list_reader reader = {.at = text};
    return take(&reader, "SparsePauliOp(") || take(&reader, "{(");
}

bool printed_operator_scan(struct problem *problem, const char **text, struct error *error)
{
    if (problem->basis != BASIS_PAULI)
        return error_set(error, STATUS_BAD_INPUT,
                         "an operator on qubits needs a problem in the Pauli basis");
    struct list_reader reader = {problem, *text, error};
    bool ok = take(&reader, "SparsePauliOp(") ? take_qiskit(&reader)
                                              : expect(&reader, "{") && take_pytket(&reader);
    if (ok && reader.at[strspn(reader.at, " \t\r\n")] != '\0')
        ok = error_set(error, STATUS_BAD_INPUT, "expected nothing after the operator");
    *text = reader.at;
    return ok;
}
