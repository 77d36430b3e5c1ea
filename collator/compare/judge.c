#include "collator/compare/compare.h"
#include "collator/compare/turn_check.h"
#include "collator/stats/stats.h"
#include "schemas/util/alloc.h"

#include <math.h>
#include <stdlib.h>

static bool is_in_family(const struct comparison *comparison, enum unit unit)
{
    bool is_summary = comparison->test == TEST_UNPAIRED && isnan(comparison->p);
    return comparison->test != TEST_EXACT && !is_summary &&
           unit_of_name(comparison->metric_name) == unit;
}

/* A planned comparison without a p still counts in the family's size, so that losing a cell never
 * lowers the adjusted p of the others. */
static void correct_family(struct comparison_set *set, enum unit unit, double *p)
{
    size_t size = 0;
    for (size_t i = 0; i < set->count; i++)
        if (is_in_family(&set->items[i], unit))
            p[size++] = set->items[i].p;
    if (set->corrected)
        holm_adjust(p, size);
    for (size_t i = 0, next = 0; i < set->count; i++) {
        if (is_in_family(&set->items[i], unit)) {
            set->items[i].p_adjusted = p[next++];
            set->items[i].family = set->corrected ? size : 1;
        }
    }
}

static enum verdict verdict_of(const struct comparison *comparison, double margin)
{
    if (comparison->obstacle != OBSTACLE_NONE)
        return VERDICT_UNRESOLVED;
    enum verdict direction = comparison->direction < 0 ? VERDICT_LOWER : VERDICT_HIGHER;
    if (comparison->test == TEST_EXACT)
        return comparison->direction == 0 ? VERDICT_EQUIVALENT : direction;
    if (comparison_is_within(comparison, margin)) {
        if (comparison->tail.evidence == TAIL_NONE)
            return VERDICT_EQUIVALENT;
        /* A change within the margin must not outweigh a large one in the other direction. */
        if (comparison->tail.direction != comparison->direction ||
            comparison->tail.evidence != TAIL_SHOWN)
            return VERDICT_UNRESOLVED;
    }
    if (comparison->turns.applies && !(comparison->low > 1 || comparison->high < 1))
        return VERDICT_UNRESOLVED;
    return comparison->p_adjusted < COMPARE_ALPHA ? direction : VERDICT_UNRESOLVED;
}

static void check_enough(struct comparison *comparison)
{
    double alpha = COMPARE_ALPHA / fmax(1, (double)comparison->family);
    size_t needed = 2;
    if (comparison->test == TEST_UNPAIRED) {
        while (unpaired_least_p(needed, needed) >= alpha)
            needed++;
        if (unpaired_least_p(comparison->baseline_samples, comparison->arm_samples) >= alpha)
            comparison->obstacle = OBSTACLE_TOO_FEW;
    } else {
        needed = family_reps_needed(comparison->test, alpha);
        if (comparison->turns.applies && needed < TURN_CHECK_REPS)
            needed = TURN_CHECK_REPS;
        if (comparison->pairs * family_reps_per_pair(comparison->test) < needed)
            comparison->obstacle = OBSTACLE_TOO_FEW;
    }
    comparison->reps_needed = comparison->obstacle == OBSTACLE_TOO_FEW ? needed : 0;
}

/* An interval narrows with the square root of the reps. At half the margin to each side it lies
 * within the margin or leaves out 1, wherever it is centred. */
static size_t estimate_reps(const struct comparison *comparison, double margin)
{
    double reach = log(comparison->high / comparison->low) / 2;
    double wanted = fmax(margin / 2, fabs(log(comparison->ratio)) / 2);
    double reps = (double)comparison->arm_samples * fmax(2, pow(reach / wanted, 2));
    if (!isfinite(reach) || !(reps < 1e9))
        return 0;
    double step = fmax(2, pow(10, floor(log10(reps)) - 1));
    return (size_t)(step * ceil(reps / step));
}

static bool is_lost_in_noise(const struct comparison *comparison)
{
    return comparison->verdict == VERDICT_UNRESOLVED && comparison->obstacle == OBSTACLE_NONE &&
           comparison->test != TEST_UNPAIRED && comparison->tail.evidence == TAIL_NONE &&
           !comparison->turns.depends;
}

static const char *reason_of(const struct comparison *comparison, struct arena *arena)
{
    switch (comparison->obstacle) {
    case OBSTACLE_TOO_FEW:
        return arena_printf(arena, "needs %zu %s", comparison->reps_needed,
                            comparison->test == TEST_UNPAIRED ? "samples of each" : "reps");
    case OBSTACLE_REFUSED:
        return "not comparable";
    case OBSTACLE_TIMEOUT:
        return comparison->bound == BOUND_BELOW ? "baseline timed out" : "timed out";
    case OBSTACLE_VARIES:
        return "does not repeat exactly";
    default:
        return "no data";
    }
}

void judge_verdicts(struct comparison_set *set)
{
    double *p = xcalloc(set->count, sizeof *p);
    for (int unit = 0; unit < FAMILY_COUNT; unit++)
        correct_family(set, (enum unit)unit, p);
    free(p);

    for (size_t i = 0; i < set->count; i++) {
        struct comparison *comparison = &set->items[i];
        comparison->verdict = verdict_of(comparison, set->margin);
        bool was_tested =
            comparison->obstacle == OBSTACLE_NONE || comparison->obstacle == OBSTACLE_TOO_FEW;
        if (comparison->verdict == VERDICT_UNRESOLVED && was_tested &&
            comparison->test != TEST_EXACT)
            check_enough(comparison);
        if (comparison->obstacle != OBSTACLE_NONE)
            comparison->reason = reason_of(comparison, &set->arena);
        if (is_lost_in_noise(comparison))
            comparison->reps_to_resolve = estimate_reps(comparison, set->margin);
    }
}
