/* The core against the oracles and the stored values, alone and on real ranks. */
#include "schemas/util/buffer.h"
#include "schemas/util/file.h"
#include "tests/engine/helpers.h"
#include "tests/engine/oracle/agreement.h"
#include "tests/engine/oracle/random_problem.h"
#include "tests/engine/oracle/state_vector.h"

#include <stdlib.h>

TestSuite(agreement, .init = engine_scratch_enter, .fini = scratch_leave);

/* Rows of expected.json. */
enum {
    SMALL_ROWS = 3,
    KICKED_COARSE = 3,
    KICKED_WEIGHT_8 = 4,
    KICKED_WEIGHT_10 = 5,
    TILTED = 8,
    HUBBARD = 9,
};

static void add_reference(struct buffer *words, const char *path, const json_t *row,
                          const char *geometry_and_variants)
{
    char *text = json_dumps(row, JSON_COMPACT);
    cr_assert(text);
    buffer_puts(words, " reference ");
    buffer_put_shell_word(words, path);
    buffer_putc(words, ' ');
    buffer_put_shell_word(words, text);
    buffer_printf(words, " %s", geometry_and_variants);
    free(text);
}

static void add_row(struct buffer *words, size_t index, int partitions, int threads, int variant,
                    int variants)
{
    const json_t *stored = scratch_read_json(test_source("tests/engine/data/expected.json"));
    const json_t *row = json_array_get(json_object_get(stored, "cases"), index);
    const char *folder = index < SMALL_ROWS ? "tests/engine/data" : "campaigns/problems";
    const char *file = json_string_value(json_object_get(row, "file"));
    add_reference(words, test_source(test_format("%s/%s", folder, file)), row,
                  test_format("%d %d %d %d", partitions, threads, variant, variants));
}

static void add_small_rows(struct buffer *words, int partitions)
{
    for (size_t row = 0; row < SMALL_ROWS; row++)
        add_row(words, row, partitions, 1, 0, AGREEMENT_VARIANTS);
}

static void expect_all_pass(int ranks, struct buffer *words, int checks)
{
    struct outcome outcome =
        shell("%s engine-agrees %s", ranks ? test_format(MPIRUN " -n %d", ranks) : "",
              buffer_text(words));
    expect_status(outcome, 0);
    cr_expect_str_eq(outcome.out, test_format("%d passed, 0 failed\n", checks));
    buffer_release(words);
}

Test(agreement, random_problems_follow_the_rule)
{
    struct error error;
    for (uint64_t seed = 0; seed < 500; seed++)
        cr_assert(agreement_on_seed(seed, MPI_COMM_NULL, &error), "%s", error.message);
}

Test(agreement, untruncated_problems_equal_the_state_vector)
{
    for (uint64_t seed = 0; seed < 40; seed++) {
        struct random_shape format = {.sites = 7, .active = 7, .most_factors = 4, .gates = 60};
        struct problem *problem = random_problem_create(seed, format);
        cr_expect_float_eq(propagated(problem), state_vector_value(problem, problem->parameters),
                           1e-10, "seed %d", (int)seed);
        problem_destroy(problem);
    }
}

/* The published values never need a Clifford's rescue, so the random problems must. */
Test(agreement, a_missing_rescue_would_be_noticed)
{
    int noticed = 0;
    for (uint64_t seed = 0; seed < 100; seed++) {
        struct problem *problem = random_problem_create(seed, random_shape_pick(seed));
        struct core_options options = agreement_options(seed, 3, 1);
        struct error error;
        noticed += !agreement_with_literal(problem, &options, LITERAL_NO_CLIFFORD_RESCUE,
                                           MPI_COMM_NULL, &error);
        problem_destroy(problem);
    }
    cr_expect_geq(noticed, 5);
}

Test(agreement, stored_values_on_one_rank)
{
    struct buffer words = {0};
    const int partitions[] = {1, 2, 3, 8};
    for (int i = 0; i < 4; i++) {
        add_small_rows(&words, partitions[i]);
        add_row(&words, KICKED_COARSE, partitions[i], 1, 3 * i, 3);
    }
    add_row(&words, KICKED_WEIGHT_8, 8, 1, 2, 1);
    add_row(&words, KICKED_COARSE, 8, 2, 2, 1);
    expect_all_pass(0, &words, 4 * (SMALL_ROWS * AGREEMENT_VARIANTS + 3) + 2);
}

Test(agreement, two_ranks)
{
    struct buffer words = {0};
    add_small_rows(&words, 1);
    add_small_rows(&words, 4);
    add_row(&words, KICKED_COARSE, 1, 1, 2, 1);
    add_row(&words, KICKED_COARSE, 4, 1, 9, 1);
    buffer_puts(&words, " seeds 1000 100");
    expect_all_pass(2, &words, 2 * SMALL_ROWS * AGREEMENT_VARIANTS + 2 + 100);
}

Test(agreement, three_ranks)
{
    struct buffer words = {0};
    add_small_rows(&words, 1);
    add_row(&words, KICKED_COARSE, 1, 1, 4, 1);
    buffer_puts(&words, " seeds 2000 100");
    expect_all_pass(3, &words, SMALL_ROWS * AGREEMENT_VARIANTS + 1 + 100);
}

Test(agreement, lithium_hydride)
{
    const json_t *stored = scratch_read_json(test_outside("molecules/expected.json"));
    struct buffer words = {0};
    add_reference(&words, test_outside("molecules/lih.json"), json_object_get(stored, "lih.json"),
                  "4 1 2 1");
    expect_all_pass(0, &words, 1);
}

Test(agreement, large_stored_values)
{
    if (!getenv("EVENARM_LONG_TESTS"))
        cr_skip_test("takes a minute or two; set EVENARM_LONG_TESTS=1");
    struct buffer words = {0};
    add_row(&words, KICKED_WEIGHT_8, 4, 1, 0, AGREEMENT_VARIANTS);
    add_row(&words, KICKED_WEIGHT_10, 4, 1, 2, 1);
    add_row(&words, TILTED, 4, 1, 2, 1);
    add_row(&words, HUBBARD, 4, 1, 2, 1);
    expect_all_pass(2, &words, AGREEMENT_VARIANTS + 3);
}
