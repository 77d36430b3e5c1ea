#include "engine/input/load.h"
#include "engine/problem/problem.h"
#include "schemas/util/array.h"
#include "tests/engine/helpers.h"
#include "tests/engine/oracle/random_problem.h"

#define HEAD "{\"schema\": \"evenarm.problem/1\", \"basis\": \"pauli\", \"sites\": 2,\n"

/* Takes over the problem. */
static const char *text_of(struct problem *problem)
{
    struct buffer text = {0};
    problem_write(problem, &text);
    const char *kept = test_format("%s", buffer_text(&text));
    buffer_release(&text);
    problem_destroy(problem);
    return kept;
}

Test(problem_json, what_is_written_reads_back)
{
    for (uint64_t seed = 0; seed < 50; seed++) {
        struct problem *problem = random_problem_create(seed, random_shape_pick(seed));
        double value = propagated(problem);
        const char *text = text_of(problem);
        problem = problem_of(text, NULL);
        cr_expect_eq(propagated(problem), value);
        cr_expect_str_eq(text_of(problem), text);
    }
}

Test(problem_json, order_quotes_and_encoding_do_not_matter)
{
    const char *clean = text_of(problem_of(
        HEAD "\"parameters\": [0.5], \"gates\": [{\"term\": \"X0 Y1\", \"parameter\": 0}]}", NULL));
    const char *other =
        "\xEF\xBB\xBF{\r\n\t\"gates\" : [ {\"parameter\":\"0\",\"term\":\"y1*x0\"} ] ,"
        "\"description\": \"[\\\"\", \"truncation\": {\"max_weight\": null},"
        "\"parameters\":[\"5e-1\"],\"sites\":2.0,\"basis\":\"pauli\","
        "\"schema\":\"evenarm.problem/1\"}\r\n";
    cr_expect_str_eq(text_of(problem_of(other, NULL)), clean);

    char wide[2048] = "\xFF\xFE";
    for (size_t i = 0; clean[i]; i++)
        wide[2 + 2 * i] = clean[i];
    struct error error;
    struct problem *problem = problem_parse(wide, 2 + 2 * strlen(clean), "in", &error);
    cr_assert(problem, "%s", error.message);
    cr_expect_str_eq(text_of(problem), clean);
}

Test(problem_json, channels_are_read_and_written)
{
    const char *entry = "{\"channel\": \"amplitude_damping\", \"site\": 1, \"p\": 0.25}";
    expect_contains(text_of(problem_of(test_format(HEAD "\"gates\": [%s]}", entry), NULL)), entry);
    static const char *const cases[][2] = {
        {"\"bitflip\", \"site\": 0, \"p\": 0", "in:2:11: gates[0]: unknown channel \"bitflip\""},
        {"\"bit_flip\", \"site\": 2, \"p\": 0", "\"site\" must be a whole number from 0 to 1"},
        {"\"bit_flip\", \"site\": 0, \"p\": 1.5", "probability is from 0 to 1, not 1.5"},
        {"\"bit_flip\", \"site\": 0", "\"p\" must be a number"},
        {"1, \"site\": 0, \"p\": 0", "must be a name"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++)
        expect_contains(
            refusal_of(test_format(HEAD "\"gates\": [{\"channel\": %s}]}", cases[i][0])),
            cases[i][1]);
}

Test(problem_json, refusals_name_the_place_and_the_cause)
{
    static const char *const cases[][2] = {
        {"\"state\": []}", "in: the key \"gates\" is missing"},
        {"\"gate\": []}", "in:2:1: unknown key \"gate\"; did you mean \"gates\"?"},
        {"\"sites\": 3}", "in:2:1: the key \"sites\" comes twice"},
        {"\"gates\": {}}", "in:2:10: \"gates\" must be a list"},
        {"\"gates\": []} x", "in:2:14: not valid JSON: text follows"},
        {"\"gates\": [{\"term\": \"X0\", \"angle\": 1},\n]}", "in:3:1: not valid JSON"},
        {"\"gates\": [{\"term\": \"X0\", \"angle\": 1}\n{}]}",
         "in:3:1: not valid JSON: expected ','"},
        {"\"gates\": [{\"term\": \"X0\", \"angle\": NaN}]}", "not valid JSON"},
        {"\"gates\": [{\"term\": \"X0", "the file ends too early"},
        {"\"gates\": [{\"term\": \"X0\", \"angle\": 1},\n {\"term\": \"X2\", \"angle\": 1}]}",
         "in:3:2: gates[1]: \"X2\" is out of range: the sites are 0 to 1"},
        {"\"gates\": [{\"term\": \"X0 Z0\", \"angle\": 1}]}", "site 0 comes twice"},
        {"\"gates\": [{\"term\": \"m0 m1\", \"angle\": 1}]}", "\"m0\" is not a Pauli factor"},
        {"\"gates\": [{\"term\": \"\", \"angle\": 1}]}", "a term is missing"},
        {"\"gates\": [{\"term\": \"X0\"}]}", "either \"angle\" or \"parameter\""},
        {"\"gates\": [{\"term\": \"X0\", \"angle\": \"0,5\"}]}", "\"angle\" must be a number"},
        {"\"gates\": [{\"term\": \"X0\", \"angle\": 1, \"scale\": 2}]}", "\"scale\" goes with"},
        {"\"gates\": [{\"term\": \"X0\", \"angel\": 1}]}", "did you mean \"angle\"?"},
        {"\"gates\": [{\"term\": \"X0\", \"parameter\": 0}]}", "\"parameters\" has none"},
        {"\"parameters\": [1], \"gates\": [{\"term\": \"X0\", \"parameter\": 1}]}", "from 0 to 0"},
        {"\"gates\": [], \"state\": [0, 1, 1]}", "state[2]: site 1 comes twice"},
        {"\"gates\": [], \"state\": [-1]}", "an occupied site must be"},
        {"\"gates\": [], \"observable\": [{\"term\": \"I\", \"coeff\": null}]}",
         "\"coeff\" must be"},
        {"\"gates\": [], \"truncation\": {\"min_coeff\": -1}}", "cannot be negative"},
        {"\"gates\": [], \"truncation\": {\"max_weight\": 1.5}}", "must be a whole number"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++)
        expect_contains(refusal_of(test_format(HEAD "%s", cases[i][0])), cases[i][1]);
    expect_contains(refusal_of("{\"schema\": \"evenarm.problem/2\", \"new\": 1}"), "upgrade");
    expect_contains(refusal_of("[1]"), "expected a JSON object");
    expect_contains(refusal_of("{\"schema\": \"evenarm.problem/1\", \"basis\": \"majorana\", "
                               "\"sites\": 1, \"gates\": [{\"term\": \"m1 m0\", \"angle\": 1}]}"),
                    "must ascend");
}
