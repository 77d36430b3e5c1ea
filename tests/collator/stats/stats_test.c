/* Reference values are from SciPy 1.17: binomtest, quantile_test, mannwhitneyu and betaln. */
#include "collator/stats/stats.h"
#include "schemas/util/array.h"
#include "schemas/util/random.h"
#include "schemas/util/sort.h"
#include "tests/support/support.h"

#include <math.h>
#include <stdlib.h>

struct known_p {
    size_t lower;
    size_t higher;
    double p;
};

static void expect_close(double found, double wanted)
{
    cr_expect(fabs(found - wanted) <= 1e-9 * wanted, "%.17g is not %.17g", found, wanted);
}

Test(sign, small_counts_are_exact)
{
    cr_expect(sign_p(SIGN_FIXED, 6, 0) == 0.03125);
    cr_expect(sign_p(SIGN_FIXED, 1, 5) == 0.21875);
    cr_expect(sign_p(SIGN_FIXED, 15, 5) == 0.04138946533203125);
    cr_expect(sign_p(SIGN_FIXED, 0, 1) == 1);
    cr_expect(sign_p(SIGN_FIXED, 3, 3) == 1);
    cr_expect(sign_p(SIGN_FIXED, 0, 0) == 1);
}

Test(sign, large_counts_match_scipy)
{
    static const struct known_p cases[] = {
        {40, 13, 0.0002685401188191605},        {40, 14, 0.0005354355028570622},
        {61, 39, 0.035200200217704855},         {450, 550, 0.0017305360849763027},
        {24700, 25300, 0.0073878345180358905},  {25001, 24999, 0.9964317696088923},
        {22000, 28000, 6.334149013765127e-159},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++)
        expect_close(sign_p(SIGN_FIXED, cases[i].lower, cases[i].higher), cases[i].p);
    cr_expect_gt(sign_p(SIGN_FIXED, 0, 50000), 0, "a p is never 0");
}

Test(sign, anytime_p_matches_scipy)
{
    static const struct known_p cases[] = {{7, 0, 0.03729603729603731},
                                           {0, 6, 0.06926406926406928},
                                           {3, 17, 0.025612218328763262},
                                           {400, 600, 7.135577094031049e-08}};
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++)
        expect_close(sign_p(SIGN_ANYTIME, cases[i].lower, cases[i].higher), cases[i].p);
}

/* The chance that a fair coin is ever called biased, with a look after each of 500 throws. */
static double chance_of_ever_rejecting(enum sign_rule rule)
{
    enum {
        THROWS = 500
    };
    double alive[THROWS + 1] = {1};
    double rejected = 0;
    for (size_t count = 1; count <= THROWS; count++) {
        for (size_t heads = count + 1; heads-- > 0;) {
            alive[heads] = (alive[heads] + (heads > 0 ? alive[heads - 1] : 0)) / 2;
            if (alive[heads] > 0 && sign_p(rule, heads, count - heads) < 0.05) {
                rejected += alive[heads];
                alive[heads] = 0;
            }
        }
    }
    return rejected;
}

Test(sign, only_the_anytime_rule_survives_repeated_looks)
{
    cr_expect_lt(chance_of_ever_rejecting(SIGN_ANYTIME), 0.05);
    cr_expect_gt(chance_of_ever_rejecting(SIGN_FIXED), 0.25);
}

Test(sign, a_family_needs_more_than_log2_of_40_m_pairs)
{
    for (int m = 1; m <= 5000; m++)
        cr_assert_eq(sign_pairs_needed(SIGN_FIXED, 0.05 / m), (size_t)log2(40.0 * m) + 1, "%d", m);
    cr_expect_eq(sign_pairs_needed(SIGN_ANYTIME, 0.05), 7);
}

Test(sign, intervals_match_scipy)
{
    static const struct {
        size_t count;
        double low;
        double coverage;
    } cases[] = {{6, 1, 0.96875},
                 {8, 1, 0.9921875},
                 {9, 2, 0.9609375},
                 {20, 6, 0.9586105346679688},
                 {100, 40, 0.9647997997822951},
                 {1001, 470, 0.9500154764972456},
                 {50000, 24781, 0.9503860063767076}};
    static double values[50000];
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        size_t count = cases[i].count;
        for (size_t j = 0; j < count; j++)
            values[j] = (double)(count - j);
        struct interval interval = sign_interval(SIGN_FIXED, values, count, 0.05);
        cr_expect(interval.estimate == (double)(count + 1) / 2);
        cr_expect(interval.low == cases[i].low);
        cr_expect(interval.high == (double)count + 1 - cases[i].low);
        expect_close(interval.coverage, cases[i].coverage);
    }
    struct interval five = sign_interval(SIGN_FIXED, values, 5, 0.05);
    cr_expect(five.estimate == 3 && isnan(five.low) && isnan(five.high));
    cr_expect(isnan(sign_interval(SIGN_FIXED, values, 0, 0.05).estimate));
}

