#include "collator/stats/stats.h"
#include "schemas/util/alloc.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static size_t least(size_t first, size_t second)
{
    return first < second ? first : second;
}

static bool is_exact(size_t first, size_t second)
{
    return least(first, second) * (first + second) <= UNPAIRED_EXACT_WORK;
}

/* Over all ways to pick `picks` of the ascending `scores`, returns the share whose sum is s, for s
 * from 0 to picks * (the last score). The caller frees the array. */
static double *sum_distribution(const size_t *scores, size_t count, size_t picks)
{
    size_t width = picks * scores[count - 1] + 1;
    double *ways = xcalloc((picks + 1) * width, sizeof *ways);
    ways[0] = 1;
    for (size_t i = 0; i < count; i++)
        for (size_t picked = least(picks, i + 1); picked > 0; picked--)
            for (size_t sum = scores[i]; sum <= picked * scores[i]; sum++)
                ways[picked * width + sum] += ways[(picked - 1) * width + sum - scores[i]];

    const double *last = ways + picks * width;
    double total = 0;
    for (size_t sum = 0; sum < width; sum++)
        total += last[sum];
    for (size_t sum = 0; sum < width; sum++)
        ways[sum] = last[sum] / total;
    return ways;
}

/* Ranks are doubled, so that the mean rank of a tie is whole. */
struct ranking {
    size_t first_sum; /* of the first sample's doubled ranks */
    double ties;      /* the sum of t^3 - t over each run of t equal values */
};

/* `scores`, unless NULL, receives every value's doubled rank in ascending order. */
static struct ranking rank_samples(struct sample first, struct sample second, size_t *scores)
{
    struct ranking ranking = {0};
    size_t i = 0;
    size_t j = 0;
    while (i < first.count || j < second.count) {
        double value = fmin(i < first.count ? first.values[i] : INFINITY,
                            j < second.count ? second.values[j] : INFINITY);
        size_t start = i + j;
        size_t first_start = i;
        while (i < first.count && first.values[i] == value)
            i++;
        while (j < second.count && second.values[j] == value)
            j++;
        size_t score = start + 1 + i + j;
        double run = (double)(i + j - start);
        ranking.first_sum += score * (i - first_start);
        ranking.ties += run * run * run - run;
        for (size_t k = start; scores && k < i + j; k++)
            scores[k] = score;
    }
    return ranking;
}

static double exact_p(struct sample small, struct sample large)
{
    size_t scores[UNPAIRED_EXACT_WORK] = {0};
    size_t count = small.count + large.count;
    size_t observed = rank_samples(small, large, scores).first_sum;
    double *shares = sum_distribution(scores, count, small.count);
    double below = 0;
    double above = 0;
    for (size_t sum = 0; sum <= small.count * scores[count - 1]; sum++) {
        below += sum <= observed ? shares[sum] : 0;
        above += sum >= observed ? shares[sum] : 0;
    }
    free(shares);
    return fmin(1, 2 * fmin(below, above));
}

/* The two-sided p of a U statistic that lies `distance` from its mean. */
static double normal_p(double distance, size_t first, size_t second, double ties)
{
    double count = (double)(first + second);
    double variance =
        (double)first * (double)second / 12 * (count + 1 - ties / (count * (count - 1)));
    if (distance <= 0.5 || variance <= 0)
        return 1;
    return fmax(DBL_MIN, erfc((distance - 0.5) / sqrt(2 * variance)));
}

double unpaired_least_p(size_t baseline_count, size_t arm_count)
{
    size_t picks = least(baseline_count, arm_count);
    double p = 2;
    for (size_t i = 0; i < picks && p > DBL_MIN; i++)
        p *= (double)(picks - i) / (double)(baseline_count + arm_count - i);
    return fmax(DBL_MIN, fmin(1, p));
}

