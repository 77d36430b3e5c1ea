#include "collator/compare/turn_check.h"

#include "collator/stats/stats.h"
#include "schemas/campaign/interleave.h"
#include "schemas/util/array.h"
#include "schemas/util/sort.h"

#include <math.h>
#include <stdlib.h>

/* A smaller gap between the two lengths of turn is not reported. */
#define LEAST_GAP 0.003

/* Unless the data rule out a gap this large, only the long turns are trusted. */
#define LARGEST_UNSEEN_GAP 0.03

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

/* How much further the ratio moves from long turns to endless ones, if the bias is proportional to
 * the number of turns. `gap` is how it moves from short turns to long ones. */
static double beyond_long_turns(double gap)
{
    return pow(gap, 1.0 / (CAMPAIGN_LONG_TURN - 1));
}

struct turn_check turn_check_run(const struct turn_ratios *ratios)
{
    struct turn_sample of_short = ratios->of_short;
    struct turn_sample of_long = ratios->of_long;
    struct turn_check check = {true, false, NAN, NAN, NAN, NAN, NAN};
    if (of_short.count < TURN_CHECK_REPS / 2 || of_long.count < TURN_CHECK_REPS / 2)
        return check;
    struct interval supported =
        sign_interval(SIGN_FIXED, of_long.items, of_long.count, COMPARE_ALPHA);
    check.long_ratio = supported.estimate;
    check.short_ratio = sort_median(of_short.items, of_short.count);
    struct sample shorter = {of_short.items, of_short.count};
    struct sample longer = {of_long.items, of_long.count};
    check.p = unpaired_test(shorter, longer).p;
    double gap = check.long_ratio / check.short_ratio;
    check.depends = check.p < COMPARE_ALPHA && fabs(gap - 1) > LEAST_GAP;

    struct interval gaps = unpaired_ratio(shorter, longer, COMPARE_ALPHA);
    if (!check.depends && gaps.low > 1 - LARGEST_UNSEEN_GAP && gaps.high < 1 + LARGEST_UNSEEN_GAP) {
        check.low = check.high = check.long_ratio * beyond_long_turns(gap);
        return check;
    }
    /* A cache that takes longer than a short turn to fill leaves more bias at the long turns, so
     * once a bias is shown, as much again as the whole gap is allowed for. */
    double shown = check.depends ? gap : 1;
    double low = isnan(supported.low) ? of_long.items[0] : supported.low;
    double high = isnan(supported.high) ? of_long.items[of_long.count - 1] : supported.high;
    check.low = low * fmin(fmin(1, shown), beyond_long_turns(gaps.low));
    check.high = high * fmax(fmax(1, shown), beyond_long_turns(gaps.high));
    return check;
}

void turn_check_widen(const struct turn_check *check, double *low, double *high)
{
    bool known = !isnan(check->low) && !isnan(*low);
    *low = known ? fmin(*low, check->low) : NAN;
    *high = known ? fmax(*high, check->high) : NAN;
}
