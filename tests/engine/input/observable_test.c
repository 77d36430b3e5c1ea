#include "engine/input/load.h"
#include "engine/problem/problem.h"
#include "schemas/util/array.h"
#include "tests/engine/helpers.h"

/* The terms as "coeff term|...", or the message. */
static const char *read_sum(const char *sum)
{
    struct problem *problem = problem_of("qubit[12] q;", NULL);
    struct error error;
    struct buffer text = {0};
    if (!observable_parse(problem, sum, "sum", &error))
        buffer_puts(&text, error.message);
    for (size_t i = 0; i < problem->observable_count; i++) {
        struct term term = problem->observable[i].term;
        buffer_printf(&text, "%s%g ", i ? "|" : "", problem->observable[i].coeff);
        term_format(problem->basis, problem->bits + term.first, term.count, &text);
    }
    const char *kept = test_format("%s", buffer_text(&text));
    buffer_release(&text);
    problem_destroy(problem);
    return kept;
}

Test(observable, sums_as_people_and_programs_write_them)
{
    static const char *const cases[][2] = {
        {"Z0 Z1", "1 Z0 Z1"},
        {"-Z11Y2x0", "-1 X0 Y2 Z11"},
        {"0.5*Z0*Z1 - 2e-3 X4 + 1", "0.5 Z0 Z1|-0.002 X4|1 I"},
        {"2Z0-3I+-.5 I3 X1", "2 Z0|-3 I|-0.5 X1"},
        {"Z0 -0.5 X1 - 0.25", "1 Z0|-0.5 X1|-0.25 I"},
        {"# title\n\n0.5 Z0 # first\n-0.25\tX1 +\n\n Y2\n-3\n", "0.5 Z0|-0.25 X1|1 Y2|-3 I"},
        {"(-0.1+0j) [] +\n(0.2-1e-18j) [X0 Y1] +\n0.3 [Z2]", "-0.1 I|0.2 X0 Y1|0.3 Z2"},
        {"0.5 * (Z(0) @ Z(1)) \xE2\x88\x92 X_2", "0.5 Z0 Z1|-1 X2"},
        {"[{\"term\": \"Z0\", \"coeff\": 2}, {\"term\": \"X1\"}]", "2 Z0|1 X1"},
        {"{\"sites\": 2, \"observable\": [{\"term\": \"Z0\"}]}", "1 Z0"},
        {"(\n    2.0 * I([0, 1])\n  + -0.25 * X(1)\n  + I()\n)\n", "2 I|-0.25 X1|1 I"},
        {"(2 * (X(0) - 3 * Z(4))) @ Y(2)\n  @ (0.5 * X(1))", "1 X0 X1 Y2|-3 X1 Y2 Z4"},
        {"QubitOperator:\n0.5 [Z0]", "0.5 Z0"},
        {"PauliZ(wires=[3]) + Identity(wires=[0])", "1 Z3|1 I"},
        {"2.000*I+0.500*Z(q(0))*Z(q(1))-0.250*X(q(1))", "2 I|0.5 Z0 Z1|-0.25 X1"},
        {"{(Zq[0], Iq[1], Yq[2]): 0.5, (): -2}", "0.5 Z0 Y2|-2 I"},
        {"SparsePauliOp(['XIIIIIIIIIYZ',\n 'IIIIIIIIIIIII'],\n coeffs=[ 2.  +0.j, -1.e-01-0.j])",
         "2 Z0 Y1 X11|-0.1 I"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++)
        cr_expect_str_eq(read_sum(cases[i][0]), cases[i][1]);
}

Test(observable, what_could_be_misread_is_refused)
{
    static const char *const cases[][2] = {
        {"", "sum: holds no term"},
        {"Z0\nZ12", "sum:2:1: \"Z12\" is out of range"},
        {"Z99999999999999999999", "is out of range"},
        {"Z0 X0", "site 0 comes twice"},
        {"ZZI", "programs disagree on which end"},
        {"IZ", "programs disagree on which end"},
        {"0,5 Z0", "the decimal mark is a point"},
        {"Z0, Z1", "terms are joined by"},
        {"Z0 0.5", "a coefficient goes before its term"},
        {"Z0 -0.5\nX1 -0.25", "sum:1:5: a coefficient goes before its term"},
        {"(0.5+0.1j) Z0", "must be real"},
        {"2 (Z0 + Z1", "expected a closing bracket"},
        {"1e999 Z0", "expected a finite number"},
        {"nan Z0", "\"nan\" is not a Pauli factor"},
        {"Z0 +", "ends with a sign"},
        {"(X0 + Z1) @ Z0", "site 0 is on both sides"},
        {"Z(q(0, 1))", "does not name its qubit by one number"},
        {"cirq.PauliSum(cirq.LinearDict({}))", "Cirq's repr() is not read"},
        {"<SparseObservable with 0 terms on 1 qubit: 0.0>", "from_sparse_observable"},
        {"Z('a')", "does not name its qubit by one number"},
        {"[('ZI', (1+0j))]", "programs disagree on which end"},
        {"SparsePauliOp(['ZI'], coeffs=[1.+0.j])", "the label has 2 qubits and the circuit 12"},
        {"SparsePauliOp(['ZIIIIIIIIIIII'])", "the label has 13 qubits"},
        {"SparsePauliOp(['IIIIIIIIIIIZ'], coeffs=[..., 1.+0.j])", "NumPy left coefficients out"},
        {"SparsePauliOp(['IIIIIIIIIIIZ'], coeffs=[1.+1.j])", "must be real"},
        {"{(Zq[0]): alpha}", "give symbols their values"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++)
        expect_contains(read_sum(cases[i][0]), cases[i][1]);
}
