#include "collator/compare/stopping.h"

#include "collator/compare/compare.h"
#include "collator/compare/turn_check.h"
#include "schemas/campaign/campaign.h"
#include "schemas/record/record.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A cell runs for TAIL_WAIT_REPS while it has between TAIL_FIRST_SIGN and TAIL_ENOUGH far higher
 * reps and no lower outlier. */
enum {
    TAIL_FIRST_SIGN = 2,
    TAIL_ENOUGH = 8,
    TAIL_WAIT_REPS = 60,
};

/* A ratio that depends on the turn this clearly needs other turns, and not more reps. */
#define TURNS_BEYOND_DOUBT 0.001

void stopping_warn_too_few(const struct campaign *campaign, struct buffer *warnings)
{
    static const enum unit units[] = {UNIT_SECONDS, UNIT_BYTES, UNIT_NONE};
    enum comparison_test test = family_test(campaign, "");
    enum unit neediest = UNIT_NONE;
    size_t needed = 0;
    for (size_t i = 0; i < ARRAY_COUNT(units); i++) {
        size_t reps = family_reps_needed(test, family_alpha(campaign, units[i]));
        if (family_size(campaign, units[i]) > 0 && reps > needed) {
            needed = reps;
            neediest = units[i];
        }
    }
    size_t tested = needed;
    for (size_t i = 0; i < campaign->compare.count; i++)
        needed = turn_check_least_reps(campaign, campaign->compare.items[i], needed);
    if ((size_t)campaign->reps >= needed)
        return;

    size_t size = family_size(campaign, neediest);
    buffer_printf(warnings, "%s%d rep%s can never show a direction",
                  campaign->auto_reps ? "a cap of " : "", campaign->reps,
                  campaign->reps == 1 ? "" : "s");
    if (needed > tested)
        buffer_puts(warnings, " in time when interleaved");
    else if (campaign->correction == CORRECTION_HOLM && size > 1)
        buffer_printf(warnings, " after Holm's correction for %zu %s", size, family_name(neediest));
    buffer_printf(warnings, "; that takes at least %zu reps\n", needed);
}

/* Running counts for one comparison that must be resolved before the cell stops. Unless it is
 * interleaved, its verdict depends on the counts alone, so checking it needs no earlier values. */
struct stopping_tally {
    size_t baseline;
    size_t arm;
    const char *metric;
    size_t places[2]; /* where the metric last was among the baseline's, and among the arm's */
    double alpha;
    bool is_exact;
    bool is_gate; /* it waits for `gate`, not for a verdict */
    struct stopping_gate gate;

    size_t blocks;
    size_t lower;
    size_t higher;
    size_t below_margin;
    size_t above_margin;
    size_t beyond_limit;
    size_t far_higher; /* reps, as are the next */
    size_t outliers_lower;
    int sign;        /* of the baseline */
    bool ratioless;  /* a ratio was unusable, so it cannot be found equivalent */
    size_t absences; /* blocks that lack the metric */

    bool checks_turns;
    struct turn_ratios turn_ratios;

    /* The current block. The values are indexed by rep within it. */
    int block;
    unsigned arrived;
    bool is_lacking;
    struct value baseline_values[2];
    struct value arm_values[2];
};

struct stopping {
    const struct campaign *campaign;
    bool awaits_tails;
    double margin;
    struct stopping_tally *tallies;
    size_t count;
    size_t capacity;

    /* A deferred rule has no tallies. It keeps the first rep, then passes everything to `made`. */
    stopping_maker *make;
    size_t cell;
    struct record *first_rep; /* by arm; only `rep` and `metrics` are set */
    size_t arrived;
    struct stopping *made;
    struct arena arena;
};

