/* What a launch must yield: `metrics`, `expect`, `same_work`, `compare`, `show`, `exact`. */
#include "schemas/campaign/internal.h"

#include "schemas/campaign/metric_choice.h"
#include "schemas/util/array.h"

#include <stdio.h>
#include <string.h>

#define COMMON_KEYS "scale", "optional", "over_ranks", "better", "unit", NULL

/* The key that marks each source, and the keys that go with it. */
static const struct source_form {
    enum metric_source source;
    const char *marker;
    const char *needs;
    const char *keys[10];
} source_forms[] = {
    {METRIC_FROM_POINTER, "pointer", "file", {"file", "pointer", COMMON_KEYS}},
    {METRIC_FROM_PYTEST_BENCHMARK,
     "pytest_benchmark",
     "benchmark",
     {"pytest_benchmark", "benchmark", "field", COMMON_KEYS}},
    {METRIC_FROM_GOOGLE_BENCHMARK,
     "google_benchmark",
     "benchmark",
     {"google_benchmark", "benchmark", "field", COMMON_KEYS}},
    {METRIC_FROM_SUITE, "suite", "suite", {"suite", "benchmark", "field", COMMON_KEYS}},
    {METRIC_FROM_STDOUT, "stdout", "stdout", {"stdout", "column", "take", COMMON_KEYS}},
    {METRIC_FROM_STDERR, "stderr", "stderr", {"stderr", "column", "take", COMMON_KEYS}},
    {METRIC_FROM_TEXT_FILE, "pattern", "file", {"file", "pattern", "column", "take", COMMON_KEYS}},
};

static bool check_metric_name(const struct yaml_node *node, struct error *error)
{
    const char *name = NULL;
    return campaign_value_read_name(node, &name, error) &&
           (text_is_identifier(node->text) ||
            error_at(error, node->place,
                     "\"%s\" cannot name a metric; use letters, digits and _, as in solve_seconds",
                     node->text));
}

static bool read_metric_names(const struct yaml_node *node, struct arena *arena,
                              struct text_list *names, struct error *error)
{
    if (!campaign_value_read_texts(node, arena, names, error))
        return false;
    struct yaml_items list = yaml_items(node);
    for (size_t i = 0; i < list.count; i++) {
        if (!check_metric_name(&list.items[i], error))
            return false;
        if (text_list_has((struct text_list){names->items, i}, names->items[i]))
            return error_at(error, list.items[i].place, "\"%s\" is named twice", names->items[i]);
    }
    return true;
}

static bool read_pointer(const struct yaml_node *node, const char **pointer, struct error *error)
{
    if (!yaml_text(node, pointer, error))
        return false;
    return !node || !*node->text || *node->text == '/' ||
           error_at(error, node->place, "a JSON pointer begins with \"/\", as in /timings/solve");
}

static bool read_source(const struct yaml_node *map, const char *what,
                        struct campaign_metric *metric, struct error *error)
{
    static const char *const described_keys[] = {"over_ranks", "optional", "better", "unit", NULL};
    const struct source_form *form = NULL;
    for (size_t i = 0; !form && i < ARRAY_COUNT(source_forms); i++)
        if (yaml_get(map, source_forms[i].marker))
            form = &source_forms[i];
    if (!form && yaml_get(map, "file"))
        return error_at(error, map->place, "%s needs a \"pointer\" or a \"pattern\" for its file",
                        what);
    if (!form)
        return yaml_check_keys(map, what, described_keys, error);
    if (!yaml_check_keys(map, what, form->keys, error) ||
        !yaml_require(map, form->needs, what, error))
        return false;
    metric->source = form->source;
    const struct yaml_node *marker = yaml_get(map, form->marker);
    if (form->source == METRIC_FROM_POINTER)
        return read_pointer(marker, &metric->pointer, error);
    if (form->source == METRIC_FROM_SUITE)
        metric->benchmark = "*";
    if (metric->benchmark || yaml_get(map, "benchmark"))
        return yaml_text(marker, &metric->file, error);
    return yaml_text(marker, &metric->pattern, error) &&
           pattern_check(metric->pattern, marker->place, error);
}

/* The tools' own figures have a known unit and direction. */
static void describe_benchmark(struct campaign_metric *metric)
{
    static const char *const times[] = {"real_time", "cpu_time", "median", "mean",
                                        "min",       "max",      NULL};
    bool is_time = !metric->field || text_index(times, metric->field) >= 0;
    metric->has_cases = selector_is_glob(metric->benchmark);
    metric->is_benchmark_time = is_time && metric->scale == 1;
    if (metric->better != BETTER_UNKNOWN || metric->scale < 0)
        return;
    if (is_time)
        metric->better = BETTER_LOWER;
    else
        metric->better =
            strcmp(metric->field, "ops") == 0 ? BETTER_HIGHER : metric_better(metric->field);
}