struct rank_test unpaired_test(struct sample baseline, struct sample arm)
{
    struct ranking ranking = rank_samples(arm, baseline, NULL);
    size_t expected = arm.count * (arm.count + baseline.count + 1);
    struct rank_test test = {.direction =
                                 (ranking.first_sum > expected) - (ranking.first_sum < expected)};
    if (is_exact(baseline.count, arm.count)) {
        test.p = baseline.count < arm.count ? exact_p(baseline, arm) : exact_p(arm, baseline);
        return test;
    }
    /* With many ties the approximation can fall below the smallest possible p, so it is clamped. */
    double distance = fabs((double)ranking.first_sum - (double)expected) / 2;
    test.p = fmax(normal_p(distance, baseline.count, arm.count, ranking.ties),
                  unpaired_least_p(baseline.count, arm.count));
    return test;
}

/* The interval runs from the rank-th smallest ratio to the rank-th largest. */
struct interval_rank {
    size_t rank; /* 0 if the samples are too small */
    double miss; /* 1 - coverage */
};

static struct interval_rank exact_cut(size_t first, size_t second, double alpha)
{
    size_t scores[UNPAIRED_EXACT_WORK] = {0};
    for (size_t i = 0; i < first + second; i++)
        scores[i] = i + 1;
    size_t picks = least(first, second);
    double *shares = sum_distribution(scores, first + second, picks);
    const double *share_of_u = shares + picks * (picks + 1) / 2;
    struct interval_rank cut = {0};
    while (cut.miss + 2 * share_of_u[cut.rank] < alpha)
        cut.miss += 2 * share_of_u[cut.rank++];
    free(shares);
    return cut;
}

static struct interval_rank normal_cut(size_t first, size_t second, double alpha)
{
    double mean = (double)first * (double)second / 2;
    size_t low = 0;
    size_t high = first * second / 2;
    while (low < high) {
        size_t u = low + (high - low) / 2;
        if (normal_p(mean - (double)u, first, second, 0) < alpha)
            low = u + 1;
        else
            high = u;
    }
    return (struct interval_rank){low, normal_p(mean - (double)low + 1, first, second, 0)};
}

static size_t ratios_at_most(struct sample baseline, struct sample arm, double limit)
{
    size_t total = 0;
    size_t j = 0;
    for (size_t i = 0; i < baseline.count; i++) {
        while (j < arm.count && arm.values[j] / baseline.values[i] <= limit)
            j++;
        total += j;
    }
    return total;
}

static double real_from_bits(uint64_t bits)
{
    double real = 0;
    memcpy(&real, &bits, sizeof real);
    return real;
}

/* The rank-th smallest ratio, from 1. Doubles that are not negative are ordered as their bits are,
 * so 63 halvings find it exactly, where listing the ratios would take quadratic memory. */
static double ratio_of_rank(struct sample baseline, struct sample arm, size_t rank)
{
    uint64_t low = 0;
    uint64_t high = UINT64_C(0x7FF0000000000000); /* infinity */
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        if (ratios_at_most(baseline, arm, real_from_bits(middle)) < rank)
            low = middle + 1;
        else
            high = middle;
    }
    return real_from_bits(low);
}

struct interval unpaired_ratio(struct sample baseline, struct sample arm, double alpha)
{
    struct interval_rank cut = is_exact(baseline.count, arm.count)
                                   ? exact_cut(baseline.count, arm.count, alpha)
                                   : normal_cut(baseline.count, arm.count, alpha);

    size_t count = baseline.count * arm.count;
    struct interval interval = {NAN, NAN, NAN, NAN};
    interval.estimate = ratio_of_rank(baseline, arm, (count + 1) / 2) / 2 +
                        ratio_of_rank(baseline, arm, count / 2 + 1) / 2;
    if (cut.rank > 0) {
        interval.low = ratio_of_rank(baseline, arm, cut.rank);
        interval.high = ratio_of_rank(baseline, arm, count + 1 - cut.rank);
        interval.coverage = 1 - cut.miss;
    }
    return interval;
}
