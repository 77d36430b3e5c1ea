#include "collator/compare/compare.h"

#include "collator/compare/family.h"
#include "collator/compare/judge.h"
#include "collator/compare/measure.h"
#include "schemas/campaign/campaign.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct maker {
    const struct dataset *data;
    const struct campaign *campaign; /* or NULL */
    struct comparison_set *set;
    size_t capacity;
    struct workspace space;
    const char **metrics; /* in the set's arena */
    size_t metric_count;
};

static const char *metric_at(const struct maker *maker, size_t index)
{
    if (maker->campaign)
        return family_metric(maker->campaign, index);
    return index < maker->data->metric_count ? maker->data->metrics[index].name : NULL;
}

static void list_metrics(struct maker *maker)
{
    while (metric_at(maker, maker->metric_count))
        maker->metric_count++;
    struct arena *arena = &maker->set->arena;
    maker->metrics = arena_alloc(arena, maker->metric_count, sizeof *maker->metrics);
    for (size_t i = 0; i < maker->metric_count; i++)
        maker->metrics[i] = arena_strdup(arena, metric_at(maker, i));
}

static enum comparison_test test_for(const struct maker *maker, const char *metric)
{
    if (!maker->data->paired)
        return TEST_UNPAIRED;
    return maker->campaign ? family_test(maker->campaign, metric) : TEST_SIGN;
}

static void add_comparison(struct maker *maker, size_t cell, size_t baseline, size_t arm,
                           const char *metric)
{
    const struct dataset *data = maker->data;
    struct comparison comparison = {
        .cell = cell,
        .baseline = baseline,
        .arm = arm,
        .metric = dataset_find_metric(data, metric),
        .metric_name = metric,
        .is_null = data->arms[arm].is_null && baseline == data->arms[arm].baseline,
        .test = test_for(maker, metric),
        .ratio = NAN,
        .low = NAN,
        .high = NAN,
        .coverage = NAN,
        .p = NAN,
        .p_adjusted = NAN,
        .bound_ratio = NAN,
        .position_effect = NAN,
        .position_p = NAN,
        .noise_floor = NAN,
    };
    if (data->paired)
        measure_paired(&comparison, data, &maker->space);
    else
        measure_unpaired(&comparison, data, &maker->space);

    /* Only a campaign promises a metric; without one, what both arms have is what there is. */
    if (!maker->campaign && comparison.obstacle == OBSTACLE_NO_DATA)
        return;
    struct comparison_set *set = maker->set;
    ARRAY_PUSH(set->items, set->count, maker->capacity, comparison);
}

static void add_arm(struct maker *maker, size_t cell, size_t arm)
{
    const size_t *baselines = &maker->data->arms[arm].baseline;
    size_t count = *baselines != DATASET_NONE;
    if (maker->campaign) {
        baselines = maker->campaign->arms[arm].baselines;
        count = maker->campaign->arms[arm].baseline_count;
    }
    for (size_t i = 0; i < count; i++)
        for (size_t metric = 0; metric < maker->metric_count; metric++)
            add_comparison(maker, cell, baselines[i], arm, maker->metrics[metric]);
}

static void fill_set(struct maker *maker)
{
    const struct campaign *campaign = maker->campaign;
    maker->set->margin = campaign ? campaign->margin : COMPARE_DEFAULT_MARGIN;
    maker->set->corrected = !campaign || campaign->correction == CORRECTION_HOLM;
    workspace_allocate(&maker->space, maker->data);
    list_metrics(maker);
    for (size_t cell = 0; cell < maker->data->cell_count; cell++)
        for (size_t arm = 0; arm < maker->data->arm_count; arm++)
            add_arm(maker, cell, arm);
    judge_verdicts(maker->set);
    judge_notes(maker->set, maker->data);
}

struct comparison_set *comparison_set_create(const struct dataset *data,
                                             const struct campaign *campaign, struct error *error)
{
    struct maker maker = {.data = data, .campaign = campaign, .set = xcalloc(1, sizeof *maker.set)};
    (void)error;
    fill_set(&maker);
    workspace_release(&maker.space);
    return maker.set;
}

void comparison_set_destroy(struct comparison_set *set)
{
    if (!set)
        return;
    free(set->items);
    free(set->notes);
    arena_release(&set->arena);
    free(set);
}

const struct comparison *comparison_set_find(const struct comparison_set *set, size_t cell,
                                             size_t baseline, size_t arm, const char *metric)
{
    size_t first = 0;
    for (size_t end = set->count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (set->items[middle].cell < cell)
            first = middle + 1;
        else
            end = middle;
    }
    for (size_t i = first; i < set->count && set->items[i].cell == cell; i++) {
        const struct comparison *comparison = &set->items[i];
        if (comparison->arm == arm &&
            (baseline == DATASET_NONE || comparison->baseline == baseline) &&
            strcmp(comparison->metric_name, metric) == 0)
            return comparison;
    }
    return NULL;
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
