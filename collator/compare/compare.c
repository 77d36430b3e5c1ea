#include "collator/compare/compare.h"

#include "collator/compare/turn_check.h"
#include "schemas/campaign/interleave.h"
#include "schemas/campaign/metric_choice.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"

#include <math.h>

struct set_builder {
    const struct dataset *data;
    const struct campaign *campaign; /* or NULL */
    struct comparison_set *set;
    size_t capacity;
    struct workspace space;
    const char **metrics; /* in the set's arena */
    size_t metric_count;
};

static const char *metric_at(const struct set_builder *builder, size_t index)
{
    if (builder->campaign)
        return family_metric(builder->campaign, index);
    return index < builder->data->metric_count ? builder->data->metrics[index].name : NULL;
}

static void list_metrics(struct set_builder *builder)
{
    while (metric_at(builder, builder->metric_count))
        builder->metric_count++;
    struct arena *arena = &builder->set->arena;
    builder->metrics = arena_alloc(arena, builder->metric_count, sizeof *builder->metrics);
    for (size_t i = 0; i < builder->metric_count; i++)
        builder->metrics[i] = arena_strdup(arena, metric_at(builder, i));
}

static enum comparison_test test_for(const struct set_builder *builder, const char *metric)
{
    if (!builder->data->paired)
        return TEST_UNPAIRED;
    return builder->campaign ? family_test(builder->campaign, metric) : TEST_SIGN;
}

static void add_comparison(struct set_builder *builder, size_t cell, size_t baseline, size_t arm,
                           const char *metric)
{
    const struct dataset *data = builder->data;
    struct comparison comparison = {
        .cell = cell,
        .baseline = baseline,
        .arm = arm,
        .metric = dataset_find_metric(data, metric),
        .metric_name = metric,
        .style = metric_style_of(builder->campaign, metric),
        .is_null = data->arms[arm].is_null && baseline == data->arms[arm].baseline,
        .test = test_for(builder, metric),
        .interleaved = builder->campaign && campaign_turn_seconds(builder->campaign) > 0,
        .turns = {turn_check_applies(builder->campaign, metric), false, NAN, NAN, NAN, NAN, NAN},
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
        measure_paired(&comparison, data, &builder->space);
    else
        measure_unpaired(&comparison, data, &builder->space);

    /* Without a campaign no metric is required, so one that an arm lacks is skipped. */
    if (!builder->campaign && comparison.obstacle == OBSTACLE_NO_DATA)
        return;
    struct comparison_set *set = builder->set;
    ARRAY_PUSH(set->items, set->count, builder->capacity, comparison);
}

static bool has_metric(const struct set_builder *builder, size_t cell, size_t arm, const char *name)
{
    size_t metric = dataset_find_metric(builder->data, name);
    return dataset_series_values(&builder->data->cells[cell], arm, metric, builder->space.arm) > 0;
}

/* A case may be absent from an arm or a cell, unless `compare` names that very case. */
static bool may_be_absent(const struct set_builder *builder, size_t cell, const char *metric)
{
    return builder->campaign && metric_case(metric) && builder->data->cells[cell].obtained > 0 &&
           dataset_find_metric(builder->data, metric) != DATASET_NONE &&
           !selectors_require(builder->campaign->selectors.compare, metric);
}

/* `side` is a lone case but for its name. */
static void add_lone_cases(struct set_builder *builder, struct lone_case side)
{
    struct comparison_set *set = builder->set;
    for (size_t i = 0; i < builder->metric_count; i++) {
        side.metric_name = builder->metrics[i];
        if (may_be_absent(builder, side.cell, side.metric_name) &&
            has_metric(builder, side.cell, side.baseline, side.metric_name) == side.in_baseline &&
            has_metric(builder, side.cell, side.arm, side.metric_name) != side.in_baseline)
            ARRAY_PUSH(set->lone, set->lone_count, set->lone_capacity, side);
    }
}

static void add_rivals(struct set_builder *builder, size_t cell, size_t baseline, size_t arm)
{
    for (size_t i = 0; i < builder->metric_count; i++) {
        const char *metric = builder->metrics[i];
        if (!may_be_absent(builder, cell, metric) ||
            (has_metric(builder, cell, baseline, metric) && has_metric(builder, cell, arm, metric)))
            add_comparison(builder, cell, baseline, arm, metric);
    }
    add_lone_cases(builder, (struct lone_case){cell, baseline, arm, NULL, true});
    add_lone_cases(builder, (struct lone_case){cell, baseline, arm, NULL, false});
}

static void add_arm(struct set_builder *builder, size_t cell, size_t arm)
{
    const size_t *baselines = &builder->data->arms[arm].baseline;
    size_t count = *baselines != DATASET_NONE;
    if (builder->campaign) {
        baselines = builder->campaign->arms[arm].baselines;
        count = builder->campaign->arms[arm].baseline_count;
    }
    for (size_t i = 0; i < count; i++)
        add_rivals(builder, cell, baselines[i], arm);
}

struct comparison_set *comparison_set_create(const struct dataset *data,
                                             const struct campaign *campaign)
{
    struct comparison_set *set = xcalloc(1, sizeof *set);
    set->margin = campaign ? campaign->margin : COMPARE_DEFAULT_MARGIN;
    set->corrected = !campaign || campaign->correction == CORRECTION_HOLM;

    struct arena scratch = {0};
    struct set_builder builder = {
        .data = data, .campaign = campaign, .set = set, .space = workspace_create(data, &scratch)};
    builder.space.kept = &set->arena;
    list_metrics(&builder);
    for (size_t cell = 0; cell < data->cell_count; cell++)
        for (size_t arm = 0; arm < data->arm_count; arm++)
            add_arm(&builder, cell, arm);
    arena_release(&scratch);

    judge_tails(set);
    judge_verdicts(set);
    judge_notes(set, data);
    measure_means(set);
    return set;
}
