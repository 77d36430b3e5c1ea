#include "engine/input/operator_text.h"
#include "tests/engine/helpers.h"

TestSuite(operator_text, .init = engine_scratch_enter, .fini = scratch_leave);

Test(operator_text, a_written_operator_is_read_a_line_at_a_time)
{
    scratch_write("c.qasm", "qubit[2] q; rx(0.3) q; cx q[0], q[1]; ry(0.4) q;");
    double value =
        metric_of(engine_result("c.qasm --observable 'Z1 + 2' --operator op.txt"), "expectation");
    struct problem *problem = problem_of("qubit[2] q;", NULL);
    struct error error;
    cr_assert(operator_text_load(problem, "op.txt", &error), "%s", error.message);
    cr_expect_float_eq(propagated(problem), value, 1e-14);
    problem_destroy(problem);
}

/* The file is sparse, so it takes no room. */
Test(operator_text, only_an_operator_may_be_larger_than_the_limit)
{
    scratch_write("op.txt", OPERATOR_TEXT_MARK "basis=pauli sites=1\n0.5 Z0\n0.5 Z7\n");
    scratch_write("sum.txt", "0.5 Z0\n");
    expect_status(shell("truncate -s 257M op.txt sum.txt"), 0);
    struct problem *problem = problem_of("qubit q;", NULL);
    struct error error;
    cr_expect(!observable_load(problem, "op.txt", &error));
    expect_contains(error.message, "op.txt:3: \"Z7\" is out of range");
    cr_expect_eq(problem->observable_count, 0);
    cr_expect(!operator_text_is_large("sum.txt"));
    scratch_write("cut.txt", OPERATOR_TEXT_MARK "\n0.5 Z0");
    cr_expect(!operator_text_load(problem, "cut.txt", &error));
    expect_contains(error.message, "cut.txt:2: the line has no end");
    problem_destroy(problem);
}
