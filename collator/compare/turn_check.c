#include "collator/compare/turn_check.h"

#include "schemas/campaign/interleave.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"
#include "schemas/util/sort.h"

#include <math.h>
#include <stdlib.h>

/* The gap is the logarithm of the ratio with long turns over the ratio with short ones. It is not
 * reported below LEAST_GAP plus a share of the change itself: each change of turn adds the same
 * time to both arms, which moves the ratio of unequal arms towards 1. */
#define LEAST_GAP 0.003
#define LEAST_GAP_OF_CHANGE 0.05

/* The allowance is the bias that long turns may have, as a multiple of the gap. A bias in
 * proportion to the number of turns would be 1/9 of the gap, but a cache that fills slowly has
 * more. So it is the largest gap that the data leave possible, over GAP_PER_ALLOWANCE, kept within
 * these limits. */
#define LEAST_ALLOWANCE 0.5
#define MOST_ALLOWANCE 2
#define GAP_PER_ALLOWANCE 0.03

/* `reps: auto` looks at the range after every block, which gives chance many tries. */
#define ANYTIME_ALPHA 0.005

bool turn_check_applies(const struct campaign *campaign, const char *metric)
{
    return campaign && campaign_turn_seconds(campaign) > 0 && unit_of_name(metric) != UNIT_BYTES &&
           !text_list_has(campaign->exact, metric);
}

size_t turn_check_least_reps(const struct campaign *campaign, const char *metric, size_t reps)
{
    return turn_check_applies(campaign, metric) && reps < TURN_CHECK_REPS ? TURN_CHECK_REPS : reps;
}

void turn_ratios_add(struct turn_ratios *ratios, int rep, double ratio)
{
    struct turn_sample *sample =
        campaign_has_long_turns(rep) ? &ratios->of_long : &ratios->of_short;
    if (isfinite(ratio) && ratio > 0)
        ARRAY_PUSH(sample->items, sample->count, sample->capacity, ratio);
}

void turn_ratios_release(struct turn_ratios *ratios)
{
    free(ratios->of_short.items);
    free(ratios->of_long.items);
}

static double *powers_of(struct sample sample, double exponent)
{
    double *powers = xcalloc(sample.count, sizeof *powers);
    for (size_t i = 0; i < sample.count; i++)
        powers[i] = pow(sample.values[i], exponent);
    return powers;
}

/* The interval of long * (long / short)^gaps: the ratio without turns, if the long turns have a
 * bias of that many gaps. */
static struct interval extrapolate(struct sample shorter, struct sample longer, double gaps,
                                   double alpha)
{
    SCOPED_FREE double *divisors = powers_of(shorter, gaps);
    SCOPED_FREE double *dividends = powers_of(longer, 1 + gaps);
    return unpaired_ratio((struct sample){divisors, shorter.count},
                          (struct sample){dividends, longer.count}, alpha);
}

static double allowance_for(struct sample shorter, struct sample longer)
{
    struct interval gaps = unpaired_ratio(shorter, longer, COMPARE_ALPHA);
    double largest = fmax(-log(gaps.low), log(gaps.high));
    return fmax(LEAST_ALLOWANCE, fmin(MOST_ALLOWANCE, largest / GAP_PER_ALLOWANCE));
}

struct turn_check turn_check_test(const struct turn_ratios *ratios)
{
    struct turn_sample of_short = ratios->of_short;
    struct turn_sample of_long = ratios->of_long;
    struct turn_check check = {true, false, NAN, NAN, NAN, NAN, NAN};
    if (of_short.count < TURN_CHECK_REPS / 2 || of_long.count < TURN_CHECK_REPS / 2)
        return check;
    check.long_ratio = sort_median(of_long.items, of_long.count);
    check.short_ratio = sort_median(of_short.items, of_short.count);
    struct sample shorter = {of_short.items, of_short.count};
    struct sample longer = {of_long.items, of_long.count};
    check.p = unpaired_test(shorter, longer).p;
    double gap = log(check.long_ratio / check.short_ratio);
    check.depends = check.p < COMPARE_ALPHA &&
                    fabs(gap) > LEAST_GAP + LEAST_GAP_OF_CHANGE * fabs(log(check.long_ratio));
    return check;
}

void turn_check_set_range(struct turn_check *check, const struct turn_ratios *ratios,
                          enum sign_rule rule)
{
    if (isnan(check->p))
        return;
    struct sample shorter = {ratios->of_short.items, ratios->of_short.count};
    struct sample longer = {ratios->of_long.items, ratios->of_long.count};
    double allowance = check->depends ? MOST_ALLOWANCE : allowance_for(shorter, longer);
    struct interval unbiased = extrapolate(shorter, longer, allowance,
                                           rule == SIGN_ANYTIME ? ANYTIME_ALPHA : COMPARE_ALPHA);
    if (!isnan(unbiased.low)) {
        check->low = fmin(unbiased.low, check->long_ratio);
        check->high = fmax(unbiased.high, check->long_ratio);
    }
}

void turn_check_widen(const struct turn_check *check, double *low, double *high)
{
    bool known = !isnan(check->low) && !isnan(*low);
    *low = known ? fmin(*low, check->low) : NAN;
    *high = known ? fmax(*high, check->high) : NAN;
}
