#include "engine/input/values.h"
#include "engine/problem/parameters.h"
#include "schemas/util/array.h"
#include "tests/engine/helpers.h"

#include <stdlib.h>

#define TWO_INPUTS "input float a; input float _x_0_; qubit q;"

/* The values, joined by blanks, or the message. */
static const char *read_rows(const char *circuit, const char *given, const char *csv)
{
    struct problem *problem = problem_of(circuit, NULL);
    struct error error;
    cr_assert(!given || values_assign(problem, given, "given", &error), "%s", error.message);
    char *text = strdup(csv);
    struct sweep sweep;
    const char *seen =
        sweep_parse(&sweep, problem, text, "csv", &error) ? "" : test_format("%s", error.message);
    for (size_t i = 0; i < sweep.row_count * problem_input_count(problem); i++)
        seen = test_format("%s%s%g", seen, i ? " " : "", sweep.values[i]);
    free(sweep.values);
    free(text);
    problem_destroy(problem);
    return seen;
}

Test(sweep, files_as_tools_save_them)
{
    static const char *const files[] = {
        "0.5,-1\n2,0.25\n",
        "a,_x_0_\n0.5,-1\n2,0.25",
        "x[0], a\n-1, 1/2\n\n0.25, 2\n",
        "Angles of run 3;;\n;;\na;x[0];\n0,5;-1;\n2;0,25;\n;;\n",
        "sep=;\n\"a\";\"x[0]\"\n\"0,5\";-1\n2;2,5E-01\n",
        "a,x[0]\n\"0,5\",-1\n2,\"0,25\"\n",
        ",0,1\n0,0.5,−1\n1,2,0.25\n",
        "A\tX[0]\n0.5\t-1\n2\t0.25\n",
        ",a,note,x[0]\n0,0.5,\"two\nlines, \"\"quoted\"\"\",-1\n1,2,,0.25\n",
        "# x[0] a\n-1.0e+00  5.0e-01\n# half way\n2.5e-01 2.0e+00\n",
    };
    for (size_t i = 0; i < ARRAY_COUNT(files); i++)
        cr_expect_str_eq(read_rows(TWO_INPUTS, NULL, files[i]), "0.5 -1 2 0.25", "%s", files[i]);
    cr_expect_str_eq(read_rows("input float a; qubit q;", NULL, "a\n0,5\n1\n"), "0.5 1");
    cr_expect_str_eq(read_rows("input float t; input float T; qubit q;", NULL, "T,t\n1,2"), "2 1");
    cr_expect_str_eq(read_rows(TWO_INPUTS, "a=7", "x[0]\n1\n2\n"), "7 1 7 2");
}

Test(sweep, refusals_name_the_line_and_the_cause)
{
    static const char *const cases[][2] = {
        {"", "csv: holds no row"},
        {"a,x[0]\n", "csv: holds no row"},
        {"a\n1\n", "csv:1: no column for the parameter \"_x_0_\""},
        {"a,x0\n1,2\n", "csv:1: no parameter is named \"x0\"; the problem has a, _x_0_"},
        {"b,x\n1,2\n", "csv:1: no parameter is named \"b\""},
        {"a,x[0]\n(0.5),2\n", "csv:2: a: \"(0.5)\" may be negative"},
        {"a,x[0]\n1,2\n#DIV/0!,2\n", "csv:3: a: \"#DIV/0!\" is not a finite number"},
        {"O.5,nan\n1,2\n", "csv:1: \"O.5\" is not a finite number"},
        {"a,a,x[0]\n1,2,3\n", "two columns are named \"a\""},
        {"1,2\n3\n", "csv:2: 1 values, but the problem takes 2"},
        {"a,x[0]\n0,5,1,5\n", "decimal commas need ';'"},
        {"a,x[0]\n1,2\n\n3,\n", "csv:4: _x_0_: \"\" is not a finite number"},
        {"a,x[0]\nnan,2\n", "csv:2: a: \"nan\" is not a finite number"},
        {"a,x[0]\n\"1,2\n", "csv:2: a quote is never closed"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++)
        expect_contains(read_rows(TWO_INPUTS, NULL, cases[i][0]), cases[i][1]);
    expect_contains(read_rows("qubit q;", NULL, "1\n"), "no parameter to sweep");
}

Test(sweep, a_mistyped_first_value_is_not_a_title)
{
    const char *problem = "{\"schema\": \"evenarm.problem/1\", \"basis\": \"pauli\", \"sites\": 1, "
                          "\"parameters\": [0], \"gates\": []}";
    static const char *const values[] = {"O.5", "NaN", "0.5rad", "-inf", "#N/A", "pi//4", "1e999"};
    for (size_t i = 0; i < ARRAY_COUNT(values); i++)
        expect_contains(read_rows(problem, NULL, test_format("%s\n1\n", values[i])),
                        test_format("csv:1: \"%s\" is not a finite number", values[i]));
    cr_expect_str_eq(read_rows(problem, NULL, "theta1\n1\n"), "1");
}

Test(sweep, a_first_row_that_may_be_a_header_gets_a_note, .init = engine_scratch_enter,
     .fini = scratch_leave)
{
    scratch_write("c.qasm", TWO_INPUTS);
    scratch_write("s.csv", "0,1\n0.5,0.25\n");
    struct outcome outcome = shell("evenarm-engine run c.qasm --observable Z0 --sweep s.csv");
    expect_contains(outcome.err, "header=False");
    expect_contains(outcome.out, "0,1,1\n0.5,0.25,1\n");
}

Test(sweep, parameters_as_python_prints_them)
{
    static const char *const lists[] = {
        "[0.5, -1]",
        "(0.5, -1,)",
        "[ 0.5 -1. ]",
        "array([ 0.5, -1. ])",
        "(1)/2, (-1)",
        "[np.float64(0.5), np.float64(-1.0)]",
        "{'x[0]': -1, 'a': 0.5}",
    };
    for (size_t i = 0; i < ARRAY_COUNT(lists); i++)
        cr_expect_str_eq(test_format("%s, %s", read_rows(TWO_INPUTS, lists[i], "a\n7"),
                                     read_rows(TWO_INPUTS, lists[i], "x[0]\n7")),
                         "7 -1, 0.5 7", "%s", lists[i]);
}
