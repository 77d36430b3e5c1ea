/* Checks what the selectors of `compare` and `show` chose, once the metrics are known. */
#include "collator/check/check.h"
#include "collator/data/comparison.h"
#include "schemas/campaign/metric_choice.h"
#include "schemas/util/alloc.h"

enum {
    MOST_CASES_NAMED = 20
};

void check_expand_selectors(struct campaign *campaign, const struct dataset *data)
{
    const char **names = arena_alloc(&campaign->arena, data->metric_count + 1, sizeof *names);
    for (size_t i = 0; i < data->metric_count; i++)
        names[i] = arena_strdup(&campaign->arena, data->metrics[i].name);
    campaign_expand_selectors(campaign, (struct text_list){names, data->metric_count},
                              &campaign->arena);
}

static bool same_side(const struct lone_case *first, const struct lone_case *second)
{
    return first->cell == second->cell && first->arm == second->arm &&
           first->baseline == second->baseline && first->in_baseline == second->in_baseline;
}

/* Names the cases that are on the same side as `lone[0]`, and returns how many there are. */
static size_t note_side(struct report *report, const struct lone_case *lone, size_t most)
{
    const struct dataset *data = report->data;
    SCOPED(buffer_release) struct buffer names = {0};
    size_t count = 0;
    for (; count < most && same_side(lone, &lone[count]); count++)
        if (count < MOST_CASES_NAMED)
            buffer_printf(&names, "%s%s", count ? ", " : "", lone[count].metric_name);
    if (count > MOST_CASES_NAMED)
        buffer_printf(&names, " and %zu more, which --json lists", count - MOST_CASES_NAMED);
    report_add_finding(report, FINDING_WARNING, "cases",
                       "cell %s: %zu case%s only in %s, not in %s, and so not compared: %s",
                       data->cells[lone->cell].name, count, count == 1 ? " is" : "s are",
                       data->arms[lone->in_baseline ? lone->baseline : lone->arm].name,
                       data->arms[lone->in_baseline ? lone->arm : lone->baseline].name,
                       buffer_text(&names));
    return count;
}

static bool is_compared(const struct comparison_set *set, size_t arm, const char *selector)
{
    for (size_t i = 0; i < set->count; i++)
        if (set->items[i].arm == arm && selector_matches(selector, set->items[i].metric_name))
            return true;
    return false;
}

static void check_arm(struct report *report, size_t arm)
{
    struct text_list selectors = report->campaign->selectors.compare;
    for (size_t i = 0; i < selectors.count; i++)
        if (!is_compared(report->comparisons, arm, selectors.items[i]))
            report_add_finding(
                report, FINDING_INCOMPLETE, "metric",
                "\"%s\" under \"compare\" matches no case that both %s and its baseline have",
                selectors.items[i], report->data->arms[arm].name);
}

void check_selectors(struct report *report)
{
    const struct campaign *campaign = report->campaign;
    const struct comparison_set *set = report->comparisons;
    if (!campaign)
        return;
    for (size_t i = 0; i < set->lone_count;)
        i += note_side(report, &set->lone[i], set->lone_count - i);
    for (size_t arm = 0; campaign->has_cases && arm < campaign->arm_count; arm++)
        if (campaign->arms[arm].baseline_count > 0)
            check_arm(report, arm);
    for (size_t i = 0; i < campaign->show.count; i++)
        if (dataset_find_metric(report->data, campaign->show.items[i]) == DATASET_NONE)
            report_add_finding(report, FINDING_WARNING, "metric",
                               "\"%s\" under \"show\" matches no metric of any launch",
                               campaign->show.items[i]);
}
