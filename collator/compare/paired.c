/* Paired comparisons: the ratio and direction of each rep or block, and the sign test over them. */
#include "collator/compare/compare.h"
#include "collator/compare/turn_check.h"
#include "schemas/util/sort.h"

#include <math.h>
#include <string.h>

static int sign_of(long double value)
{
    return (value > 0) - (value < 0);
}

static struct pair pair_of_rep(struct value baseline, struct value arm)
{
    double divisor = value_to_double(baseline);
    return (struct pair){
        .direction = value_compare(arm, baseline),
        .sign = sign_of(divisor),
        .ratio = divisor != 0 ? value_to_double(arm) / divisor : NAN,
    };
}

struct pair pair_of_block(const struct value baseline[2], const struct value arm[2])
{
    struct pair first = pair_of_rep(baseline[0], arm[0]);
    struct pair second = pair_of_rep(baseline[1], arm[1]);
    struct pair block = {.sign = first.sign == second.sign ? first.sign : 0, .ratio = NAN};

    /* Products, not ratios: a/b * b/a need not round to 1, and that would break a tie. */
    long double base[2] = {value_to_double(baseline[0]), value_to_double(baseline[1])};
    long double own[2] = {value_to_double(arm[0]), value_to_double(arm[1])};
    if (block.sign != 0 && first.ratio >= 0 && second.ratio >= 0) {
        block.ratio = (double)sqrtl((own[0] * own[1]) / (base[0] * base[1]));
        block.direction = block.sign * sign_of(own[0] * own[1] - base[0] * base[1]);
    } else {
        block.direction = sign_of((own[0] + own[1]) - (base[0] + base[1]));
    }
    /* Integers beyond 2^53 can differ where their doubles do not. */
    if (first.direction == second.direction)
        block.direction = first.direction;
    return block;
}

bool pair_ratio_fits(struct pair pair, int sign)
{
    return isfinite(pair.ratio) && pair.sign == sign;
}

int pair_against_margin(double ratio, double margin)
{
    return (ratio > 1 + margin) - (ratio < 1 - margin);
}

bool pair_is_beyond(double ratio, int direction, double bound)
{
    return (ratio - 1) * direction > bound;
}

/* Collects the counted reps in which both arms have the metric, and returns how many. */
static size_t gather_reps(struct comparison *comparison, const struct dataset_cell *cell,
                          struct workspace *space)
{
    size_t count = 0;
    for (size_t i = 0; i < cell->rep_count; i++) {
        const struct dataset_rep *rep = &cell->reps[i];
        if (!rep->counted)
            continue;
        if (dataset_launch_value(rep->launches[comparison->baseline], comparison->metric,
                                 &space->baseline[count]) &&
            dataset_launch_value(rep->launches[comparison->arm], comparison->metric,
                                 &space->arm[count]))
            space->reps[count++] = rep;
        else
            comparison->lacking++;
    }
    return count;
}

/* Whether the gathered reps `first` and `first + 1` are an order and its mirror. */
static bool starts_block(const struct workspace *space, size_t first, size_t count)
{
    if (first + 1 >= count)
        return false;
    const struct dataset_rep *rep = space->reps[first];
    const struct dataset_rep *mirror = space->reps[first + 1];
    return rep->number % 2 == 0 && mirror->number == rep->number + 1 &&
           strcmp(rep->launches[0]->allocation, mirror->launches[0]->allocation) == 0;
}

/* Counts the directions and writes the ratios to `space->reals`. Returns false if a ratio is not
 * finite or the baseline changes sign. */
static bool tally_pairs(struct comparison *comparison, struct workspace *space, size_t count)
{
    bool blocks = family_reps_per_pair(comparison->test) == 2;
    bool has_ratios = true;
    int sign = 0;
    for (size_t i = 0; i < count; i++) {
        if (blocks && !starts_block(space, i, count))
            continue;
        struct pair pair = blocks ? pair_of_block(&space->baseline[i], &space->arm[i])
                                  : pair_of_rep(space->baseline[i], space->arm[i]);
        sign = comparison->pairs == 0 ? pair.sign : sign;
        has_ratios &= pair_ratio_fits(pair, sign);
        comparison->lower += pair.direction < 0;
        comparison->higher += pair.direction > 0;
        space->reals[comparison->pairs++] = pair.ratio;
    }
    comparison->direction =
        (comparison->higher > comparison->lower) - (comparison->higher < comparison->lower);
    return has_ratios;
}

static bool arm_ran_later(const struct comparison *comparison, const struct dataset_rep *rep)
{
    return rep->launches[comparison->arm]->position > rep->launches[comparison->baseline]->position;
}

/* Estimates the effect of position by comparing each rep's later launch with its earlier one. In a
 * block each arm runs later once, so the arms' effect cancels. */
static void measure_position(struct comparison *comparison, struct workspace *space, size_t count)
{
    size_t blocks = 0;
    size_t lower = 0;
    size_t higher = 0;
    for (size_t i = 0; i < count; i++) {
        if (!starts_block(space, i, count) || arm_ran_later(comparison, space->reps[i]) ==
                                                  arm_ran_later(comparison, space->reps[i + 1]))
            continue;
        struct value earlier[2];
        struct value later[2];
        for (size_t j = 0; j < 2; j++) {
            bool flipped = !arm_ran_later(comparison, space->reps[i + j]);
            earlier[j] = (flipped ? space->arm : space->baseline)[i + j];
            later[j] = (flipped ? space->baseline : space->arm)[i + j];
            int direction = value_compare(later[j], earlier[j]);
            lower += direction < 0;
            higher += direction > 0;
        }
        struct pair block = pair_of_block(earlier, later);
        if (!pair_ratio_fits(block, 1))
            return;
        space->more_reals[blocks++] = block.ratio;
    }
    comparison->position_effect = sort_median(space->more_reals, blocks);
    comparison->position_p = blocks > 0 ? sign_p(SIGN_FIXED, lower, higher) : NAN;
}

