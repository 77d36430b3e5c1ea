/* Budgets of terms and of memory, and values that truncation could make wrong without a word. */
#include "schemas/util/array.h"
#include "tests/engine/helpers.h"

#include <math.h>

TestSuite(truncation, .init = engine_scratch_enter, .fini = scratch_leave);

static void generate(const char *options)
{
    expect_status(shell("evenarm-engine generate %s > p.json", options), 0);
}

Test(truncation, a_budget_of_terms_reports_its_threshold_and_its_loss)
{
    generate("tilted-ising --lattice 3x3 --steps 8");
    const json_t *whole = engine_result("p.json --method gates");
    const json_t *roomy = engine_result("p.json --max-terms 1000000");
    cr_expect_eq(metric_of(roomy, "expectation"), metric_of(whole, "expectation"));
    cr_expect_eq(metric_of(roomy, "final_min_coeff"), 1e-6);

    const json_t *tight = engine_result("p.json --max-terms 300 --partitions 1");
    cr_expect_gt(metric_of(whole, "terms"), 1000);
    cr_expect(metric_of(tight, "terms") <= 300 && metric_of(tight, "terms") > 200);
    cr_expect_gt(metric_of(tight, "final_min_coeff"), 1e-6);
    cr_expect_gt(metric_of(tight, "dropped_norm"), metric_of(roomy, "dropped_norm"));
    cr_expect_float_eq(metric_of(tight, "expectation"), metric_of(whole, "expectation"), 0.01);

    expect_status(shell(MPIRUN " -n 2 evenarm-engine run p.json --max-terms 300 --threads 2 "
                               "--json ranks.json"),
                  0);
    const json_t *ranks = scratch_read_json("ranks.json");
    static const char *const names[] = {"expectation", "terms", "final_min_coeff", "dropped_norm"};
    for (size_t i = 0; i < ARRAY_COUNT(names); i++)
        cr_expect_float_eq(metric_of(ranks, names[i]), metric_of(tight, names[i]), 1e-12, "%s",
                           names[i]);
}

Test(truncation, a_refusal_for_memory_names_a_min_coeff_that_fits)
{
    generate("tilted-ising --steps 40");
    static const char *const limits[] = {"1e-7", "none"};
    for (size_t i = 0; i < ARRAY_COUNT(limits); i++) {
        const char *run = "evenarm-engine run p.json --memory-limit 4MiB";
        struct outcome outcome = shell("%s --min-coeff %s", run, limits[i]);
        expect_status(outcome, 3);
        const char *advice = strstr(outcome.err, "--min-coeff ");
        cr_assert(advice, "%s", outcome.err);
        advice += strlen("--min-coeff ");
        expect_status(shell("%s --min-coeff %.*s", run, (int)strcspn(advice, " "), advice), 0);
    }
}

Test(truncation, a_run_without_admission_also_names_a_limit_that_fits)
{
    generate("tilted-ising --steps 40 --min-coeff 1e-7");
    static const struct {
        const char *options, *advice, *option;
    } cases[] = {
        {"--drop-small", "A min_coeff of ", "--drop-small --min-coeff"},
        {"--observable '1e-6 Z24' --each", "A min_coeff of ",
         "--observable '1e-6 Z24' --each --min-coeff"},
        {"--max-terms 1000000", "A max_terms of ", "--max-terms"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        const char *run = "evenarm-engine run p.json --memory-limit 2MiB";
        struct outcome outcome = shell("%s %s", run, cases[i].options);
        expect_status(outcome, 3);
        const char *limit = strstr(outcome.err, cases[i].advice);
        cr_assert(limit, "%s", outcome.err);
        limit += strlen(cases[i].advice);
        expect_status(shell("%s %s %.*s", run, cases[i].option, (int)strcspn(limit, " "), limit),
                      0);
    }
}

Test(truncation, a_ladder_gives_the_rungs_that_fit)
{
    generate("tilted-ising --steps 40");
    struct outcome outcome =
        shell("evenarm-engine run p.json --memory-limit 4MiB --ladder --min-coeff 1e-3,1e-7");
    expect_status(outcome, 3);
    expect_contains(outcome.out, " 0.001 ");
}

Test(truncation, the_gradient_survives_min_coeff_at_multiples_of_a_right_angle)
{
    static const struct {
        const char *gates;
        const char *observable;
        const char *angle;
        double slope;
    } cases[] = {
        {"ry(t) q[0];", "X0", "0", 1},
        {"ry(t) q[0];", "1e6 X0", "1e-13", 1e6},
        {"ry(t) q[0];", "X0", "pi", -1},
        {"h q[0]; h q[0]; ry(t) q[0]; cx q[0], q[1];", "X0 X1", "0", 1},
        {"h q[0]; h q[0]; ry(t) q[0];", "Z0", "pi/2", -1},
        {"h q[0]; h q[0]; ry(-t) q[0]; ry(2 * t) q[0];", "X0", "0", 1},
    };
    static const char *const limits[] = {"--min-coeff 0", "--min-coeff 1e-12",
                                         "--min-coeff 1e-3 --drop-small", "--max-terms 4"};
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        scratch_write("c.qasm", test_format("input float t; qubit[2] q; %s", cases[i].gates));
        for (size_t j = 0; j < ARRAY_COUNT(limits); j++) {
            const json_t *result =
                engine_result("c.qasm --observable '%s' --parameters %s --ops gradient %s",
                              cases[i].observable, cases[i].angle, limits[j]);
            double slope =
                json_number_value(json_array_get(json_object_get(result, "gradient"), 0));
            cr_expect_float_eq(slope / cases[i].slope, 1, 1e-12, "%s %s", cases[i].gates,
                               limits[j]);
        }
    }
}