static void add_tallies(struct stopping *stopping, const struct campaign *campaign, size_t baseline,
                        size_t arm)
{
    /* Without an explicit `compare`, only time, or else every case, is waited for. A small
     * program's peak memory moves in coarse steps, and would keep most runs going to their cap. */
    size_t count = campaign->compare.count;
    ARRAY_RESERVE(stopping->tallies, stopping->capacity, stopping->count + count);
    for (size_t i = 0; i < count; i++) {
        const char *metric = campaign->compare.items[i];
        if (!campaign->compare_given && i > 0 && !metric_case(metric))
            continue;
        stopping->tallies[stopping->count++] = (struct stopping_tally){
            .baseline = baseline,
            .arm = arm,
            .metric = metric,
            .alpha = family_alpha(campaign, unit_of_name(metric)),
            .is_exact = family_test(campaign, metric) == TEST_EXACT,
            .checks_turns = turn_check_applies(campaign, metric),
        };
    }
}

static void add_arms(struct stopping *stopping, const struct campaign *campaign, bool controls)
{
    for (size_t i = 0; i < campaign->arm_count; i++) {
        const struct campaign_arm *arm = &campaign->arms[i];
        for (size_t j = 0; arm->null_control == controls && j < arm->baseline_count; j++)
            add_tallies(stopping, campaign, arm->baselines[j], i);
    }
}

struct stopping *stopping_create(const struct campaign *campaign)
{
    struct stopping *stopping = xcalloc(1, sizeof *stopping);
    stopping->campaign = campaign;
    stopping->margin = campaign->margin;
    /* A null control is there to show the noise; it is waited for only if it is the sole arm. */
    add_arms(stopping, campaign, false);
    if (stopping->count == 0)
        add_arms(stopping, campaign, true);
    return stopping;
}

struct stopping *stopping_defer(const struct campaign *campaign, size_t cell, stopping_maker *make)
{
    struct stopping *stopping = xcalloc(1, sizeof *stopping);
    *stopping = (struct stopping){.campaign = campaign, .make = make, .cell = cell};
    stopping->first_rep =
        arena_alloc(&stopping->arena, campaign->arm_count, sizeof *stopping->first_rep);
    return stopping;
}

void stopping_await_gate(struct stopping *stopping, size_t arm, struct stopping_gate gate)
{
    const struct campaign *campaign = stopping->campaign;
    /* The campaign's copy of the name outlives the rule. */
    for (size_t i = 0; i < campaign->compare.count; i++)
        if (strcmp(campaign->compare.items[i], gate.metric) == 0)
            gate.metric = campaign->compare.items[i];
    for (size_t i = 0; i < campaign->arms[arm].baseline_count; i++) {
        struct stopping_tally tally = {
            .baseline = campaign->arms[arm].baselines[i],
            .arm = arm,
            .metric = gate.metric,
            .alpha = gate.alpha,
            .is_exact = family_test(campaign, gate.metric) == TEST_EXACT,
            .checks_turns = turn_check_applies(campaign, gate.metric),
            .is_gate = true,
            .gate = gate,
        };
        ARRAY_PUSH(stopping->tallies, stopping->count, stopping->capacity, tally);
    }
}

void stopping_await_tails(struct stopping *stopping)
{
    stopping->awaits_tails = true;
}

void stopping_destroy(struct stopping *stopping)
{
    if (!stopping)
        return;
    stopping_destroy(stopping->made);
    arena_release(&stopping->arena);
    for (size_t i = 0; i < stopping->count; i++)
        turn_ratios_release(&stopping->tallies[i].turn_ratios);
    free(stopping->tallies);
    free(stopping);
}

