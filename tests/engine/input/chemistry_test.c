/* FCIDUMP, fermionic operators and excitation gates. */
#include "engine/input/fermion_text.h"
#include "schemas/util/array.h"
#include "schemas/util/random.h"
#include "tests/engine/helpers.h"
#include "tests/engine/oracle/state_vector.h"

#include <math.h>

TestSuite(chemistry, .init = engine_scratch_enter, .fini = scratch_leave);

static const char *const bases[] = {"pauli", "majorana"};

static const char *problem_text(const char *basis, const char *members)
{
    return test_format("{\"schema\": \"evenarm.problem/1\", \"basis\": \"%s\", \"sites\": 6, "
                       "\"state\": [0, 1], %s}",
                       basis, members);
}

static double value_of(const char *basis, const char *gates, const char *observable)
{
    struct problem *problem =
        problem_of(problem_text(basis, test_format("\"gates\": [%s]", gates)), observable);
    double value = propagated(problem);
    cr_expect_float_eq(value, state_vector_value(problem, NULL), 1e-12);
    problem_destroy(problem);
    return value;
}

static const char *refusal_of_observable(const char *text)
{
    struct problem *problem = problem_of("qubit[4] q;", NULL);
    struct error error;
    cr_assert_not(observable_parse(problem, text, "in", &error), "%s", text);
    cr_expect_eq(problem->observable_count, 0);
    problem_destroy(problem);
    return test_format("%s", error.message);
}

/* Leaves an amplitude, with a phase, on states of several particle numbers. */
static const char mixing_gates[] =
    "{\"excitation\": \"2^ 0\", \"angle\": 0.4}, {\"excitation\": \"5^ 1\", \"angle\": 0.7},"
    "{\"fermion\": \"[0^ 4] + [4^ 0]\", \"angle\": 1.1}, {\"excitation\": \"3^ 2^\", \"angle\": "
    "0.5},"
    "{\"fermion\": \"2^ 2 5^ 5\", \"angle\": 0.9}, {\"excitation\": \"4^ 3^ 1 0\", \"angle\": 0.6}";

Test(chemistry, gates_have_their_documented_angle_and_sign)
{
    for (size_t i = 0; i < ARRAY_COUNT(bases); i++) {
        const char *single = "{\"excitation\": \"3^ 0\", \"angle\": 0.3}";
        const char *pair = "{\"excitation\": \"4^ 5^ 1 0\", \"angle\": 0.3}";
        const char *hop = "{\"fermion\": \"[0^ 2] + [2^ 0]\", \"angle\": 0.6}";
        cr_expect_float_eq(value_of(bases[i], single, "[3^ 3]"), pow(sin(0.3), 2), 1e-14);
        cr_expect_float_eq(value_of(bases[i], single, "[3^ 0] + [0^ 3]"), sin(0.6), 1e-14);
        cr_expect_float_eq(value_of(bases[i], pair, "[4^ 5^ 1 0] + [0^ 1^ 5 4]"), sin(0.6), 1e-14);
        cr_expect_float_eq(value_of(bases[i], hop, "1j [2^ 0] - 1j [0^ 2]"), -sin(0.6), 1e-14);
    }
}

