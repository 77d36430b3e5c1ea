/* Checkpoints give the whole graph's numbers in less memory. The seeded agreement tests hold them
 * to the oracles too, with noise, limits and several ranks. */
#include "schemas/util/array.h"
#include "tests/engine/helpers.h"

#include <math.h>

static void enter(void)
{
    engine_scratch_enter();
    expect_status(shell("evenarm-engine generate kicked-ising --lattice 3x3 --zz-angle 1.2 "
                        "--x-angle 0.05 --max-weight 3 --min-coeff none --observable Z4 "
                        "--steps 150 > deep.json"),
                  0);
}

TestSuite(checkpoints, .init = enter, .fini = scratch_leave);

static void expect_same_numbers(const json_t *found, const json_t *whole)
{
    cr_expect_float_eq(metric_of(found, "energy"), metric_of(whole, "energy"), 1e-11);
    cr_expect_eq(metric_of(found, "terms"), metric_of(whole, "terms"));
    const json_t *slopes = json_object_get(whole, "gradient");
    cr_assert_gt(json_array_size(slopes), 0);
    for (size_t i = 0; i < json_array_size(slopes); i++)
        cr_expect_float_eq(json_number_value(json_array_get(json_object_get(found, "gradient"), i)),
                           json_number_value(json_array_get(slopes, i)), 1e-10);
}

Test(checkpoints, a_count_is_kept_and_lowers_the_peak)
{
    const json_t *whole = engine_result("deep.json --ops gradient");
    const json_t *cut = engine_result("deep.json --ops gradient --checkpoints 9");
    expect_same_numbers(cut, whole);
    cr_expect_eq(metric_of(cut, "checkpoints"), 9);
    cr_expect_eq(metric_of(cut, "operator_bytes"), metric_of(whole, "operator_bytes"));
    cr_expect_lt(metric_of(cut, "checkpoint_bytes") + metric_of(cut, "gradient_peak_bytes"),
                 metric_of(whole, "graph_bytes") / 3);
}

Test(checkpoints, auto_keeps_the_whole_graph_where_it_fits)
{
    const json_t *whole = engine_result("deep.json --ops gradient");
    const json_t *roomy =
        engine_result("deep.json --ops gradient --checkpoints auto --memory-limit 1GiB");
    expect_same_numbers(roomy, whole);
    cr_expect_eq(metric_of(roomy, "checkpoints"), 0);
    cr_expect_eq(metric_of(roomy, "graph_bytes"), metric_of(whole, "graph_bytes"));
}

/* At these shares of the graph's size, the tape, the graph or only the gradient is too large. */
Test(checkpoints, auto_fits_the_limit_whichever_stage_exceeds_it)
{
    const json_t *whole = engine_result("deep.json --ops gradient");
    static const double shares[] = {0.4, 0.9, 1.25};
    for (size_t i = 0; i < ARRAY_COUNT(shares); i++) {
        const json_t *cut =
            engine_result("deep.json --ops gradient --checkpoints auto --memory-limit %.0f",
                          shares[i] * metric_of(whole, "graph_bytes"));
        expect_same_numbers(cut, whole);
        cr_expect_gt(metric_of(cut, "checkpoints"), 0);
    }
}

Test(checkpoints, a_refusal_names_the_least_that_would_do)
{
    const json_t *whole = engine_result("deep.json --ops gradient");
    static const char *const launchers[] = {"", MPIRUN " -n 2"};
    for (size_t i = 0; i < ARRAY_COUNT(launchers); i++) {
        const char *run =
            test_format("%s evenarm-engine run deep.json --ops gradient --partitions 2 "
                        "--checkpoints auto --json out.json --memory-limit",
                        launchers[i]);
        struct outcome refused = shell("%s 300KiB", run);
        expect_status(refused, STATUS_INCOMPLETE);
        const char *least = strstr(refused.err, "the least that would do is ");
        cr_assert(least, "%s", refused.err);
        least += strlen("the least that would do is ");
        expect_status(shell("%s %.*s", run, (int)strcspn(least, " "), least), 0);
        expect_same_numbers(scratch_read_json("out.json"), whole);
    }
}

Test(checkpoints, truncation_keeps_the_same_terms)
{
    expect_status(shell("evenarm-engine generate tilted-ising --lattice 3x3 --steps 8 > p.json"),
                  0);
    static const char *const limits[] = {"", "--drop-small", "--max-terms 300",
                                         "--parameters 0.1,0,0.2"};
    for (size_t i = 0; i < ARRAY_COUNT(limits); i++)
        expect_same_numbers(engine_result("p.json --ops gradient --checkpoints 5 %s", limits[i]),
                            engine_result("p.json --ops gradient %s", limits[i]));
}

Test(checkpoints, a_short_circuit_has_at_most_one_between_two_gates)
{
    scratch_write("short.qasm", "OPENQASM 3; input float a; qubit q; rx(a) q; ry(a) q; rx(a) q;");
    const char *run = "short.qasm --observable Z0 --parameters 0.3 --ops gradient";
    const json_t *cut = engine_result("%s --checkpoints 1000", run);
    expect_same_numbers(cut, engine_result("%s", run));
    cr_expect_eq(metric_of(cut, "checkpoints"), 2);
}

Test(checkpoints, a_bad_count_is_refused)
{
    static const char *const counts[] = {"-1", "1001", "few", "2.5"};
    for (size_t i = 0; i < ARRAY_COUNT(counts); i++) {
        struct outcome outcome = shell("evenarm-engine run deep.json --checkpoints=%s", counts[i]);
        expect_status(outcome, STATUS_BAD_INPUT);
        expect_contains(outcome.err, "--checkpoints takes auto or a whole number from 0 to 1000");
    }
}

Test(checkpoints, the_planner_predicts_their_memory)
{
    const char *request = "deep.json --ops gradient --checkpoints 9 --threads 1";
    expect_status(shell("evenarm-engine plan %s --exact --json plan.json", request), 0);
    const json_t *plan = scratch_read_json("plan.json");
    const json_t *run = engine_result("%s", request);
    static const char *const names[] = {"checkpoints", "checkpoint_bytes", "build_graph_peak_bytes",
                                        "gradient_peak_bytes"};
    for (size_t i = 0; i < ARRAY_COUNT(names); i++)
        cr_expect_lt(fabs(log(metric_of(plan, names[i]) / metric_of(run, names[i]))), log(1.25),
                     "%s: %g, not %g", names[i], metric_of(plan, names[i]),
                     metric_of(run, names[i]));
}
