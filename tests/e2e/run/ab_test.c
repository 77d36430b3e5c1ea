#include "tests/e2e/run/launches.h"

#include "schemas/util/file.h"

TestSuite(ab, .init = scratch_enter, .fini = scratch_leave);

static json_t *comparison(size_t index)
{
    json_t *found =
        json_array_get(json_object_get(scratch_read_json("verdict.json"), "comparisons"), index);
    cr_assert(found, "%s", scratch_read("verdict.json"));
    return found;
}

static const char *member(size_t index, const char *name)
{
    return json_string_value(json_object_get(comparison(index), name));
}

Test(ab, stops_by_itself_once_the_verdict_is_known_and_leaves_nothing)
{
    struct outcome outcome =
        shell("mkdir tmp; TMPDIR=tmp evenarm ab --json - --metric 'size=([0-9]+)' --compare size "
              "'echo 100' 'echo 150' > verdict.json");
    expect_status(outcome, 0);
    cr_expect_str_eq(member(0, "verdict"), "higher");
    cr_expect_float_eq(json_number_value(json_object_get(comparison(0), "ratio")), 1.5, 1e-12);
    cr_expect_lt(json_integer_value(json_object_get(comparison(0), "pairs")), 40);
    cr_expect_str_eq(shell("ls -A tmp").out, "");
}

Test(ab, resuming_a_settled_run_adds_nothing)
{
    const char *command =
        "evenarm ab --out out --metric 'size=([0-9]+)' --compare size 'echo 1' 'echo 2'";
    expect_status(shell("%s", command), 0);
    size_t count = launches_read("out").count;
    cr_expect_eq(count % 4, 0);
    expect_status(shell("%s", command), 0);
    cr_expect_eq(launches_read("out").count, count);
}

Test(ab, equal_commands_need_null)
{
    expect_status(shell("evenarm ab --reps 2 true true"), 3);
    expect_status(shell("evenarm ab --reps 2 --null true true"), 0);
    expect_status(shell("evenarm ab --reps 2 --null true"), 0);
}

Test(ab, a_command_is_text_to_yaml_and_to_variables)
{
    scratch_write("script",
                  "evenarm ab --reps 1 true \"echo '{rep} {{x}} #: \\\"é\\\"' > said\"\n");
    expect_status(shell("sh script"), 0);
    cr_expect_str_eq(scratch_read("said"), "{rep} {{x}} #: \"é\"\n");
}

Test(ab, bad_usage_is_named)
{
    static const char *const cases[][2] = {
        {"", "give the commands"},
        {"true", "give two commands"},
        {"--reps 0 true false", "reps"},
        {"--pin tight true false", "tight"},
        {"--build make true false", "--build needs --refs"},
        {"true \"echo 'open\"", "quote"},
        {"true no-such-program", "is not on PATH"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct outcome outcome = shell("evenarm ab %s", cases[i][0]);
        expect_status(outcome, 2);
        expect_contains(outcome.err, cases[i][1]);
    }
}

/* Three commits, whose program prints 10, 20 and 40, and a fourth state that is not committed. */
static void make_repository(void)
{
    expect_status(
        shell("git init -q -b main . && git config user.email a@example.org && "
              "git config user.name A && for size in 10 20 40; do echo \"echo $size\" > source; "
              "git add source && git commit -qm $size && git checkout -qB work; done && "
              "echo 'echo 5' > source"),
        0);
}

#define MEASURE_SIZE                                                                     \
    "--reps 2 --build 'cp source built' --metric 'size=([0-9]+)' --compare size --json " \
    "verdict.json 'sh built'"

static void expect_ratio(size_t index, double ratio)
{
    cr_expect_float_eq(json_number_value(json_object_get(comparison(index), "ratio")), ratio, 1e-12,
                       "%s", scratch_read("verdict.json"));
}

Test(ab, takes_two_refs_to_a_verdict_without_touching_the_checkout)
{
    make_repository();
    expect_status(shell("evenarm ab --refs main..HEAD --working-tree " MEASURE_SIZE), 0);
    cr_expect_str_eq(member(0, "baseline"), "main");
    cr_expect_str_eq(member(0, "arm"), "HEAD");
    expect_ratio(0, 4);
    expect_ratio(1, 0.5);
    cr_expect(!file_exists("built"));
}

Test(ab, a_stack_reads_step_by_step_and_end_to_end)
{
    make_repository();
    expect_status(shell("evenarm ab --refs main...HEAD --stack " MEASURE_SIZE), 0);
    expect_ratio(0, 2);
    expect_ratio(1, 2);
    expect_ratio(2, 4);
}

Test(ab, a_red_gate_stops_it_before_any_launch)
{
    make_repository();
    expect_status(
        shell("evenarm ab --refs main..HEAD --test 'grep 10 source' --out .out " MEASURE_SIZE), 1);
    cr_expect_eq(launches_read(".out").count, 0);
}
