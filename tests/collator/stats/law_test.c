#include "collator/stats/law.h"

#include "schemas/util/array.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double steps[] = {2, 4, 8, 16, 32, 64};

#define FIT(...)                                               \
    law_fit((struct law_rungs){steps, (double[]){__VA_ARGS__}, \
                               sizeof((double[]){__VA_ARGS__}) / sizeof(double), true})

static void expect_law(struct law law, const char *growth, const char *words)
{
    struct buffer text = {0};
    law_put(&text, &law);
    cr_expect_str_eq(buffer_text(&text), words);
    cr_expect_str_eq(law.term_count ? law_growth(&law) : "", growth);
    buffer_release(&text);
}

Test(law, exact_laws_are_named)
{
    expect_law(FIT(128, 256, 512, 1024), "P", "64 P");
    expect_law(FIT(128, 256, 512), "P", "64 P");
    expect_law(FIT(64, 192, 448, 960), "P", "64 P - 64");
    expect_law(FIT(32, 128, 512, 2048), "P^2", "8 P^2");
    expect_law(FIT(24, 48, 72, 96), "log P", "24 log P");
    expect_law(FIT(7, 7, 7, 7), "1", "7");
    expect_law(FIT(800, 400, 200, 100), "1/P", "1600/P");
    expect_law(FIT(1000008, 1000016, 1000032, 1000064), "P", "4 P + 1000000");
    expect_law(FIT(0x1p27 + 4224, 0x1p26 + 4352, 0x1p25 + 4608, 0x1p24 + 5120), "P",
               "64 P + 4096 + 268435456/P");
    expect_law(FIT(152, 268, 692, 2308), "P^2", "8 P^2 + 10 P + 100");
}

Test(law, a_small_table_is_found_inside_a_large_block_and_predicted_to_the_byte)
{
    struct law law = FIT(0x1p33 + 8, 0x1p32 + 16, 0x1p31 + 32, 0x1p30 + 64);
    expect_law(law, "P", "4 P + 17179869184/P");
    struct law_prediction predicted = law_predict(&law, 4096);
    cr_expect_eq(round(predicted.value), 0x1p22 + 4 * 4096);
    cr_expect_eq(predicted.low, predicted.high);
}

Test(law, what_does_not_fit_has_no_law)
{
    expect_law(FIT(128, 256), "", "no law");
    expect_law(FIT(128, 256, 512, 2000), "", "no law"); /* only the unseen rung tells */
    expect_law(FIT(0, 0, 0, 4096), "", "no law");
    expect_law(FIT(1024, 1024, 2048, 2048), "", "no law");
    expect_law(FIT(0, 0, 0, 0), "", "no law");
    expect_law(FIT(-1, -2, -4, -8), "", "no law");
    /* Within 1% of a constant, but rising at every rung. */
    expect_law(FIT(1000000, 1003000, 1003500, 1009000), "", "no law");
    struct law none = FIT(1, 2);
    cr_expect(isnan(law_predict(&none, 64).value));
}

Test(law, a_close_fit_has_a_range_that_widens)
{
    struct law law = FIT(630000, 397000, 251000, 157000);
    cr_assert_str_eq(law_growth(&law), "P^-2/3");
    struct law_prediction near = law_predict(&law, 32);
    struct law_prediction far = law_predict(&law, 4096);
    cr_expect(far.low < 1e6 / 256 && 1e6 / 256 < far.high);
    cr_expect(near.high > near.low && far.high / far.low > near.high / near.low);
}

Test(law, an_array_that_does_not_divide_evenly_never_rises)
{
    for (int count = 100000; count < 100064; count++) {
        double values[4];
        for (size_t i = 0; i < ARRAY_COUNT(values); i++)
            values[i] = 8 * ceil(count / steps[i]);
        struct law law = law_fit((struct law_rungs){steps, values, ARRAY_COUNT(values), true});
        cr_expect(law.term_count > 0 && law_direction(&law) <= 0, "%d elements", count);
    }
}

/* Four noisy values can fall on a second term by chance, so the rate is bounded, not zero. */
Test(law, noise_of_a_percent_seldom_gives_a_wrong_law)
{
    static const struct {
        double power;
        const char *growth;
    } truths[] = {{-1, "1/P"}, {-0.5, "P^-1/2"}, {0, "1"}, {1, "P"}, {2, "P^2"}};
    unsigned short seed[3] = {1, 2, 3};
    int right = 0;
    int wrong = 0;
    for (size_t trial = 0; trial < 2000; trial++) {
        size_t truth = trial % ARRAY_COUNT(truths);
        double values[4];
        for (size_t i = 0; i < ARRAY_COUNT(values); i++)
            values[i] = 1e6 * pow(steps[i], truths[truth].power) * (0.99 + 0.02 * erand48(seed));
        struct law law = law_fit((struct law_rungs){steps, values, ARRAY_COUNT(values), true});
        bool is_right = law.term_count && strcmp(law_growth(&law), truths[truth].growth) == 0;
        right += is_right;
        wrong += law.term_count && !is_right;
    }
    cr_expect_gt(right, 1800);
    cr_expect_leq(wrong, 10, "%d right, %d wrong", right, wrong);
}