static void tally_block(struct stopping_tally *tally, double margin)
{
    if (tally->is_lacking) {
        tally->absences++;
        return;
    }
    struct pair pair = pair_of_block(tally->baseline_values, tally->arm_values);
    tally->sign = tally->blocks++ == 0 ? pair.sign : tally->sign;
    tally->ratioless |= !pair_ratio_fits(pair, tally->sign);
    tally->lower += pair.direction < 0;
    tally->higher += pair.direction > 0;
    tally->below_margin += pair_against_margin(pair.ratio, margin) < 0;
    tally->above_margin += pair_against_margin(pair.ratio, margin) > 0;
    tally->beyond_limit +=
        pair_is_beyond(pair.ratio, pair.sign * tally->gate.direction, tally->gate.bound);
    for (size_t i = 0; pair.sign > 0 && i < 2; i++) {
        double ratio =
            value_to_double(tally->arm_values[i]) / value_to_double(tally->baseline_values[i]);
        if (tally->checks_turns)
            turn_ratios_add(&tally->turn_ratios, 2 * tally->block, ratio);
        tally->far_higher += ratio >= TAIL_FAR;
        tally->outliers_lower += ratio * TAIL_OUTLIER <= 1;
    }
}

/* An arm's launches list their metrics in one order, so a suite needs no search for each case. */
static const struct metric *find_again(const struct metrics *metrics, const char *name,
                                       size_t *place)
{
    if (*place < metrics->count && strcmp(metrics->items[*place].name, name) == 0)
        return &metrics->items[*place];
    const struct metric *metric = metrics_find(metrics, name);
    *place = metric ? (size_t)(metric - metrics->items) : 0;
    return metric;
}

static void tally_add(struct stopping_tally *tally, bool is_arm, const struct record *record,
                      double margin)
{
    if (tally->block != record->rep / 2) {
        tally->block = record->rep / 2;
        tally->arrived = 0;
        tally->is_lacking = false;
    }
    unsigned half = record->rep % 2 != 0;
    const struct metric *metric =
        find_again(&record->metrics, tally->metric, &tally->places[is_arm]);
    if (metric)
        (is_arm ? tally->arm_values : tally->baseline_values)[half] =
            metric->is_integer ? value_integer(metric->integer) : value_real(metric->real);
    tally->is_lacking |= !metric;

    const unsigned all_four = 15;
    tally->arrived |= 1U << (half + (is_arm ? 2 : 0));
    if (tally->arrived == all_four) {
        tally_block(tally, margin);
        tally->arrived = 0;
        tally->is_lacking = false;
    }
}

static void keep_first_rep(struct stopping *stopping, size_t arm, const struct record *record)
{
    const struct campaign *campaign = stopping->campaign;
    stopping->first_rep[arm].rep = record->rep;
    for (size_t i = 0; i < record->metrics.count; i++)
        metrics_set(&stopping->first_rep[arm].metrics, record->metrics.items[i], &stopping->arena);
    if (++stopping->arrived < campaign->arm_count)
        return;
    struct error ignored; /* the collator reports a bad assertion */
    stopping->made = stopping->make(family_expand(campaign, stopping->first_rep, &stopping->arena),
                                    stopping->cell, &ignored);
    for (size_t i = 0; stopping->made && i < campaign->arm_count; i++)
        stopping_add(stopping->made, i, &stopping->first_rep[i]);
}

void stopping_add(struct stopping *stopping, size_t arm, const struct record *record)
{
    if (stopping->made)
        stopping_add(stopping->made, arm, record);
    else if (stopping->make && stopping->arrived < stopping->campaign->arm_count)
        keep_first_rep(stopping, arm, record);
    for (size_t i = 0; i < stopping->count; i++) {
        struct stopping_tally *tally = &stopping->tallies[i];
        if (arm == tally->arm || arm == tally->baseline)
            tally_add(tally, arm == tally->arm, record, stopping->margin);
    }
}

/* Whether the anytime-valid interval at `alpha` leaves out the side on which `count` blocks lie. */
static bool rules_out(const struct stopping_tally *tally, size_t count, double alpha)
{
    return !tally->ratioless && count < sign_interval_rank(SIGN_ANYTIME, tally->blocks, alpha);
}

static bool is_equivalent(const struct stopping_tally *tally, double alpha)
{
    return rules_out(tally, tally->below_margin, alpha) &&
           rules_out(tally, tally->above_margin, alpha);
}

