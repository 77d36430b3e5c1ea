#include "collator/data/builder.h"
#include "collator/expr/expr.h"
#include "schemas/util/array.h"
#include "tests/support/support.h"

static struct dataset *data;
static struct arena arena;

/* In rep r, arm a has size_bytes = 100 (a + 1) + r. */
static void build(void)
{
    static const char *const arms[] = {"old", "new-arm", "reference"};
    const struct dataset_setting variables[] = {{"ranks", "4"}, {"model", "ising"}};
    const struct dataset_setting config[] = {{"layout", "sparse"}, {"pruned", "true"}};
    struct dataset_builder *builder = dataset_builder_create("run", "name", "", true);
    (void)dataset_builder_cell(builder, "c", 3, variables, 2);
    static const char *const metrics[] = {"size_bytes", "big", "time_seconds", "pinned"};
    for (size_t i = 0; i < ARRAY_COUNT(metrics); i++)
        (void)dataset_builder_metric(builder, metrics[i], NULL);
    for (size_t arm = 0; arm < ARRAY_COUNT(arms); arm++) {
        (void)dataset_builder_arm(builder, arms[arm], arm ? 0 : DATASET_NONE, false);
        for (int rep = 0; rep < 3; rep++) {
            struct dataset_value values[] = {{3, true, .integer = 1},
                                             {0, true, .integer = 100 * ((int64_t)arm + 1) + rep},
                                             {1, true, .integer = INT64_MAX - (int64_t)arm},
                                             {2, false, .real = 0.1}};
            struct dataset_launch launch = {.arm = arm,
                                            .rep = rep,
                                            .identity = arm ? "1e3" : "1000",
                                            .values = values,
                                            .value_count = ARRAY_COUNT(values),
                                            .config = config,
                                            .config_count = ARRAY_COUNT(config)};
            dataset_builder_launch(builder, &launch, true);
        }
    }
    data = dataset_builder_finish(builder);
    cr_assert_not_null(data);
}

static void release(void)
{
    dataset_destroy(data);
    arena_release(&arena);
}

TestSuite(expr, .init = build, .fini = release);

/* The value in rep 0 of the second arm, or the message. */
static const char *outcome(const char *text)
{
    struct error error;
    struct value value;
    struct expr_scope scope = {
        .data = data, .rep = data->cells[0].reps, .arm = 1, .reference = data};
    const struct expr *expr = expr_parse(&arena, text, (struct place){"c.yaml", 3, 9}, &error);
    if (!expr || !expr_check_names(expr, data, &error) ||
        !expr_evaluate(expr, &scope, &value, &error))
        return test_format("error: %s", error.message);
    struct buffer shown = {0};
    value_put_exact(&shown, value);
    const char *copy = test_format("%s", buffer_text(&shown));
    buffer_release(&shown);
    return copy;
}

