#include "collator/plot/drawing.h"

#include "schemas/util/alloc.h"

static bool comes_before(const struct comparison *left, const struct comparison *right)
{
    return left->arm != right->arm ? left->arm < right->arm : left->baseline < right->baseline;
}

/* The cases of one entry count as one metric. */
static void list_metrics(const struct comparison_set *set, struct string_map *names)
{
    for (size_t i = 0; i < set->count; i++) {
        const char *name = set->items[i].metric_name;
        SCOPED_FREE char *entry = xstrndup(name, metric_entry_length(name));
        string_map_add(names, entry);
    }
}

size_t selection_count_metrics(const struct comparison_set *set)
{
    SCOPED(string_map_release) struct string_map names = {0};
    list_metrics(set, &names);
    return names.count;
}

bool selection_take(struct selection *selection, struct document *document,
                    const struct comparison_set *set, size_t index, size_t most)
{
    SCOPED(string_map_release) struct string_map names = {0};
    list_metrics(set, &names);
    if (index >= SELECTION_MOST_METRICS || index >= names.count)
        return false;
    *selection = (struct selection){.metric = arena_strdup(&document->arena, names.texts[index])};
    SCOPED_FREE const struct comparison **found = xcalloc(set->count, sizeof *found);
    bool has_cases = false;
    for (size_t i = 0; i < set->count; i++) {
        if (!metric_same_entry(set->items[i].metric_name, selection->metric))
            continue;
        found[selection->total++] = &set->items[i];
        has_cases |= metric_case(set->items[i].metric_name) != NULL;
    }
    if (has_cases || selection->total > most)
        comparisons_sort_worst_first(found, selection->total);
    for (size_t i = 0; i < selection->total && i < most; i++) {
        size_t at = selection->count++;
        for (; at > 0 && comes_before(found[i], selection->items[at - 1]); at--)
            selection->items[at] = selection->items[at - 1];
        selection->items[at] = found[i];
    }
    return true;
}

const char *selection_name(struct document *document, const struct dataset *data,
                           const struct comparison *comparison)
{
    const char *name = metric_case(comparison->metric_name);
    const char *cell = data->cells[comparison->cell].name;
    if (data->cell_count == 1)
        return name;
    return name ? arena_printf(&document->arena, "%s, %s", name, cell) : cell;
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
                        "%zu of %zu comparisons, changes first; the tables have them all.",
                        selection->count, selection->total);
}