Test(truncation, a_lost_operator_gets_a_warning_even_when_quiet)
{
    scratch_write("echo.qasm", "qubit[8] q; ry(0.8) q; cz q[0], q[1]; cz q[0], q[1]; ry(-0.8) q;");
    const char *run = "evenarm-engine run echo.qasm --observable 'Z0 Z1 Z2 Z3 Z4 Z5 Z6 Z7' -q";
    static const char *const options[] = {"", "--ladder", "--ops gradient", "--each", "--repeat 2"};
    for (size_t i = 0; i < ARRAY_COUNT(options); i++) {
        struct outcome outcome = shell("%s --min-coeff 0.6 --json r.json %s", run, options[i]);
        expect_status(outcome, 0);
        expect_contains(outcome.err, "warning: truncation left");
        expect_contains(scratch_read("r.json"), "truncation left");
    }
    cr_expect_str_empty(shell("%s --min-coeff 1e-9", run).err);
}

Test(truncation, what_noise_takes_is_not_lost)
{
    scratch_write("p.json",
                  "{\"schema\": \"evenarm.problem/1\", \"basis\": \"pauli\", \"sites\": 1, "
                  "\"gates\": [{\"channel\": \"depolarizing\", \"site\": 0, \"p\": 0.999}]}");
    struct outcome outcome =
        shell("evenarm-engine run p.json --observable Z0 --min-coeff 0.01 --drop-small");
    expect_status(outcome, 0);
    cr_expect_str_empty(outcome.err);
}

Test(truncation, a_value_outside_the_range_gets_a_warning)
{
    scratch_write("p.json",
                  "{\"schema\": \"evenarm.problem/1\", \"basis\": \"pauli\", \"sites\": 2, "
                  "\"gates\": [{\"term\": \"X0\", \"angle\": 0.8}, "
                  "{\"term\": \"X0 Z1\", \"angle\": 0.8}]}");
    const char *run = "evenarm-engine run p.json --append p.json --observable Z0 --min-coeff 0.2";
    expect_contains(shell("%s", run).err, "outside the observable's range");
    expect_contains(shell("%s --ops energy", run).err, "outside the observable's range");
}

Test(truncation, an_overflow_is_an_error)
{
    scratch_write("idle.qasm", "qubit[2] q;");
    static const char *const options[] = {"", "--each", "--ops energy"};
    for (size_t i = 0; i < ARRAY_COUNT(options); i++) {
        struct outcome outcome = shell(
            "evenarm-engine run idle.qasm --observable '1.7e308 Z0 + 1.7e308 Z1' %s", options[i]);
        expect_status(outcome, 2);
        expect_contains(outcome.err, "too large for a double");
    }
}

Test(truncation, an_angle_that_is_nearly_a_cliffords_gets_a_note)
{
    scratch_write("near.qasm", "qubit q; rx(1.5708) q;");
    scratch_write("exact.qasm", "qubit q; rx(pi / 2) q; rx(1e-6) q; rx(1.57) q;");
    expect_contains(shell("evenarm-engine run near.qasm --observable Z0").err,
                    "1.5707963267948966");
    cr_expect_str_empty(shell("evenarm-engine run exact.qasm --observable Z0").err);
}

Test(truncation, a_gradient_that_lacks_terms_at_angle_0_gets_a_warning)
{
    scratch_write("p.qasm", "input float a; qubit[2] q; ry(a) q[0]; ry(a) q[1];");
    const char *run = "p.qasm --observable 'X0 + 0.05 X1' --parameters 0";
    static const struct {
        const char *limit;
        double gradient;
    } cases[] = {{"--min-coeff 1e-4", 1.05},
                 {"--max-terms 8", 1.05},
                 {"--min-coeff 0.03", 1},
                 {"--max-terms 2", 0}};
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        const json_t *result = engine_result("%s %s --ops gradient", run, cases[i].limit);
        cr_expect_float_eq(
            json_number_value(json_array_get(json_object_get(result, "gradient"), 0)),
            cases[i].gradient, 1e-12, "%s", cases[i].limit);
        const json_t *warnings = json_object_get(result, "warnings");
        cr_assert_eq(json_array_size(warnings), cases[i].gradient < 1.05, "%s", cases[i].limit);
        if (warnings)
            expect_contains(json_string_value(json_array_get(warnings, 0)), "derivatives");
    }
    const json_t *energy = engine_result("%s --max-terms 2 --ops energy", run);
    cr_expect_null(json_object_get(energy, "warnings"));
    cr_expect_eq(metric_of(energy, "final_min_coeff"), 0);
}

Test(truncation, a_ladder_refuses_a_budget_that_would_make_its_rungs_agree)
{
    generate("tilted-ising --lattice 3x3 --steps 2");
    struct outcome outcome = shell("evenarm-engine run p.json --ladder --max-terms 50");
    expect_status(outcome, 2);
    expect_contains(outcome.err, "--ladder cannot go with --max-terms");
}
