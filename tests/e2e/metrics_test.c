/* Metrics of an unmodified program, from a real run to its verdict. */
#include "tests/support/support.h"

TestSuite(metrics, .init = scratch_enter, .fini = scratch_leave);

/* The program writes out.json, in its own folder, in the launches for which `when` holds. */
static struct outcome run_program(const char *reps, const char *when)
{
    scratch_write("solve.sh",
                  test_format("if %s; then echo \"{\\\"ms\\\": $1}\" > out.json; fi\n", when));
    scratch_write(
        "c.yaml",
        test_format("schema: evenarm.campaign/1\nname: solver\nreps: %s\n"
                    "command: [sh, solve.sh, '{ms}']\n"
                    "arms: [{name: old, vars: {ms: 40}}, {name: new, vars: {ms: 30}}]\n"
                    "metrics: {solve_seconds: {file: out.json, pointer: /ms, scale: 1e-3}}\n"
                    "compare: [solve_seconds]\n",
                    reps));
    return shell("evenarm run c.yaml --out run --json verdict.json");
}

static const json_t *compared(const char *key)
{
    const json_t *comparisons = json_object_get(scratch_read_json("verdict.json"), "comparisons");
    return json_object_get(json_array_get(comparisons, 0), key);
}

Test(metrics, one_file_rewritten_by_every_launch_settles_an_automatic_run)
{
    expect_status(run_program("auto", "true"), 0);
    cr_expect_float_eq(json_number_value(compared("ratio")), 0.75, 1e-12);
    cr_expect_eq(json_integer_value(compared("pairs")), 7);
    cr_expect_str_eq(json_string_value(compared("test")), "anytime-sign");
    cr_expect_str_eq(json_string_value(compared("verdict")), "lower");
}

Test(metrics, the_other_arms_file_is_never_taken_for_a_result)
{
    struct outcome outcome = run_program("6", "[ $EVENARM_ARM = old ]");
    expect_status(outcome, 3);
    expect_contains(outcome.out, "out.json is stale");
    cr_expect(json_is_null(compared("ratio")));
}