Test(chemistry, operators_equal_their_jordan_wigner_images)
{
    static const char *const cases[][2] = {
        {"2 [] +\n1.0 [2^ 2]", "2.5 - 0.5 Z2"},
        {"[0^ 2] + [2^ 0]", "0.5 X0 Z1 X2 + 0.5 Y0 Z1 Y2"},
        {"[2^ 3^] + [3 2]", "0.5 X2 X3 - 0.5 Y2 Y3"},
        {"[0^ 0^ 0 0] + [1 1^] + [1^ 1]", "1"},
        {"(1+0j) () +\n0.5j (0, 1)", "1 - 0.5 Z0"},
        {"-1j (4, 2, 1, 2)", "X0 Z1 X2"},
        {"(1+0j) (0, 1, 4, 5)", "-1 Z0 Z2"},
        {"[{\"fermion\": \"0^ 2\", \"coeff\": 2}, {\"fermion\": \"2^ 0\", \"coeff\": 2}]",
         "X0 Z1 X2 + Y0 Z1 Y2"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        double wanted = value_of("pauli", mixing_gates, cases[i][1]);
        cr_expect_gt(fabs(wanted), 1e-3, "%s", cases[i][0]);
        for (size_t j = 0; j < ARRAY_COUNT(bases); j++)
            cr_expect_float_eq(value_of(bases[j], mixing_gates, cases[i][0]), wanted, 1e-13, "%s",
                               cases[i][0]);
    }
}

static int pair_of(int p, int q)
{
    return p > q ? p * (p + 1) / 2 + q : q * (q + 1) / 2 + p;
}

Test(chemistry, fcidump_equals_the_textbook_sum_however_many_equal_integrals_it_lists)
{
    double values[22];
    uint64_t random = 1;
    for (size_t i = 0; i < ARRAY_COUNT(values); i++)
        values[i] = random_unit(&random) - 0.5;
    const char *all = "&FCI NORB=3,\n&END\n0.7 0 0 0 0\n";
    const char *unique = all;
    const char *sum = "0.7 []\n";
    for (int i = 0; i < 81; i++) {
        int p = i / 27;
        int q = i / 9 % 3;
        int r = i / 3 % 3;
        int s = i % 3;
        double value = values[pair_of(pair_of(p, q), pair_of(r, s))];
        const char *line = test_format("%.17g %d %d %d %d\n", value, p + 1, q + 1, r + 1, s + 1);
        for (int spins = 0; spins < 4; spins++)
            sum = test_format("%s%.17g [%d^ %d^ %d %d]\n", sum, value / 2, 2 * p + spins / 2,
                              2 * r + spins % 2, 2 * s + spins % 2, 2 * q + spins / 2);
        if (r == 0 && s == 0) {
            line = test_format("%s%.17g %d %d 0 0\n", line, value + 1, p + 1, q + 1);
            sum = test_format("%s%.17g ([%d^ %d] + [%d^ %d])\n", sum, value + 1, 2 * p, 2 * q,
                              2 * p + 1, 2 * q + 1);
        }
        all = test_format("%s%s", all, line);
        if (p >= q && r >= s && pair_of(p, q) >= pair_of(r, s))
            unique = test_format("%s%s", unique, line);
    }
    double wanted = value_of("majorana", mixing_gates, sum);
    cr_expect_float_eq(value_of("majorana", mixing_gates, all), wanted, 1e-12);
    cr_expect_float_eq(value_of("pauli", mixing_gates, unique), wanted, 1e-12);
}

Test(chemistry, fcidump_as_fortran_writes_it)
{
    static const char *const files[] = {
        " &FCI NORB=  1,NELEC= 2,MS2=0,\n  ORBSYM=1,\n  ISYM=1,\n &END\n0.5 1 1 1 1\n-2 1 1 0 0\n1 "
        "0 0 0 0",
        "\n&fci\nnorb = 1\nUHF=.FALSE., IUHF=0 ! RHF\n/\n0.5D+00 1 1 1 1\n-.2d1 1 1 0 0\n-9 1 0 0 "
        "0\n1 0 0 0 0\n",
        "$FCI NORB=1 $END\n\n1.0E+00,0,0,0,0\n5.0-001\t1\t1\t1\t1\n-2 1 1 0 0\n",
    };
    for (size_t i = 0; i < ARRAY_COUNT(files); i++)
        cr_expect_float_eq(value_of("majorana", "", files[i]), 0.5 - 4 + 1, 1e-14, "%s", files[i]);
}

/* The energy is PySCF's. */
Test(chemistry, h4_has_its_hartree_fock_energy_from_a_file_saved_on_windows)
{
    scratch_write("empty.qasm", "qubit[8] q;");
    expect_status(shell("{ printf '\\357\\273\\277'; sed 's/$/\\r/' %s; } > FCIDUMP",
                        test_source("tests/engine/data/h4.fcidump")),
                  0);
    cr_expect_float_eq(
        metric_of(engine_result("empty.qasm --state 0-3 --observable-file FCIDUMP"), "expectation"),
        -2.0038674831205867, 1e-12);
}

Test(chemistry, bad_operators_get_their_place_and_cause)
{
    static const char *const cases[][2] = {
        {"[0^ 0] +\n0.5 [0^ 1]", "in:2:5: the operator is not Hermitian"},
        {"1e-20 [0^ 1]", "not Hermitian"},
        {"0.5 (0, 1)", "not Hermitian"},
        {"[{\"term\": \"I\"}, {\"fermion\": \"0^ 1\"}]",
         "observable[1]: the operator is not Hermitian"},
        {"[0^ 4]", "in:1:5: \"4\" is out of range: the sites are 0 to 3"},
        {"1j (0, 8)", "the Majorana factors are 0 to 7"},
        {"[0^ 0", "expected a ladder operator"},
        {"[0 0 0 0 0 0 0 0 0 0 0 0 0]", "the limit of 12 ladder operators"},
        {"&FCI NORB=3 /", "in:1:6: 3 orbitals need 6 sites"},
        {"&FCI NELEC=2 /", "no NORB"},
        {"&FCI NORB=2\n1 1 1 1 1", "the header never ends"},
        {"&FCI NORB=2,IUHF=1 /", "unrestricted"},
        {"&FCI NORB=2,UHF=.TRUE. /", "unrestricted"},
        {"&FCI NORB=2 /\n1 1 1 1 1\n", "may be cut short"},
        {"&FCI NORB=2 /\n1 1 1 1", "in:2:8: expected a value and four orbitals"},
        {"&FCI NORB=2 /\n1 1 3 1 1", "in:2:5: orbital 3 is above NORB=2"},
        {"&FCI NORB=2 /\n1 0 1 1 1", "orbitals count from 1"},
        {"&FCI NORB=2 /\nNaN 1 1 1 1", "in:2:1: expected an integral's value"},
        {"&FCI NORB=2 /\n(1,2) 1 1 1 1", "complex integrals"},
        {"&FCI NORB=2 /\n1 1 1 2 2\n2 2 2 1 1\n0 0 0 0 0",
         "in:3:1: line 2 gives this integral another"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++)
        expect_contains(refusal_of_observable(cases[i][0]), cases[i][1]);
}

Test(chemistry, bad_gates_get_their_cause)
{
    static const char *const cases[][2] = {
        {"\"excitation\": \"2 0^ x\"", "is not a product of ladder operators"},
        {"\"excitation\": \"2^ 2\"", "its own conjugate"},
        {"\"excitation\": [0, 2]", "must be a text"},
        {"\"excitation\": \"2^ 0\", \"term\": \"I\"", "a gate has one of"},
        {"\"fermion\": \"2^ 0\"", "not Hermitian"},
        {"\"fermion\": \"[2^ 0] + [0^ 2] + [0^ 0]\"", "do not commute"},
        {"\"fermion\": \"[m0 m1]\"", "expected ladder operators"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++)
        expect_contains(
            refusal_of(problem_text("majorana",
                                    test_format("\"gates\": [{%s, \"angle\": 1}]", cases[i][0]))),
            cases[i][1]);
}