static void measure_turns(struct comparison *comparison, const struct workspace *space,
                          size_t count)
{
    struct turn_ratios ratios = {0};
    for (size_t i = 0; i < count; i++)
        turn_ratios_add(&ratios, space->reps[i]->number,
                        pair_of_rep(space->baseline[i], space->arm[i]).ratio);
    comparison->turns = turn_check_test(&ratios);
    turn_check_set_range(&comparison->turns, &ratios, family_sign_rule(comparison->test));
    turn_check_widen(&comparison->turns, &comparison->low, &comparison->high);
    turn_ratios_release(&ratios);
}

static void measure_tested(struct comparison *comparison, struct workspace *space, size_t count)
{
    bool has_ratios = tally_pairs(comparison, space, count);
    if (comparison->pairs == 0) {
        comparison->obstacle = OBSTACLE_NO_DATA;
        return;
    }
    enum sign_rule rule = family_sign_rule(comparison->test);
    comparison->p = sign_p(rule, comparison->lower, comparison->higher);
    if (has_ratios) {
        comparison->ratios = memcpy(arena_alloc(space->kept, comparison->pairs, sizeof(double)),
                                    space->reals, comparison->pairs * sizeof(double));
        struct interval interval =
            sign_interval(rule, space->reals, comparison->pairs, COMPARE_ALPHA);
        comparison->ratio = interval.estimate;
        comparison->low = interval.low;
        comparison->high = interval.high;
        comparison->coverage = interval.coverage;
        measure_tail(comparison, space, count);
        if (comparison->turns.applies)
            measure_turns(comparison, space, count);
    }
    measure_position(comparison, space, count);
}

static void measure_exact(struct comparison *comparison, struct workspace *space, size_t count)
{
    if (tally_pairs(comparison, space, count))
        comparison->ratio = sort_median(space->reals, count);
    for (size_t i = 1; i < count; i++)
        if (value_compare(space->baseline[i], space->baseline[0]) != 0 ||
            value_compare(space->arm[i], space->arm[0]) != 0)
            comparison->obstacle = OBSTACLE_VARIES;
    if (count < 2) {
        comparison->obstacle = count == 0 ? OBSTACLE_NO_DATA : OBSTACLE_TOO_FEW;
        comparison->reps_needed = count == 0 ? 0 : 2;
    }
}

static bool timed_out(const struct dataset_cell *cell, size_t arm)
{
    for (size_t i = 0; i < cell->rep_count; i++) {
        const struct dataset_launch *launch = cell->reps[i].launches[arm];
        if (launch && launch->status == LAUNCH_TIMEOUT)
            return true;
    }
    return false;
}

static bool has_failed(const struct dataset_launch *launch)
{
    return launch->status != LAUNCH_OK && launch->status != LAUNCH_TIMEOUT;
}

/* A launch that timed out would have taken at least its recorded time. If only one of the two arms
 * times out, every rep's ratio is biased the same way, so their median is a bound. */
static void measure_bound(struct comparison *comparison, const struct dataset_cell *cell,
                          enum comparison_bound bound, double *ratios)
{
    size_t count = 0;
    for (size_t i = 0; i < cell->rep_count; i++) {
        const struct dataset_launch *baseline = cell->reps[i].launches[comparison->baseline];
        const struct dataset_launch *arm = cell->reps[i].launches[comparison->arm];
        struct value baseline_time;
        struct value arm_time;
        if (!dataset_launch_value(baseline, comparison->metric, &baseline_time) ||
            !dataset_launch_value(arm, comparison->metric, &arm_time) || has_failed(baseline) ||
            has_failed(arm))
            continue;
        struct pair pair = pair_of_rep(baseline_time, arm_time);
        if (pair_ratio_fits(pair, 1))
            ratios[count++] = pair.ratio;
    }
    comparison->bound = count > 0 ? bound : BOUND_NONE;
    comparison->bound_ratio = sort_median(ratios, count);
}

void measure_paired(struct comparison *comparison, const struct dataset *data,
                    struct workspace *space)
{
    const struct dataset_cell *cell = &data->cells[comparison->cell];
    size_t count = gather_reps(comparison, cell, space);
    bool arm_timed_out = timed_out(cell, comparison->arm);
    bool baseline_timed_out = timed_out(cell, comparison->baseline);

    if (cell->series[comparison->arm].refusal) {
        comparison->obstacle = OBSTACLE_REFUSED;
    } else if (arm_timed_out || baseline_timed_out) {
        /* The reps that finished are a biased sample, so no metric is tested. */
        comparison->obstacle = OBSTACLE_TIMEOUT;
        if (arm_timed_out != baseline_timed_out &&
            strcmp(comparison->metric_name, "wall_seconds") == 0)
            measure_bound(comparison, cell, arm_timed_out ? BOUND_ABOVE : BOUND_BELOW,
                          space->reals);
        count = 0;
    } else if (comparison->test == TEST_EXACT) {
        measure_exact(comparison, space, count);
    } else {
        measure_tested(comparison, space, count);
    }
    comparison->baseline_samples = count;
    comparison->arm_samples = count;
    measure_medians(comparison, space);
}