static bool read_description(const struct yaml_node *map, struct campaign_metric *metric,
                             struct error *error)
{
    static const char *const directions[] = {"lower", "higher", NULL};
    int direction = -1;
    const struct yaml_node *unit = yaml_get(map, "unit");
    if (!yaml_choice(yaml_get(map, "better"), directions, &direction, error) ||
        (unit && !campaign_value_read_name(unit, &metric->unit, error)) ||
        !yaml_text(yaml_get(map, "column"), &metric->column, error))
        return false;
    if (direction >= 0)
        metric->better = direction == 0 ? BETTER_LOWER : BETTER_HIGHER;
    metric->has_cases = metric->column != NULL;
    if (metric->benchmark)
        describe_benchmark(metric);
    return true;
}

static bool read_metric(const struct yaml_node *name, const struct yaml_node *map,
                        struct campaign_metric *metric, struct error *error)
{
    static const char *const takes[] = {"only", "first", "last", "min", "max", "sum", "mean", NULL};
    static const char *const keys[] = {
        "file",      "pointer", "pattern",  "pytest_benchmark", "google_benchmark",
        "benchmark", "field",   "stdout",   "stderr",           "take",
        "suite",     "column",  COMMON_KEYS};
    *metric = (struct campaign_metric){.name = name->text, .place = name->place, .scale = 1};
    struct entry_label what;
    snprintf(what.text, sizeof what.text, "metric \"%.256s\"", name->text);
    int take = TAKE_ONLY;
    int over_ranks = REDUCTION_UNKNOWN;
    bool ok = check_metric_name(name, error) && yaml_check_keys(map, what.text, keys, error) &&
              read_source(map, what.text, metric, error) &&
              yaml_text(yaml_get(map, "file"), &metric->file, error) &&
              yaml_text(yaml_get(map, "benchmark"), &metric->benchmark, error) &&
              yaml_text(yaml_get(map, "field"), &metric->field, error) &&
              yaml_choice(yaml_get(map, "take"), takes, &take, error) &&
              yaml_real(yaml_get(map, "scale"), &metric->scale, error) &&
              yaml_boolean(yaml_get(map, "optional"), &metric->optional, error) &&
              yaml_choice(yaml_get(map, "over_ranks"), reduction_names, &over_ranks, error) &&
              read_description(map, metric, error);
    metric->take = (enum metric_take)take;
    metric->over_ranks = (enum reduction)over_ranks;
    return ok && (metric->scale != 0 ||
                  error_at(error, yaml_get(map, "scale")->place, "\"scale\" cannot be 0"));
}

static bool read_metrics(const struct yaml_node *map, struct campaign *campaign,
                         struct error *error)
{
    if (yaml_items(map).count == 0)
        return true;
    if (map->kind != YAML_MAP)
        return error_at(error, map->place,
                        "\"metrics\" must map names to sources, as in "
                        "{solve_seconds: {stdout: 'took ([0-9.]+)'}}");
    if (!campaign_value_check_count(map, CAMPAIGN_MAX_ENTRIES, error))
        return false;
    campaign->metrics = arena_alloc(&campaign->arena, map->count, sizeof *campaign->metrics);
    campaign->metric_count = map->count;
    for (size_t i = 0; i < map->count; i++) {
        if (!read_metric(&map->keys[i], &map->items[i], &campaign->metrics[i], error))
            return false;
        campaign->has_cases |= campaign->metrics[i].has_cases;
    }
    return true;
}

static bool read_expected_value(const struct yaml_node *map, struct campaign_expectation *expected,
                                struct error *error)
{
    static const char *const keys[] = {"file", "pointer", "equals", NULL};
    static const char what[] = "an expected value";
    expected->place = map->place;
    return yaml_check_keys(map, what, keys, error) && yaml_require(map, "pointer", what, error) &&
           yaml_require(map, "equals", what, error) &&
           yaml_text(yaml_get(map, "file"), &expected->file, error) &&
           read_pointer(yaml_get(map, "pointer"), &expected->pointer, error) &&
           yaml_text(yaml_get(map, "equals"), &expected->equals, error);
}

static bool read_expect(const struct yaml_node *node, struct campaign *campaign,
                        struct error *error)
{
    static const char *const keys[] = {"metrics", "config", "values", NULL};
    struct arena *arena = &campaign->arena;
    if (!node || node->kind != YAML_MAP)
        return read_metric_names(node, arena, &campaign->expected_metrics, error);
    struct settings config = {0};
    struct yaml_items values = yaml_items(yaml_get(node, "values"));
    if (!yaml_check_keys(node, "\"expect\"", keys, error) ||
        !read_metric_names(yaml_get(node, "metrics"), arena, &campaign->expected_metrics, error) ||
        !campaign_value_read_settings(yaml_get(node, "config"), arena, &config, error) ||
        !campaign_value_check_count(yaml_get(node, "values"), CAMPAIGN_MAX_ENTRIES, error))
        return false;
    campaign->expectation_count = config.count + values.count;
    struct campaign_expectation *next =
        arena_alloc(arena, campaign->expectation_count, sizeof *next);
    campaign->expectations = next;
    for (size_t i = 0; i < config.count; i++, next++) {
        next->place = config.items[i].place;
        next->pointer = arena_printf(arena, "/config/%s", config.items[i].name);
        next->equals = config.items[i].value;
    }
    for (size_t i = 0; i < values.count; i++)
        if (!read_expected_value(&values.items[i], next++, error))
            return false;
    return true;
}

