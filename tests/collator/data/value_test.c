#include "collator/data/value.h"
#include "schemas/util/random.h"
#include "schemas/util/string_map.h"
#include "tests/support/support.h"

static struct value calculate(char operation, struct value left, struct value right)
{
    struct value result;
    struct error error;
    cr_assert(value_calculate(operation, left, right, &result, &error), "%s", error.message);
    return result;
}

static struct value random_fraction(uint64_t *seed)
{
    return calculate('/', value_integer((int64_t)random_below(seed, 20001) - 10000),
                     value_integer((int64_t)random_below(seed, 999) + 1));
}

Test(value, fractions_obey_the_laws_that_doubles_break)
{
    uint64_t seed = 1;
    for (int i = 0; i < 500; i++) {
        struct value a = random_fraction(&seed);
        struct value b = random_fraction(&seed);
        struct value c = random_fraction(&seed);
        struct value left = calculate('*', a, calculate('+', b, c));
        struct value right = calculate('+', calculate('*', a, b), calculate('*', a, c));
        cr_assert(left.numerator == right.numerator && left.denominator == right.denominator);
        cr_assert_eq(value_compare(calculate('-', calculate('+', a, b), b), a), 0);
        cr_assert_eq(value_compare(a, b), value_compare(calculate('-', a, b), value_integer(0)));
    }
}

Test(value, an_integer_is_not_rounded_to_meet_a_real)
{
    cr_expect_eq(value_compare(value_integer((INT64_C(1) << 53) + 1), value_real(0x1p53)), 1);
    cr_expect_eq(value_compare(value_real(0x1p63), value_integer(INT64_MAX)), 1);
    cr_expect_eq(value_compare(value_integer(INT64_MIN), value_real(-0x1p63)), 0);
    cr_expect_eq(value_compare(value_integer(INT64_MAX), value_real(1e300)), -1);
}

Test(value, a_median_is_exact_where_it_can_be)
{
    struct value even[] = {value_integer(4), value_integer(1), value_integer(9), value_integer(3)};
    struct value median = value_median(even, 4);
    cr_expect(median.numerator == 7 && median.denominator == 2);
    struct value huge[] = {value_integer(INT64_MAX), value_integer(INT64_MAX)};
    cr_expect_eq(value_median(huge, 2).numerator, INT64_MAX);
}

Test(names, keep_their_numbers_as_the_table_grows)
{
    struct string_map names = {0};
    cr_expect_eq(string_map_find(&names, ""), STRING_MAP_NONE);
    for (size_t i = 0; i < 600; i++)
        cr_assert_eq(string_map_add(&names, test_format("name %zu", i % 300)), i % 300);
    cr_expect_eq(string_map_find(&names, "name 299"), 299);
    cr_expect_eq(string_map_find(&names, "name 300"), STRING_MAP_NONE);
    string_map_release(&names);
}