Test(holm, steps_down_and_never_falls)
{
    double p[] = {0.04, 0.01, 0.03, 0.005, 0.6, 0.7};
    const double wanted[] = {0.12, 0.05, 0.12, 0.03, 1, 1};
    holm_adjust(p, ARRAY_COUNT(p));
    for (size_t i = 0; i < ARRAY_COUNT(p); i++)
        expect_close(p[i], wanted[i]);
}

Test(holm, a_test_that_was_not_made_still_counts)
{
    double p[] = {NAN, 0.03125, NAN};
    holm_adjust(p, ARRAY_COUNT(p));
    cr_expect(isnan(p[0]) && p[1] == 0.09375 && isnan(p[2]));
}

static struct sample sorted(double *values, size_t count)
{
    sort_reals(values, count);
    return (struct sample){values, count};
}

static void expect_rank_test(struct sample baseline, struct sample arm, double p, int direction)
{
    struct rank_test test = unpaired_test(baseline, arm);
    expect_close(test.p, p);
    cr_expect_eq(test.direction, direction);
    test = unpaired_test(arm, baseline);
    expect_close(test.p, p);
    cr_expect_eq(test.direction, -direction);
}

Test(unpaired, matches_scipy)
{
    double first[] = {.80, .83, 1.89, 1.04, 1.45, 1.38, 1.91, 1.64, .73, 1.46};
    double second[] = {1.15, .88, .90, .74, 1.21};
    expect_rank_test(sorted(first, 10), sorted(second, 5), 0.2544122544122544, -1);

    double tied[] = {1, 1, 2, 2, 3, 5};
    double also_tied[] = {2, 3, 3, 5, 5, 8, 8};
    expect_rank_test(sorted(tied, 6), sorted(also_tied, 7), 0.06177156177156177, 1);

    double many[60];
    double more[45];
    for (int i = 0; i < 60; i++)
        many[i] = 100 + i * 7 % 23;
    for (int i = 0; i < 45; i++)
        more[i] = 103 + i * 5 % 19;
    expect_rank_test(sorted(many, 60), sorted(more, 45), 0.6222764602321024, 1);
}

Test(unpaired, three_against_three_proves_nothing_even_with_ties)
{
    double ones[] = {1, 1, 1};
    double twos[] = {2, 2, 2};
    expect_rank_test(sorted(ones, 3), sorted(twos, 3), 0.1, 1);
    expect_rank_test(sorted(ones, 3), sorted(ones, 3), 1, 0);
    expect_close(unpaired_least_p(3, 3), 0.1);
}

static struct sample draw(uint64_t *seed, double *values, size_t count, double scale)
{
    for (size_t i = 0; i < count; i++)
        values[i] = scale / sqrt(1 - random_unit(seed));
    return sorted(values, count);
}

Test(unpaired, ratio_is_the_median_of_all_ratios)
{
    /* The usual tables of U: the largest that is significant at 5%, two-sided. */
    static const size_t cases[][3] = {
        {4, 4, 0}, {5, 8, 6}, {10, 10, 23}, {20, 15, 90}, {40, 40, 595}};
    uint64_t seed = 1;
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        double first[40];
        double second[40];
        double ratios[1600];
        struct sample baseline = draw(&seed, first, cases[i][0], 1);
        struct sample arm = draw(&seed, second, cases[i][1], 1.3);
        size_t count = baseline.count * arm.count;
        for (size_t j = 0; j < count; j++)
            ratios[j] = second[j % arm.count] / first[j / arm.count];

        struct interval interval = unpaired_ratio(baseline, arm, 0.05);
        cr_expect(interval.estimate == sort_median(ratios, count));
        cr_expect(interval.low == ratios[cases[i][2]], "case %zu", i);
        cr_expect(interval.high == ratios[count - 1 - cases[i][2]]);
        cr_expect_geq(interval.coverage, 0.95);
    }
}

Test(unpaired, fifty_thousand_against_fifty_thousand)
{
    static double first[50000];
    static double second[50000];
    uint64_t seed = 2;
    struct interval interval =
        unpaired_ratio(draw(&seed, first, 50000, 1), draw(&seed, second, 50000, 1.03), 0.05);
    cr_expect(1.02 < interval.low && interval.low < 1.03);
    cr_expect(1.03 < interval.high && interval.high < 1.04);
}
