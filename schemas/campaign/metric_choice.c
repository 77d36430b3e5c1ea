#include "schemas/campaign/metric_choice.h"

#include "schemas/util/alloc.h"

#include <fnmatch.h>
#include <string.h>

bool selector_is_glob(const char *selector)
{
    return strpbrk(selector, "*?") != NULL;
}

bool selector_glob_matches(const char *glob, const char *text)
{
    SCOPED(buffer_release) struct buffer escaped = {0};
    for (; *glob; glob++) {
        if (*glob == '[' || *glob == '\\')
            buffer_putc(&escaped, '\\');
        buffer_putc(&escaped, *glob);
    }
    return fnmatch(buffer_text(&escaped), text, 0) == 0;
}

/* pytest puts a test's file and class before its name, each followed by "::". */
static const char *after_scope(const char *name)
{
    const char *mark = strstr(name, "::");
    return mark ? mark + 2 : NULL;
}

bool selector_matches(const char *selector, const char *metric)
{
    const char *name = metric_case(metric);
    if (selector_glob_matches(selector, metric))
        return true;
    if (!name)
        return false;
    SCOPED_FREE char *entry = xstrndup(metric, metric_entry_length(metric));
    for (; name; name = after_scope(name))
        if (selector_glob_matches(selector, name))
            return true;
    return selector_glob_matches(selector, entry);
}

bool selectors_require(struct text_list selectors, const char *metric)
{
    for (const char *name = metric_case(metric); name; name = after_scope(name))
        if (text_list_has(selectors, name))
            return true;
    return text_list_has(selectors, metric);
}

static bool any_matches(struct text_list selectors, const char *metric)
{
    for (size_t i = 0; i < selectors.count; i++)
        if (selector_matches(selectors.items[i], metric))
            return true;
    return false;
}

struct choice {
    struct text_list among;
    struct text_list except; /* selectors; what they match is chosen only by its own name */
    bool star_means_cases;
};

static bool is_chosen(const struct choice *choice, const char *selector, const char *metric)
{
    if (choice->star_means_cases && strcmp(selector, "*") == 0 && !metric_case(metric))
        return false;
    if (!selector_matches(selector, metric))
        return false;
    return selectors_require((struct text_list){&selector, 1}, metric) ||
           !any_matches(choice->except, metric);
}

static struct text_list choose(struct text_list selectors, struct choice choice,
                               struct arena *arena)
{
    size_t most = selectors.count + choice.among.count;
    struct text_list chosen = {.items = arena_alloc(arena, most + 1, sizeof *chosen.items)};
    SCOPED_FREE bool *taken = xcalloc(choice.among.count + 1, sizeof *taken);
    for (size_t i = 0; i < selectors.count; i++) {
        bool found = false;
        for (size_t k = 0; k < choice.among.count; k++) {
            if (!is_chosen(&choice, selectors.items[i], choice.among.items[k]))
                continue;
            if (!taken[k])
                chosen.items[chosen.count++] = choice.among.items[k];
            found = taken[k] = true;
        }
        if (!found)
            chosen.items[chosen.count++] = selectors.items[i];
    }
    return chosen;
}

void campaign_expand_selectors(struct campaign *campaign, struct text_list measured,
                               struct arena *arena)
{
    struct choice choice = {.among = measured, .star_means_cases = campaign->has_cases};
    campaign->show = choose(campaign->selectors.show, choice, arena);
    campaign->exact = choose(campaign->selectors.exact, choice, arena);
    choice.except = campaign->selectors.show;
    campaign->compare = choose(campaign->selectors.compare, choice, arena);
}

struct text_list campaign_choose_compared(const struct campaign *campaign,
                                          struct text_list selectors, struct arena *arena)
{
    return choose(selectors, (struct choice){.among = campaign->compare}, arena);
}

bool campaign_may_compare(const struct campaign *campaign, const char *selector)
{
    if (campaign->has_cases)
        return true;
    for (size_t i = 0; i < campaign->selectors.compare.count; i++) {
        const char *compared = campaign->selectors.compare.items[i];
        if (selector_matches(selector, compared) || selector_matches(compared, selector))
            return true;
        if (selector_is_glob(selector) && selector_is_glob(compared))
            return true;
    }
    return false;
}

const struct campaign_metric *campaign_find_metric(const struct campaign *campaign,
                                                   const char *metric)
{
    for (size_t i = 0; campaign && i < campaign->metric_count; i++)
        if (metric_same_entry(campaign->metrics[i].name, metric))
            return &campaign->metrics[i];
    return NULL;
}

enum better campaign_better(const struct campaign *campaign, const char *metric)
{
    const struct campaign_metric *entry = campaign_find_metric(campaign, metric);
    return entry && entry->better != BETTER_UNKNOWN ? entry->better : metric_better(metric);
}