static bool read_work(const struct yaml_node *node, struct campaign_same_work *work,
                      struct error *error)
{
    static const char *const keys[] = {"metric", "relative", "absolute", NULL};
    static const char what[] = "an entry of \"same_work\"";
    if (node->kind == YAML_MAP && !yaml_check_keys(node, what, keys, error))
        return false;
    const struct yaml_node *name =
        node->kind == YAML_MAP ? yaml_require(node, "metric", what, error) : node;
    if (!name || !check_metric_name(name, error))
        return false;
    work->metric = name->text;
    work->place = node->place;
    return yaml_fraction(yaml_get(node, "relative"), &work->relative, error) &&
           yaml_real(yaml_get(node, "absolute"), &work->absolute, error) &&
           (work->absolute >= 0 || error_at(error, node->place, "a tolerance cannot be negative"));
}

static bool read_same_work(const struct yaml_node *node, struct campaign *campaign,
                           struct error *error)
{
    struct yaml_items list = yaml_items(node);
    if (!campaign_value_check_count(node, CAMPAIGN_MAX_ENTRIES, error))
        return false;
    campaign->same_work = arena_alloc(&campaign->arena, list.count, sizeof *campaign->same_work);
    campaign->same_work_count = list.count;
    for (size_t i = 0; i < list.count; i++)
        if (!read_work(&list.items[i], &campaign->same_work[i], error))
            return false;
    return true;
}

/* The name of a case can be any text. */
static bool read_selectors(const struct yaml_node *node, struct campaign *campaign,
                           struct text_list *selectors, struct error *error)
{
    if (!campaign_value_read_texts(node, &campaign->arena, selectors, error))
        return false;
    struct yaml_items list = yaml_items(node);
    for (size_t i = 0; i < list.count; i++) {
        const char *selector = selectors->items[i];
        bool is_glob = selector_is_glob(selector);
        campaign->needs_expansion |= is_glob;
        if (!is_glob && !campaign->has_cases && !check_metric_name(&list.items[i], error))
            return false;
        if (text_list_has((struct text_list){selectors->items, i}, selector))
            return error_at(error, list.items[i].place, "\"%s\" is named twice", selector);
        if (selectors != &campaign->show && text_list_has(campaign->show, selector))
            return error_at(error, list.items[i].place,
                            "\"%s\" is also under \"show\", which gives no verdict", selector);
    }
    return true;
}

static void compare_by_default(struct campaign *campaign, const char *metric)
{
    for (size_t i = 0; i < campaign->show.count; i++)
        if (selector_matches(campaign->show.items[i], metric))
            return;
    campaign->compare.items[campaign->compare.count++] = metric;
}

/* The cases of every suite, then wall time and peak memory. */
static void set_default_compare(struct campaign *campaign)
{
    campaign->compare.items =
        arena_alloc(&campaign->arena, campaign->metric_count + 3, sizeof *campaign->compare.items);
    for (size_t i = 0; i < campaign->metric_count; i++)
        if (campaign->metrics[i].has_cases && !campaign->metrics[i].optional)
            compare_by_default(campaign, campaign->metrics[i].name);
    compare_by_default(campaign, "wall_seconds");
    compare_by_default(campaign, "peak_rss_bytes");
    if (campaign->heap) {
        compare_by_default(campaign, "heap_peak_bytes");
        compare_by_default(campaign, "total_heap_peak_bytes");
    }
}

static bool read_choices(struct campaign *campaign, struct error *error)
{
    const struct yaml_node *root = campaign->root;
    campaign->needs_expansion = campaign->has_cases;
    campaign->compare_given = yaml_get(root, "compare") != NULL;
    if (!read_selectors(yaml_get(root, "show"), campaign, &campaign->show, error) ||
        !read_selectors(yaml_get(root, "compare"), campaign, &campaign->compare, error) ||
        !read_selectors(yaml_get(root, "exact"), campaign, &campaign->exact, error))
        return false;
    if (!campaign->compare_given)
        set_default_compare(campaign);
    campaign->selectors =
        (struct campaign_selectors){campaign->compare, campaign->show, campaign->exact};
    return true;
}

bool campaign_read_measures(struct campaign *campaign, struct error *error)
{
    const struct yaml_node *root = campaign->root;
    return read_metrics(yaml_get(root, "metrics"), campaign, error) &&
           read_expect(yaml_get(root, "expect"), campaign, error) &&
           read_same_work(yaml_get(root, "same_work"), campaign, error) &&
           read_choices(campaign, error);
}
