/* What leads a report of many comparisons: its changes by name, and its geometric means. */
#include "collator/render/compose.h"
#include "collator/table/escape.h"
#include "collator/table/wording.h"
#include "schemas/util/alloc.h"
#include "schemas/util/array.h"

#include <math.h>
#include <string.h>

enum {
    MOST_PLAIN_COMPARISONS = 10,
    MOST_NAMED = 5, /* of each outcome, in a sentence */
    MOST_ROWS = 20, /* of each outcome, in the table of changes */
    MOST_MEANS = 6,
};

bool changes_lead(const struct report *report)
{
    const struct comparison_set *set = report->comparisons;
    for (size_t i = 0; i < set->count; i++)
        if (metric_case(set->items[i].metric_name))
            return true;
    return set->count > MOST_PLAIN_COMPARISONS ||
           (!report->data->paired && report->data->cell_count > 1);
}

/* Fills `found` with the changes that have this outcome, largest first, and returns how many.
 * `among` may be NULL for all. */
static size_t find_changes(const struct comparison_set *set, const bool *among,
                           enum comparison_outcome outcome, const struct comparison **found)
{
    size_t count = 0;
    for (size_t i = 0; i < set->count; i++) {
        const struct comparison *item = &set->items[i];
        if ((!among || among[i]) && comparison_has_direction(item) &&
            comparison_outcome(item) == outcome)
            found[count++] = item;
    }
    comparisons_sort_worst_first(found, count);
    for (size_t i = 0; outcome == OUTCOME_BETTER && i < count / 2; i++) {
        const struct comparison *kept = found[i];
        found[i] = found[count - 1 - i];
        found[count - 1 - i] = kept;
    }
    return count;
}

static const enum comparison_outcome told_order[] = {OUTCOME_WORSE, OUTCOME_NONE, OUTCOME_BETTER};

size_t changes_choose(const struct comparison_set *set, const bool *among, bool *chosen)
{
    SCOPED_FREE const struct comparison **found = xcalloc(set->count, sizeof *found);
    size_t left_out = 0;
    memset(chosen, 0, set->count * sizeof *chosen);
    for (size_t k = 0; k < ARRAY_COUNT(told_order); k++) {
        size_t count = find_changes(set, among, told_order[k], found);
        for (size_t i = 0; i < count && i < MOST_ROWS; i++)
            chosen[found[i] - set->items] = true;
        left_out += count > MOST_ROWS ? count - MOST_ROWS : 0;
    }
    return left_out;
}

static bool has_several_entries(const struct comparison_set *set)
{
    for (size_t i = 1; i < set->count; i++)
        if (!metric_same_entry(set->items[i].metric_name, set->items[0].metric_name))
            return true;
    return false;
}

/* As much of cell, metric and arms as tells the comparison from the others. */
static void put_change(struct buffer *out, const struct report *report,
                       const struct comparison *change)
{
    const struct dataset *data = report->data;
    const char *name = metric_case(change->metric_name);
    if (has_several_entries(report->comparisons) || (!name && data->cell_count == 1))
        name = change->metric_name;
    if (name)
        escape_put(out, name);
    if (data->cell_count > 1) {
        buffer_puts(out, name ? " in " : "");
        escape_put(out, data->cells[change->cell].name);
    }
    buffer_printf(out, " (%s",
                  isnan(change->ratio) ? verdict_name(change->verdict)
                                       : figure_times(change->ratio).text);
    if (data->arm_count > 2) {
        buffer_puts(out, ", ");
        escape_put(out, data->arms[change->arm].name);
        buffer_puts(out, " against ");
        escape_put(out, data->arms[change->baseline].name);
    }
    buffer_putc(out, ')');
}

static void put_list(struct buffer *out, const struct report *report, const char *title,
                     const struct comparison **found, size_t count)
{
    if (count == 0)
        return;
    buffer_puts(out, title);
    if (report->data->arm_count == 2) {
        buffer_puts(out, " in ");
        escape_put(out, report->data->arms[found[0]->arm].name);
    }
    for (size_t i = 0; i < count && i < MOST_NAMED; i++) {
        buffer_puts(out, i == 0 ? ": " : ", ");
        put_change(out, report, found[i]);
    }
    if (count > MOST_NAMED)
        buffer_printf(out, " and %zu more", count - MOST_NAMED);
    buffer_puts(out, ".\n");
}

void changes_put_names(struct buffer *out, const struct report *report)
{
    static const char *const titles[] = {
        [OUTCOME_WORSE] = "Worse", [OUTCOME_NONE] = "Changed", [OUTCOME_BETTER] = "Better"};
    const struct comparison_set *set = report->comparisons;
    SCOPED_FREE const struct comparison **found = xcalloc(set->count, sizeof *found);
    for (size_t k = 0; k < ARRAY_COUNT(told_order); k++)
        put_list(out, report, titles[told_order[k]], found,
                 find_changes(set, NULL, told_order[k], found));

    /* These may be folded away, and a large one should not go unseen. */
    size_t count = 0;
    for (size_t i = 0; i < set->count; i++)
        if (set->items[i].verdict == VERDICT_UNRESOLVED &&
            fabs(set->items[i].ratio - 1) > set->margin)
            found[count++] = &set->items[i];
    comparisons_sort_worst_first(found, count);
    put_list(out, report, "Unresolved", found, count);
}

static void put_mean(struct buffer *out, const struct dataset *data, const struct suite_mean *mean)
{
    buffer_printf(out, "Geometric mean of %s, %s ÷ %s: %s", mean->metric_name,
                  data->arms[mean->arm].name, data->arms[mean->baseline].name,
                  figure_times(mean->ratio).text);
    if (isfinite(mean->low) && isfinite(mean->high))
        buffer_printf(out, " (%s to %s)", figure_times(mean->low).text,
                      figure_times(mean->high).text);
    buffer_printf(out, " over %zu", mean->count);
    if (mean->left_out > 0)
        buffer_printf(out, " of %zu", mean->count + mean->left_out);
    buffer_puts(out, data->paired ? " ratios." : " unpaired ratios.");
}

void changes_put_means(struct buffer *out, const struct report *report)
{
    const struct comparison_set *set = report->comparisons;
    for (size_t i = 0; i < set->mean_count && i < MOST_MEANS; i++) {
        SCOPED(buffer_release) struct buffer line = {0};
        put_mean(&line, report->data, &set->means[i]);
        escape_put(out, buffer_text(&line));
        buffer_putc(out, '\n');
    }
    if (set->mean_count > MOST_MEANS)
        buffer_printf(out, "--json has all %zu geometric means.\n", set->mean_count);
}
