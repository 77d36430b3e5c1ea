#include "schemas/campaign/interleave.h"

#include "schemas/campaign/metric_choice.h"
#include "schemas/util/array.h"
#include "schemas/util/text.h"

#include <fnmatch.h>
#include <string.h>

#define DEFAULT_TURN_SECONDS 0.02
#define SHORTEST_TURN_SECONDS 0.001
#define LONGEST_TURN_SECONDS 10

#define TIMER_ADVICE                                                                           \
    "a program's own timers also count the other arms' turns; compare wall_seconds, or leave " \
    "out \"interleave\""

bool campaign_has_long_turns(int rep)
{
    int block = rep / 2;
    return block < 3 ? block != 1 : block % 3 != 0;
}

bool campaign_is_metered(const char *metric)
{
    static const char *const patterns[] = {"wall_seconds",
                                           "cpu_seconds",
                                           "user_seconds",
                                           "system_seconds",
                                           "task_clock_seconds",
                                           "cycles",
                                           "instructions",
                                           "branch_misses",
                                           "page_faults",
                                           "papi_*",
                                           "rank+([0-9])_@(wall|user|system)_seconds",
                                           NULL};
    return text_matches_any(patterns, metric, FNM_EXTMATCH);
}

bool campaign_is_program_timer(const struct campaign *campaign, const char *metric)
{
    static const char *const patterns[] = {"*seconds", "*_second", "*_sec",    "*_per_s",
                                           "*_[mun]s", "*time",    "elapsed*", "*_per_day",
                                           "*flops",   NULL};
    bool is_measured =
        campaign_is_metered(metric) && (campaign->per_rank || strncmp(metric, "rank", 4) != 0);
    return !is_measured && text_matches_any(patterns, metric, FNM_CASEFOLD);
}

static bool read_turn(const struct yaml_node *node, double *seconds, struct error *error)
{
    bool wanted = false;
    struct error ignored;
    if (yaml_boolean(node, &wanted, &ignored)) {
        *seconds = wanted ? DEFAULT_TURN_SECONDS : 0;
        return true;
    }
    if (!yaml_seconds(node, seconds, &ignored) || *seconds < SHORTEST_TURN_SECONDS ||
        *seconds > LONGEST_TURN_SECONDS)
        return error_at(error, node->place,
                        "\"interleave\" must be true, false, or a turn from 1ms to 10s, such as "
                        "20ms");
    return true;
}

double campaign_turn_seconds(const struct campaign *campaign)
{
    const struct yaml_node *node = yaml_get(campaign->root, "interleave");
    double seconds = 0;
    struct error checked_on_loading;
    return node && read_turn(node, &seconds, &checked_on_loading) ? seconds : 0;
}

static bool refuse_timer(const char *metric, struct place place, struct error *error)
{
    return error_at(error, place, "metric \"%s\" cannot be interleaved: " TIMER_ADVICE, metric);
}

/* A name cannot prove that a metric is no timer, so a verdict needs one that is known to be safe.
 */
static bool check_compared(const struct campaign *campaign, const char *metric, struct place place,
                           struct error *error)
{
    if (campaign_is_program_timer(campaign, metric))
        return refuse_timer(metric, place, error);
    bool is_own = !campaign_find_metric(campaign, metric) && !selector_is_glob(metric);
    if ((is_own && campaign_is_metered(metric)) || fnmatch("*_bytes", metric, 0) == 0 ||
        text_list_has(campaign->exact, metric))
        return true;
    return error_at(error, place,
                    "metric \"%s\" cannot be compared when interleaved, unless it is listed under "
                    "\"exact\": it may be a time or a rate, and " TIMER_ADVICE,
                    metric);
}

static bool check_metrics(const struct campaign *campaign, struct place place, struct error *error)
{
    for (size_t i = 0; i < campaign->metric_count; i++) {
        const struct campaign_metric *metric = &campaign->metrics[i];
        bool is_benchmark = metric->source == METRIC_FROM_GOOGLE_BENCHMARK ||
                            metric->source == METRIC_FROM_PYTEST_BENCHMARK ||
                            metric->source == METRIC_FROM_SUITE;
        if (is_benchmark || campaign_is_program_timer(campaign, metric->name) ||
            strcmp(metric->name, "cpu_seconds") == 0)
            return refuse_timer(metric->name, metric->place, error);
    }
    const struct text_list named[] = {campaign->expected_metrics, campaign->exact, campaign->show};
    for (size_t i = 0; i < ARRAY_COUNT(named); i++)
        for (size_t j = 0; j < named[i].count; j++)
            if (campaign_is_program_timer(campaign, named[i].items[j]))
                return refuse_timer(named[i].items[j], place, error);
    for (size_t i = 0; i < campaign->compare.count; i++)
        if (!check_compared(campaign, campaign->compare.items[i], place, error))
            return false;
    return true;
}

bool campaign_read_interleave(struct campaign *campaign, struct error *error)
{
    const struct yaml_node *node = yaml_get(campaign->root, "interleave");
    double turn = 0;
    if (node && !read_turn(node, &turn, error))
        return false;
    if (!node || turn == 0)
        return true;
    if (campaign->arm_count < 2)
        return error_at(error, node->place, "\"interleave\" needs two arms or more");
    for (size_t i = 0; i < campaign->cell_count; i++)
        if (campaign->cells[i].shape.nodes_max > 1)
            return error_at(error, campaign->cells[i].place,
                            "cell \"%s\" has several nodes, but \"interleave\" works on one only",
                            campaign->cells[i].name);
    /* The first warm-up shows which files each arm writes. */
    if (campaign->warmup == 0)
        campaign->warmup = 1;
    return check_metrics(campaign, node->place, error);
}
