#include "collator/compare/compare.h"
#include "schemas/campaign/metric_choice.h"
#include "schemas/util/alloc.h"

const char *family_name(enum unit unit)
{
    static const char *const names[FAMILY_COUNT] = {[UNIT_NONE] = "comparisons",
                                                    [UNIT_BYTES] = "memory comparisons",
                                                    [UNIT_SECONDS] = "time comparisons"};
    return names[unit];
}

const char *family_metric(const struct campaign *campaign, size_t index)
{
    if (index < campaign->compare.count)
        return campaign->compare.items[index];
    size_t seen = campaign->compare.count;
    for (size_t i = 0; i < campaign->exact.count; i++)
        if (!text_list_has(campaign->compare, campaign->exact.items[i]) && seen++ == index)
            return campaign->exact.items[i];
    return NULL;
}

const struct campaign *family_expand(const struct campaign *campaign, const struct record *records,
                                     struct arena *arena)
{
    size_t most = 1;
    for (size_t arm = 0; arm < campaign->arm_count; arm++)
        most += records[arm].metrics.count;
    SCOPED(string_map_release) struct string_map seen = {0};
    SCOPED_FREE size_t *arms_having = xcalloc(most, sizeof *arms_having);
    struct text_list shared = {.items = arena_alloc(arena, most, sizeof *shared.items)};
    for (size_t arm = 0; arm < campaign->arm_count; arm++) {
        for (size_t i = 0; i < records[arm].metrics.count; i++) {
            const char *name = records[arm].metrics.items[i].name;
            if (++arms_having[string_map_add(&seen, name)] == 2)
                shared.items[shared.count++] = arena_strdup(arena, name);
        }
    }
    struct campaign *copy = arena_alloc(arena, 1, sizeof *copy);
    *copy = *campaign;
    campaign_expand_selectors(copy, shared, arena);
    return copy;
}

enum comparison_test family_test(const struct campaign *campaign, const char *metric)
{
    if (text_list_has(campaign->exact, metric))
        return TEST_EXACT;
    if (campaign->auto_reps)
        return TEST_ANYTIME_SIGN;
    return campaign->pairing == PAIRING_BLOCK ? TEST_BLOCK_SIGN : TEST_SIGN;
}

size_t family_size(const struct campaign *campaign, enum unit unit)
{
    size_t rivals = 0;
    for (size_t i = 0; i < campaign->arm_count; i++)
        rivals += campaign->arms[i].baseline_count;
    size_t metrics = 0;
    for (size_t i = 0; i < campaign->compare.count; i++) {
        const char *metric = campaign->compare.items[i];
        metrics += unit_of_name(metric) == unit && !text_list_has(campaign->exact, metric);
    }
    return campaign->cell_count * rivals * metrics;
}

double family_alpha(const struct campaign *campaign, enum unit unit)
{
    size_t size = campaign->correction == CORRECTION_HOLM ? family_size(campaign, unit) : 1;
    return COMPARE_ALPHA / (double)(size > 0 ? size : 1);
}

enum sign_rule family_sign_rule(enum comparison_test test)
{
    return test == TEST_ANYTIME_SIGN ? SIGN_ANYTIME : SIGN_FIXED;
}

size_t family_reps_per_pair(enum comparison_test test)
{
    return test == TEST_BLOCK_SIGN || test == TEST_ANYTIME_SIGN ? 2 : 1;
}

size_t family_reps_needed(enum comparison_test test, double alpha)
{
    return sign_pairs_needed(family_sign_rule(test), alpha) * family_reps_per_pair(test);
}
