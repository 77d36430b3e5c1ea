#include "collator/plot/drawing.h"

#include <string.h>

static bool comes_before(const struct comparison *left, const struct comparison *right)
{
    return left->arm != right->arm ? left->arm < right->arm : left->baseline < right->baseline;
}

/* The first cell's first arm lists every metric once. */
static bool has_metric(const struct comparison_set *set, size_t index)
{
    const struct comparison *first = set->items;
    return index < set->count && first[index].cell == first->cell &&
           !comes_before(first, &first[index]) && !comes_before(&first[index], first);
}

size_t selection_count_metrics(const struct comparison_set *set)
{
    size_t count = 0;
    while (has_metric(set, count))
        count++;
    return count;
}

bool selection_take(struct selection *selection, const struct comparison_set *set, size_t index,
                    size_t most)
{
    const struct comparison *first = set->items;
    if (index >= SELECTION_MOST_METRICS || !has_metric(set, index))
        return false;
    *selection = (struct selection){.metric = first[index].metric_name};
    for (const struct comparison *item = first; item < first + set->count; item++) {
        if (strcmp(item->metric_name, selection->metric) != 0 || selection->total++ >= most)
            continue;
        size_t at = selection->count++;
        for (; at > 0 && comes_before(item, selection->items[at - 1]); at--)
            selection->items[at] = selection->items[at - 1];
        selection->items[at] = item;
    }
    return true;
}

const char *selection_arms(struct document *document, const struct dataset *data,
                           const struct comparison *comparison)
{
    return arena_printf(&document->arena, "%s ÷ %s", data->arms[comparison->arm].name,
                        data->arms[comparison->baseline].name);
}

bool selection_starts_arms(const struct selection *selection, size_t index)
{
    return index == 0 || comes_before(selection->items[index - 1], selection->items[index]);
}

const char *selection_caption(struct document *document, const struct selection *selection)
{
    if (selection->count == selection->total)
        return NULL;
    return arena_printf(&document->arena,
                        "The first %zu of %zu comparisons; the tables have them all.",
                        selection->count, selection->total);
}
