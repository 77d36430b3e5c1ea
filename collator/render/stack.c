/* The head of a stack's report: the steps that changed a metric. */
#include "collator/render/compose.h"
#include "schemas/campaign/campaign.h"
#include "schemas/util/alloc.h"

#include <math.h>
#include <string.h>

enum {
    MOST_STEPS = 10
};

struct changed_step {
    const struct comparison *comparison; /* in the first cell */
    bool of_first_metric;
    double size; /* the largest |log ratio| over the cells */
};

static bool is_stack(const struct campaign *campaign)
{
    if (!campaign || campaign->arm_count < 3)
        return false;
    for (size_t i = 2; i < campaign->arm_count; i++) {
        const struct campaign_arm *arm = &campaign->arms[i];
        if (arm->baseline_count != 2 || arm->baselines[0] != i - 1 || arm->baselines[1] != 0)
            return false;
    }
    return true;
}

/* Negative if no cell shows a change. */
static double size_of_change(const struct comparison_set *set, size_t index, size_t per_cell)
{
    double size = -1;
    for (size_t i = index; i < set->count; i += per_cell) {
        const struct comparison *item = &set->items[i];
        if (item->verdict == VERDICT_LOWER || item->verdict == VERDICT_HIGHER)
            size = fmax(size, item->ratio > 0 ? fabs(log(item->ratio)) : INFINITY);
    }
    return size;
}

static int compare_steps(const void *left, const void *right)
{
    const struct changed_step *first = left;
    const struct changed_step *second = right;
    if (first->of_first_metric != second->of_first_metric)
        return first->of_first_metric ? -1 : 1;
    if (first->size != second->size)
        return first->size > second->size ? -1 : 1;
    return first->comparison < second->comparison ? -1 : 1;
}

static void put_line(struct buffer *out, const struct report *report,
                     const struct comparison *comparison)
{
    if (report->data->cell_count == 1)
        sentence_put_comparison(out, report->data, report->comparisons, comparison);
    else
        sentence_put_cells(out, report->data, report->comparisons, comparison);
    buffer_putc(out, '\n');
}

bool stack_put_steps(struct buffer *lead, struct buffer *rest, const struct report *report,
                     size_t per_cell)
{
    const struct comparison_set *set = report->comparisons;
    if (!is_stack(report->campaign))
        return false;
    SCOPED_FREE struct changed_step *steps = xcalloc(per_cell, sizeof *steps);
    size_t count = 0;
    for (size_t i = 0; i < per_cell; i++) {
        const struct comparison *item = &set->items[i];
        double size = size_of_change(set, i, per_cell);
        if (item->baseline + 1 == item->arm && size >= 0)
            steps[count++] = (struct changed_step){
                item, strcmp(item->metric_name, set->items[0].metric_name) == 0, size};
    }
    if (count == 0)
        return false;
    qsort(steps, count, sizeof *steps, compare_steps);
    for (size_t i = 0; i < count && i < MOST_STEPS; i++)
        put_line(lead, report, steps[i].comparison);
    if (count > MOST_STEPS)
        buffer_printf(rest, "The table has %zu more changed steps.\n", count - MOST_STEPS);
    for (size_t i = 0; i < per_cell; i++) {
        const struct comparison *item = &set->items[i];
        if (item->baseline == 0 && item->arm + 1 == report->data->arm_count &&
            strcmp(item->metric_name, steps[0].comparison->metric_name) == 0) {
            buffer_puts(rest, "From end to end: ");
            put_line(rest, report, item);
        }
    }
    sentence_put_tally(rest, set);
    buffer_putc(rest, '\n');
    return true;
}