static bool has_direction(const struct stopping_tally *tally)
{
    return sign_p(SIGN_ANYTIME, tally->lower, tally->higher) < tally->alpha;
}

static bool is_limit_decided(const struct stopping_tally *tally)
{
    /* No later block could give the gate a range. */
    if (tally->ratioless)
        return true;
    return rules_out(tally, tally->beyond_limit, COMPARE_ALPHA) ||
           rules_out(tally, tally->blocks - tally->beyond_limit, tally->alpha);
}

static bool is_verdict_decided(const struct stopping_tally *tally)
{
    if (is_equivalent(tally, COMPARE_ALPHA))
        return true;
    if (!has_direction(tally))
        return false;
    enum verdict verdict = tally->higher > tally->lower ? VERDICT_HIGHER : VERDICT_LOWER;
    unsigned allowed = tally->gate.verdicts;
    if (tally->ratioless || (allowed >> verdict & 1U) || !(allowed >> VERDICT_EQUIVALENT & 1U))
        return true;
    /* A small change fails the gate now, but may yet be found equivalent and pass. */
    return rules_out(tally, tally->blocks - tally->above_margin, COMPARE_ALPHA) ||
           rules_out(tally, tally->blocks - tally->below_margin, COMPARE_ALPHA);
}

static bool may_have_tail(const struct stopping_tally *tally)
{
    return tally->far_higher >= TAIL_FIRST_SIGN && tally->far_higher <= TAIL_ENOUGH &&
           tally->outliers_lower == 0 && !tally->is_exact && 2 * tally->blocks < TAIL_WAIT_REPS;
}

static bool is_settled(const struct stopping_tally *tally)
{
    /* More reps would not bring a missing metric back; the report names it. */
    if (tally->absences > 0 && tally->blocks == 0)
        return true;
    if (tally->is_exact)
        return tally->blocks > 0;
    if (tally->is_gate)
        return tally->gate.direction != 0 ? is_limit_decided(tally) : is_verdict_decided(tally);
    return has_direction(tally) || is_equivalent(tally, tally->alpha);
}

/* Whether the range that the self-check adds to the interval keeps what the counts decided. */
static bool turns_agree(const struct stopping_tally *tally, const struct turn_check *check,
                        double margin)
{
    const struct stopping_gate *gate = &tally->gate;
    if (gate->direction != 0) {
        bool broken = 2 * tally->beyond_limit > tally->blocks;
        return pair_is_beyond(check->low, gate->direction, gate->bound) == broken &&
               pair_is_beyond(check->high, gate->direction, gate->bound) == broken;
    }
    if (is_equivalent(tally, COMPARE_ALPHA) && check->low >= 1 - margin &&
        check->high <= 1 + margin)
        return true;
    return has_direction(tally) &&
           (tally->higher > tally->lower ? check->low > 1 : check->high < 1);
}

static bool is_settled_with_turns(const struct stopping_tally *tally, double margin)
{
    struct turn_check check = turn_check_test(&tally->turn_ratios);
    if (check.depends && check.p < TURNS_BEYOND_DOUBT)
        return true;
    if (!is_settled(tally))
        return false;
    turn_check_set_range(&check, &tally->turn_ratios, SIGN_ANYTIME);
    return isnan(check.low) || turns_agree(tally, &check, margin);
}

bool stopping_reached(const struct stopping *stopping)
{
    if (stopping->make)
        return stopping->made && stopping_reached(stopping->made);
    for (size_t i = 0; i < stopping->count; i++) {
        const struct stopping_tally *tally = &stopping->tallies[i];
        bool settled = tally->checks_turns ? is_settled_with_turns(tally, stopping->margin)
                                           : is_settled(tally);
        if (!settled || (stopping->awaits_tails && may_have_tail(tally)))
            return false;
    }
    return true;
}
