#include "collator/compare/stopping.h"

#include "collator/compare/family.h"
#include "collator/compare/pair.h"
#include "schemas/campaign/campaign.h"
#include "schemas/record/record.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"

#include <stdlib.h>

void stopping_warn_too_few(const struct campaign *campaign, struct buffer *warnings)
{
    static const enum unit units[] = {UNIT_SECONDS, UNIT_BYTES, UNIT_NONE};
    enum comparison_test test = family_test(campaign, "");
    enum unit neediest = UNIT_NONE;
    size_t needed = 0;
    for (size_t i = 0; i < ARRAY_COUNT(units); i++) {
        size_t reps = test_reps_needed(test, family_alpha(campaign, units[i]));
        if (family_size(campaign, units[i]) > 0 && reps > needed) {
            needed = reps;
            neediest = units[i];
        }
    }
    if ((size_t)campaign->reps >= needed)
        return;

    size_t size = family_size(campaign, neediest);
    buffer_printf(warnings, "%s%d rep%s can never show a direction",
                  campaign->auto_reps ? "a cap of " : "", campaign->reps,
                  campaign->reps == 1 ? "" : "s");
    if (campaign->correction == CORRECTION_HOLM && size > 1)
        buffer_printf(warnings, " after Holm's correction for %zu %s", size, family_name(neediest));
    buffer_printf(warnings, "; that takes at least %zu reps\n", needed);
}

/* One comparison that the run waits for. Its verdict depends on counts alone, so a look costs the
 * same after any number of blocks. */
struct watch {
    size_t baseline;
    size_t arm;
    const char *metric;
    double alpha;
    bool is_exact;

    size_t blocks;
    size_t lower;
    size_t higher;
    size_t below_margin;
    size_t above_margin;
    int sign;        /* of the baseline */
    bool ratioless;  /* then it can never be found equivalent */
    size_t absences; /* blocks that lack the metric */

    /* The block in hand, by rep. */
    int block;
    unsigned arrived;
    bool is_lacking;
    struct value baseline_values[2];
    struct value arm_values[2];
};

struct stopping {
    double margin;
    struct watch *watches;
    size_t count;
    size_t capacity;
};

static void add_watches(struct stopping *stopping, const struct campaign *campaign, size_t baseline,
                        size_t arm)
{
    /* Left to the default, the question is about time. A small program's peak memory moves in
     * coarse steps, and would hold most runs to their cap. */
    size_t count = campaign->compare_given ? campaign->compare.count : 1;
    ARRAY_RESERVE(stopping->watches, stopping->capacity, stopping->count + count);
    for (size_t i = 0; i < count; i++) {
        const char *metric = campaign->compare.items[i];
        stopping->watches[stopping->count++] = (struct watch){
            .baseline = baseline,
            .arm = arm,
            .metric = metric,
            .alpha = family_alpha(campaign, unit_of_name(metric)),
            .is_exact = family_test(campaign, metric) == TEST_EXACT,
        };
    }
}

static void watch_arms(struct stopping *stopping, const struct campaign *campaign, bool controls)
{
    for (size_t i = 0; i < campaign->arm_count; i++) {
        const struct campaign_arm *arm = &campaign->arms[i];
        for (size_t j = 0; arm->null_control == controls && j < arm->baseline_count; j++)
            add_watches(stopping, campaign, arm->baselines[j], i);
    }
}

struct stopping *stopping_create(const struct campaign *campaign)
{
    struct stopping *stopping = xcalloc(1, sizeof *stopping);
    stopping->margin = campaign->margin;
    /* A null control is there to show the noise; it is waited for only if it is the sole arm. */
    watch_arms(stopping, campaign, false);
    if (stopping->count == 0)
        watch_arms(stopping, campaign, true);
    return stopping;
}

void stopping_destroy(struct stopping *stopping)
{
    if (stopping)
        free(stopping->watches);
    free(stopping);
}

static void tally_block(struct watch *watch, double margin)
{
    if (watch->is_lacking) {
        watch->absences++;
        return;
    }
    struct pair pair = pair_of_block(watch->baseline_values, watch->arm_values);
    watch->sign = watch->blocks++ == 0 ? pair.sign : watch->sign;
    watch->ratioless |= !pair_ratio_fits(pair, watch->sign);
    watch->lower += pair.direction < 0;
    watch->higher += pair.direction > 0;
    watch->below_margin += ratio_against_margin(pair.ratio, margin) < 0;
    watch->above_margin += ratio_against_margin(pair.ratio, margin) > 0;
}

static void watch_add(struct watch *watch, bool is_arm, const struct record *record, double margin)
{
    if (watch->block != record->rep / 2) {
        watch->block = record->rep / 2;
        watch->arrived = 0;
        watch->is_lacking = false;
    }
    unsigned half = record->rep % 2 != 0;
    const struct metric *metric = metrics_find(&record->metrics, watch->metric);
    if (metric)
        (is_arm ? watch->arm_values : watch->baseline_values)[half] =
            metric->is_integer ? value_integer(metric->integer) : value_real(metric->real);
    watch->is_lacking |= !metric;

    const unsigned all_four = 15;
    watch->arrived |= 1U << (half + (is_arm ? 2 : 0));
    if (watch->arrived == all_four) {
        tally_block(watch, margin);
        watch->arrived = 0;
        watch->is_lacking = false;
    }
}

void stopping_add(struct stopping *stopping, size_t arm, const struct record *record)
{
    for (size_t i = 0; i < stopping->count; i++) {
        struct watch *watch = &stopping->watches[i];
        if (arm == watch->arm || arm == watch->baseline)
            watch_add(watch, arm == watch->arm, record, stopping->margin);
    }
}

static bool is_settled(const struct watch *watch)
{
    /* More reps would not bring a missing metric back; the report names it. */
    if (watch->absences > 0 && watch->blocks == 0)
        return true;
    if (watch->is_exact)
        return watch->blocks > 0;
    if (sign_p(SIGN_ANYTIME, watch->lower, watch->higher) < watch->alpha)
        return true;
    size_t rank = sign_interval_rank(SIGN_ANYTIME, watch->blocks, watch->alpha);
    return !watch->ratioless && watch->below_margin < rank && watch->above_margin < rank;
}

bool stopping_reached(const struct stopping *stopping)
{
    for (size_t i = 0; i < stopping->count; i++)
        if (!is_settled(&stopping->watches[i]))
            return false;
    return true;
}
