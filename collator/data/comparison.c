#include "collator/data/comparison.h"

#include "schemas/campaign/metric_choice.h"
#include "schemas/util/alloc.h"

#include <math.h>
#include <stdlib.h>

void comparison_set_destroy(struct comparison_set *set)
{
    if (!set)
        return;
    free(set->items);
    free(set->notes);
    free(set->lone);
    arena_release(&set->arena);
    free(set);
}

bool comparison_change(const struct comparison *comparison, double *least, double *most)
{
    bool is_exact = comparison->test == TEST_EXACT && comparison->obstacle == OBSTACLE_NONE;
    if (is_exact && comparison->direction == 0) {
        *least = 0;
        *most = 0;
        return true;
    }
    if (isnan(is_exact ? comparison->ratio : comparison->low))
        return false;

    double baseline = value_to_double(comparison->baseline_median);
    if (is_exact) {
        /* From the difference, which keeps a change of one byte in 2^60. */
        struct value difference = value_real(value_to_double(comparison->arm_median) - baseline);
        struct value exact;
        struct error overflow;
        if (value_calculate('-', comparison->arm_median, comparison->baseline_median, &exact,
                            &overflow))
            difference = exact;
        *least = value_to_double(difference) / fabs(baseline);
        *most = *least;
    } else {
        *least = baseline > 0 ? comparison->low - 1 : 1 - comparison->high;
        *most = baseline > 0 ? comparison->high - 1 : 1 - comparison->low;
    }
    return true;
}

struct metric_style metric_style_of(const struct campaign *campaign, const char *metric)
{
    const struct campaign_metric *entry = campaign_find_metric(campaign, metric);
    struct metric_style style = {campaign_better(campaign, metric), unit_of_name(metric), NULL};
    if (entry && entry->unit)
        return (struct metric_style){style.better, UNIT_NONE, entry->unit};
    if (entry && entry->is_benchmark_time)
        style.unit = UNIT_SECONDS;
    return style;
}

size_t dataset_series_median(const struct dataset_cell *cell, size_t arm, size_t metric,
                             struct value *median)
{
    SCOPED_FREE struct value *values = xcalloc(cell->rep_count, sizeof *values);
    size_t count = dataset_series_values(cell, arm, metric, values);
    if (count > 0)
        *median = value_median(values, count);
    return count;
}

bool comparison_has_direction(const struct comparison *comparison)
{
    return comparison->verdict == VERDICT_LOWER || comparison->verdict == VERDICT_HIGHER;
}

enum comparison_outcome outcome_of_change(enum better better, bool fell)
{
    if (better == BETTER_UNKNOWN)
        return OUTCOME_NONE;
    return fell == (better == BETTER_LOWER) ? OUTCOME_BETTER : OUTCOME_WORSE;
}

enum comparison_outcome comparison_outcome(const struct comparison *comparison)
{
    if (!comparison_has_direction(comparison))
        return OUTCOME_NONE;
    return outcome_of_change(comparison->style.better, comparison->verdict == VERDICT_LOWER);
}

const char *comparison_outcome_name(enum comparison_outcome outcome)
{
    static const char *const names[] = {
        [OUTCOME_NONE] = NULL, [OUTCOME_BETTER] = "better", [OUTCOME_WORSE] = "worse"};
    return names[outcome];
}

static int rank_of(const struct comparison *comparison)
{
    static const int ranks[] = {[OUTCOME_WORSE] = 0, [OUTCOME_NONE] = 1, [OUTCOME_BETTER] = 2};
    if (comparison_has_direction(comparison))
        return ranks[comparison_outcome(comparison)];
    return comparison->verdict == VERDICT_UNRESOLVED ? 3 : 4;
}

/* The logarithm of the factor by which the arm is worse. Without a ratio, it could be any size. */
static double harm_of(const struct comparison *comparison)
{
    double change = comparison->ratio > 0 ? log(comparison->ratio) : INFINITY;
    if (comparison_outcome(comparison) == OUTCOME_BETTER)
        return -fabs(change);
    if (comparison_has_direction(comparison) || comparison->style.better == BETTER_UNKNOWN ||
        isinf(change))
        return fabs(change);
    return comparison->style.better == BETTER_HIGHER ? -change : change;
}

static int compare_worst_first(const void *left_item, const void *right_item)
{
    const struct comparison *left = *(const struct comparison *const *)left_item;
    const struct comparison *right = *(const struct comparison *const *)right_item;
    if (rank_of(left) != rank_of(right))
        return rank_of(left) - rank_of(right);
    if (harm_of(left) != harm_of(right))
        return harm_of(left) > harm_of(right) ? -1 : 1;
    return (left > right) - (left < right);
}

void comparisons_sort_worst_first(const struct comparison **items, size_t count)
{
    if (count > 0)
        qsort(items, count, sizeof *items, compare_worst_first);
}

bool comparison_is_within(const struct comparison *comparison, double margin)
{
    return comparison->low >= 1 - margin && comparison->high <= 1 + margin;
}

const char *verdict_name(enum verdict verdict)
{
    static const char *const names[] = {
        [VERDICT_UNRESOLVED] = "unresolved",
        [VERDICT_LOWER] = "lower",
        [VERDICT_HIGHER] = "higher",
        [VERDICT_EQUIVALENT] = "equivalent",
    };
    return names[verdict];
}

const char *comparison_test_name(enum comparison_test test)
{
    static const char *const names[] = {
        [TEST_SIGN] = "sign",
        [TEST_BLOCK_SIGN] = "block-sign",
        [TEST_ANYTIME_SIGN] = "anytime-sign",
        [TEST_EXACT] = "exact",
        [TEST_UNPAIRED] = "unpaired-mann-whitney",
    };
    return names[test];
}

const char *comparison_obstacle_name(enum comparison_obstacle obstacle)
{
    static const char *const names[] = {
        [OBSTACLE_NONE] = NULL,         [OBSTACLE_TOO_FEW] = "too-few-reps",
        [OBSTACLE_NO_DATA] = "no-data", [OBSTACLE_REFUSED] = "refused",
        [OBSTACLE_TIMEOUT] = "timeout", [OBSTACLE_VARIES] = "varies",
    };
    return names[obstacle];
}
