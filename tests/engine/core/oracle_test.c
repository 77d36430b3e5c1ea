/* The oracles against each other and against stored values, so that they can judge the core. */
#include "engine/input/load.h"
#include "schemas/util/json.h"
#include "tests/engine/oracle/literal.h"
#include "tests/engine/oracle/random_problem.h"
#include "tests/engine/oracle/state_vector.h"
#include "tests/support/support.h"

#include <math.h>

Test(oracle, the_untruncated_rule_equals_the_state_vector)
{
    for (uint64_t seed = 0; seed < 100; seed++) {
        struct random_shape format = {.sites = 4, .active = 4, .most_factors = 4, .gates = 16};
        struct problem *problem = random_problem_create(seed, format);
        double *values = problem->parameters;
        struct literal literal = literal_run(problem, values, LITERAL_SOUND);
        cr_expect_float_eq(literal.expectation, state_vector_value(problem, values), 1e-12);
        cr_expect_eq(literal.dropped_sizes, 0);
        const double step = 1e-6;
        values[1] += step;
        double above = state_vector_value(problem, values);
        values[1] -= 2 * step;
        double below = state_vector_value(problem, values);
        cr_expect_float_eq(literal.gradient[1], (above - below) / (2 * step), 1e-7);
        literal_release(&literal);
        problem_destroy(problem);
    }
}

Test(oracle, the_dropped_sizes_bound_the_error)
{
    for (uint64_t seed = 0; seed < 100; seed++) {
        struct random_shape format = {4, 4, 3, 16, .truncated = true};
        struct problem *problem = random_problem_create(seed, format);
        struct literal literal = literal_run(problem, problem->parameters, LITERAL_SOUND);
        cr_expect_leq(fabs(literal.expectation - state_vector_value(problem, problem->parameters)),
                      literal.dropped_sizes + 1e-12);
        literal_release(&literal);
        problem_destroy(problem);
    }
}

Test(oracle, the_rule_gives_the_stored_values)
{
    json_t *cases =
        json_object_get(scratch_read_json(test_source("tests/engine/data/expected.json")), "cases");
    for (size_t i = 0; i < 3; i++) {
        json_t *row = json_array_get(cases, i);
        const char *file = json_string_value(json_object_get(row, "file"));
        struct error error;
        struct problem *problem =
            problem_load(test_source(test_format("tests/engine/data/%s", file)), &error);
        cr_assert(problem, "%s", error.message);
        struct literal literal = literal_run(problem, problem->parameters, LITERAL_SOUND);
        cr_expect_float_eq(literal.expectation, json_real_value(json_object_get(row, "value")),
                           1e-12, "%s", file);
        literal_release(&literal);
        problem_destroy(problem);
    }
}
