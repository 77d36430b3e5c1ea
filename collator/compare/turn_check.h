/* The self-check of an interleaved comparison. An arm that lives in cache refills it at each turn,
 * which biases the ratio by an amount that falls as the turns grow. So a third of the reps have
 * short turns, which magnify the bias, and the interval is widened by what they show. It is
 * never narrowed, so interleaving makes no claim that the sign test does not make. */
#ifndef EVENARM_COLLATOR_COMPARE_TURN_CHECK_H
#define EVENARM_COLLATOR_COMPARE_TURN_CHECK_H

#include "collator/data/comparison.h"
#include "collator/stats/stats.h"

struct campaign;

/* The fewest reps that give a check: two blocks for each length of turn. */
#define TURN_CHECK_REPS 8

/* The ratios of single reps. Start from `{0}`. */
struct turn_ratios {
    struct turn_sample {
        double *items;
        size_t count;
        size_t capacity;
    } of_short, of_long;
};

/* Whether the campaign is interleaved, and turns could change this metric. */
bool turn_check_applies(const struct campaign *campaign, const char *metric);

/* `reps`, or more if the metric's self-check needs more. */
size_t turn_check_least_reps(const struct campaign *campaign, const char *metric, size_t reps);

/* A ratio that is not finite and positive is left out. */
void turn_ratios_add(struct turn_ratios *ratios, int rep, double ratio);
void turn_ratios_release(struct turn_ratios *ratios);

/* Sorts the ratios and tests whether they depend on the turn. With too few, the result's reals are
 * NaN. `low` and `high` are always NaN. */
struct turn_check turn_check_test(const struct turn_ratios *ratios);

/* Sets `low` and `high` in the result of turn_check_test(). It takes longer than the test. */
void turn_check_set_range(struct turn_check *check, const struct turn_ratios *ratios,
                          enum sign_rule rule);

/* Widens an interval to hold the check's range. A NaN in either makes it NaN. */
void turn_check_widen(const struct turn_check *check, double *low, double *high);

#endif
