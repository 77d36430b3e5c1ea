#include "collator/stats/stats.h"
#include "schemas/util/sort.h"

#include <float.h>
#include <math.h>
#include <stdint.h>

/* Up to here a sum of binomial coefficients fits a double's mantissa. */
#define EXACT_PAIRS 53

static double log_gamma(double value)
{
    int sign = 0; /* lgamma() would write it to a global */
    return lgamma_r(value, &sign);
}

/* The chance that a fair coin shows at most `few` heads in `count` throws; few <= count / 2. */
static double binomial_tail(size_t few, size_t count)
{
    if (count <= EXACT_PAIRS) {
        uint64_t ways = 1;
        uint64_t total = 1;
        for (size_t heads = 1; heads <= few; heads++) {
            ways = ways * (count - heads + 1) / heads;
            total += ways;
        }
        return ldexp((double)total, -(int)count);
    }
    /* Terms are summed relative to the largest, which may itself be too small for a double. */
    double term = 1;
    double sum = 1;
    for (size_t heads = few; heads > 0 && term > sum * DBL_EPSILON; heads--) {
        term *= (double)heads / (double)(count - heads + 1);
        sum += term;
    }
    double largest = log_gamma((double)count + 1) - log_gamma((double)few + 1) -
                     log_gamma((double)(count - few) + 1) - (double)count * M_LN2;
    return exp(largest + log(sum));
}

/* The likelihood of a fair coin over that of a coin whose bias is drawn from Beta(1/2, 1/2). Under
 * a fair coin its inverse is a martingale of mean 1, so by Ville's inequality it ever falls below
 * alpha with a probability of at most alpha. */
static double mixture_ratio(size_t few, size_t count)
{
    double mixture = log_gamma((double)few + 0.5) + log_gamma((double)(count - few) + 0.5) -
                     log_gamma((double)count + 1) - log(M_PI);
    return exp(-(double)count * M_LN2 - mixture);
}

double sign_p(enum sign_rule rule, size_t lower, size_t higher)
{
    if (lower == higher)
        return 1;
    size_t few = lower < higher ? lower : higher;
    size_t count = lower + higher;
    double p = rule == SIGN_FIXED ? 2 * binomial_tail(few, count) : mixture_ratio(few, count);
    return fmax(DBL_MIN, fmin(1, p));
}

size_t sign_pairs_needed(enum sign_rule rule, double alpha)
{
    size_t pairs = 1;
    while (sign_p(rule, 0, pairs) >= fmax(alpha, 2 * DBL_MIN))
        pairs++;
    return pairs;
}

size_t sign_interval_rank(enum sign_rule rule, size_t count, double alpha)
{
    /* A point with fewer than k values on one side is rejected; p grows with that number. */
    size_t low = 0;
    size_t high = count / 2;
    while (low < high) {
        size_t outside = low + (high - low) / 2;
        if (sign_p(rule, outside, count - outside) < alpha)
            low = outside + 1;
        else
            high = outside;
    }
    return low;
}

struct interval sign_interval(enum sign_rule rule, double *values, size_t count, double alpha)
{
    struct interval interval = {sort_median(values, count), NAN, NAN, NAN};
    size_t rank = sign_interval_rank(rule, count, alpha);
    if (rank > 0) {
        interval.low = values[rank - 1];
        interval.high = values[count - rank];
        interval.coverage =
            1 - (rule == SIGN_FIXED ? sign_p(rule, rank - 1, count - rank + 1) : alpha);
    }
    return interval;
}