Test(expr, values)
{
    static const char *const cases[][2] = {
        {"1 + 2 * 3 - 4", "3"},
        {"10 - 3 - 2", "5"},
        {"12 / 2 / 3", "2"},
        {"7 / 2", "7/2"},
        {"1 / 3 * 3 == 1", "true"},
        {"0.1 + 0.2 == 0.3", "true"},
        {"-2 * -3", "6"},
        {"1e-4", "1/10000"},
        {"1e-300 > 0", "true"},
        {"1.5 KiB + 2B", "1538"},
        {"250ms + 50%", "3/4"},
        {"abs(3 - 5) + abs(2) + min(1, 2) + max(10, 20)", "25"},
        {"true or false and false", "true"},
        {"not 1 > 2 and 2 >= 2 and 2 <= 2 and 1 != 2 and 1 < 2", "true"},
        {"0 == 0 or 1 / 0 > 1", "true"},
        {"old.big - \"new-arm\".big", "1"},
        {"old.big == 'new-arm'.big", "false"},
        {"old.big == 9223372036854775807", "true"},
        {"old.big / 7 * 7 == old.big", "true"},
        {"old.time_seconds == 0.1", "true"},
        {"`old`.`size_bytes`\n + `size_bytes`", "300"},
        {"arm.size_bytes / baseline.size_bytes", "2"},
        {"cell.ranks * ranks + rep + cell.reps", "19"},
        {"cell.name == 'c' and model == \"ising\"", "true"},
        {"'it''s'", "it's"},
        {"old.config.layout == 'sparse' and config.pruned", "true"},
        {"old.identity == identity", "false"}, /* as text: 1000 is not 1e3 */
        {"old.pinned", "false"},               /* whatever the program's own metric says */
        {"old.pinned == 0", "true"},
        {"median(old.size_bytes)", "101"},
        {"reference.size_bytes", "300"},
        {"reference.old.size_bytes", "101"},
        {"reference.arm.size_bytes", "201"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        const char *found = outcome(cases[i][0]);
        cr_expect_str_eq(found, cases[i][1], "%s gave %s", cases[i][0], found);
    }
}

Test(expr, errors)
{
    static const char *const cases[][2] = {
        {"", "c.yaml:3:9: expected a number"},
        {"1 +", "at the end of: 1 +"},
        {"(1", "expected )"},
        {"1 2", "expected an operator, at \"2\""},
        {"1 = 1", "write =="},
        {"true && true", "write the words"},
        {"1 < 2 < 3", "do not chain"},
        {"'old.big' == 'new.big'", "quote each part"},
        {"'old", "never closed"},
        {"3GB", "unknown unit"},
        {"9223372036854775808", "64 bits"},
        {"1e999", "finite"},
        {"system('id')", "unknown function"},
        {"median(median(big))", "cannot hold another"},
        {"new-arm.big", "write \"new-arm\".METRIC"},
        {"odl.big", "did you mean \"old\"?"},
        {"old.a.b", "too many dots"},
        {"old.size_byte", "did you mean \"size_bytes\"?"},
        {"true or old.absent > 0", "no metric \"absent\""},
        {"cell.absent", "no variable"},
        {"old.big + 1", "overflow"},
        {"old.big * 2 / 2", "overflow"},
        {"abs(-old.big - 1)", "overflow"},
        {"1e300 * 1e300", "overflow"},
        {"1 / (old.size_bytes - 100)", "division by zero"},
        {"1 and true", "not a condition"},
        {"old.identity + 1", "not a number"},
        {"old.identity == 1000", "compares text"},
        {"old.identity < identity", "only == and !="},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        expect_contains(outcome(cases[i][0]), "error: ");
        expect_contains(outcome(cases[i][0]), cases[i][1]);
    }
}

static const char *repeated(const char *head, size_t count, const char *tail)
{
    struct buffer text = {0};
    for (size_t i = 0; i < count; i++)
        buffer_puts(&text, head);
    const char *copy = test_format("%s%s", buffer_text(&text), tail);
    buffer_release(&text);
    return copy;
}

Test(expr, limits)
{
    cr_expect_str_eq(outcome(repeated("-", EXPR_MAX_DEPTH, "1")), "1");
    expect_contains(outcome(repeated("-", EXPR_MAX_DEPTH + 1, "1")), "limit of 64");
    expect_contains(outcome(repeated("(", 2000, "1")), "limit of 64");
    expect_contains(outcome(repeated("not ", 1000, "true")), "limit of 64");
    cr_expect_str_eq(outcome(repeated("1+", 2047, "1")), "2048");
    expect_contains(outcome(repeated("1+", 2048, "1")), "limit of 4096");
    expect_contains(outcome(repeated("median(big)-", EXPR_MAX_MEDIANS + 1, "1")), "limit of 16");
}

static const struct expr *parse(const char *text)
{
    struct error error;
    const struct expr *expr = expr_parse(&arena, text, (struct place){0}, &error);
    cr_assert_not_null(expr, "%s", error.message);
    return expr;
}

Test(expr, units_follow_the_arithmetic)
{
    cr_expect_eq(parse("(a.x_bytes - 1) / a.world")->unit, UNIT_BYTES);
    cr_expect_eq(parse("2 * median(x_seconds)")->unit, UNIT_SECONDS);
    cr_expect_eq(parse("a.x_bytes / b.x_bytes")->unit, UNIT_NONE);
    cr_expect_eq(parse("x_bytes / x_seconds")->unit, UNIT_NONE);
    cr_expect_eq(parse("x_bytes / 1MiB")->unit, UNIT_NONE);
}

Test(expr, a_summary_spans_the_reps)
{
    struct expr_scope scope = {.data = data, .arm = 1};
    struct expr_summary summary;
    struct error error;
    cr_assert(expr_summarize(parse("size_bytes - median(size_bytes)"), &scope, &summary, &error));
    cr_expect(summary.count == 3 && summary.least.numerator == -1 &&
              summary.median.numerator == 0 && summary.most.numerator == 1);
}
