/* The geometric mean of a suite's ratios. Each pair gives one mean over all the comparisons, so
 * noise that the cases of a launch share widens the interval as it should. */
#include "collator/compare/compare.h"
#include "collator/compare/turn_check.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"

#include <math.h>
#include <stdlib.h>

static bool is_usable(const struct comparison *comparison)
{
    bool has_values =
        comparison->obstacle == OBSTACLE_NONE || comparison->obstacle == OBSTACLE_TOO_FEW;
    if (!has_values || comparison->lacking > 0 || !(comparison->ratio > 0) ||
        value_to_double(comparison->baseline_median) <= 0)
        return false;
    for (size_t i = 0; comparison->ratios && i < comparison->pairs; i++)
        if (comparison->ratios[i] <= 0)
            return false;
    return true;
}

/* The ratio of an exact or unpaired comparison stands for each of its pairs. */
static double ratio_at(const struct comparison *comparison, size_t pair)
{
    return comparison->ratios ? comparison->ratios[pair] : comparison->ratio;
}

/* The mean of the members' ranges without turns must lie in the mean's interval. */
static void widen_for_turns(struct suite_mean *mean, const struct comparison *const *members)
{
    struct turn_check check = {.low = 1, .high = 1};
    for (size_t i = 0; i < mean->count; i++) {
        check.low *= pow(members[i]->turns.low, 1 / (double)mean->count);
        check.high *= pow(members[i]->turns.high, 1 / (double)mean->count);
    }
    turn_check_widen(&check, &mean->low, &mean->high);
}

/* Cells can differ in their number of pairs; the mean takes as many as all of them have. */
static void measure_mean(struct suite_mean *mean, const struct comparison *const *members)
{
    const struct comparison *shortest = NULL;
    for (size_t i = 0; i < mean->count; i++)
        if (members[i]->ratios && (!shortest || members[i]->pairs < shortest->pairs))
            shortest = members[i];
    mean->pairs = shortest ? shortest->pairs : 0;
    size_t count = shortest ? shortest->pairs : 1;
    SCOPED_FREE double *means = xcalloc(count, sizeof *means);
    for (size_t pair = 0; pair < count; pair++) {
        double sum = 0;
        for (size_t i = 0; i < mean->count; i++)
            sum += log(ratio_at(members[i], pair));
        means[pair] = exp(sum / (double)mean->count);
    }
    struct interval interval = {means[0], NAN, NAN, NAN};
    if (shortest)
        interval = sign_interval(family_sign_rule(shortest->test), means, count, COMPARE_ALPHA);
    mean->ratio = interval.estimate;
    mean->low = interval.low;
    mean->high = interval.high;
    if (shortest && shortest->turns.applies)
        widen_for_turns(mean, members);
}

struct mean_group {
    const struct comparison *first;
    const struct comparison **members;
    size_t count;
    size_t capacity;
    size_t left_out;
};

void measure_means(struct comparison_set *set)
{
    SCOPED(string_map_release) struct string_map keys = {0};
    SCOPED(buffer_release) struct buffer key = {0};
    SCOPED_FREE struct mean_group *groups = xcalloc(set->count, sizeof *groups);
    for (const struct comparison *item = set->items; item < set->items + set->count; item++) {
        buffer_clear(&key);
        buffer_printf(&key, "%zu %zu %.*s", item->arm, item->baseline,
                      (int)metric_entry_length(item->metric_name), item->metric_name);
        struct mean_group *group = &groups[string_map_add(&keys, buffer_text(&key))];
        group->first = group->first ? group->first : item;
        if (is_usable(item))
            ARRAY_PUSH(group->members, group->count, group->capacity, item);
        else
            group->left_out++;
    }
    set->means = arena_alloc(&set->arena, keys.count, sizeof *set->means);
    for (size_t i = 0; i < keys.count; i++) {
        const struct comparison *first = groups[i].first;
        if (groups[i].count > 1) {
            struct suite_mean *mean = &set->means[set->mean_count++];
            *mean = (struct suite_mean){
                .baseline = first->baseline,
                .arm = first->arm,
                .metric_name = arena_strndup(&set->arena, first->metric_name,
                                             metric_entry_length(first->metric_name)),
                .count = groups[i].count,
                .left_out = groups[i].left_out,
            };
            measure_mean(mean, groups[i].members);
        }
        free(groups[i].members);
    }
}
