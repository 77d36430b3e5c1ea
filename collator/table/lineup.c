#include "collator/table/lineup.h"

#include "collator/table/wording.h"

#include <math.h>
#include <stdlib.h>

bool lineup_same_arms(const struct comparison *left, const struct comparison *right)
{
    return left->arm == right->arm && left->baseline == right->baseline;
}

static int compare_items(const void *left_item, const void *right_item)
{
    const struct comparison *left = *(const struct comparison *const *)left_item;
    const struct comparison *right = *(const struct comparison *const *)right_item;
    if (left->arm != right->arm)
        return left->arm < right->arm ? -1 : 1;
    if (left->baseline != right->baseline)
        return left->baseline < right->baseline ? -1 : 1;
    return (left > right) - (left < right);
}

struct lineup lineup_choose(struct table *table, const struct report *report, const bool *chosen)
{
    struct lineup lineup = {
        .data = report->data,
        .set = report->comparisons,
        .items = arena_alloc(&table->arena, report->comparisons->count, sizeof *lineup.items),
        .has_cells = wording_names_cells(report->data),
        .reductions = reductions_begin(report->data, table),
    };
    if (!lineup.items) {
        table->failed = true;
        return lineup;
    }
    for (size_t i = 0; i < lineup.set->count; i++) {
        const struct comparison *comparison = &lineup.set->items[i];
        if (!chosen[i])
            continue;
        lineup.items[lineup.count++] = comparison;
        if (!isnan(comparison->p) && !lineup.tested)
            lineup.tested = comparison;
        lineup.has_arms |= !lineup_same_arms(comparison, lineup.items[0]);
        lineup.has_adjusted |= comparison->family > 1 && lineup.set->corrected;
        lineup.has_star |= *wording_star(comparison) != '\0';
        reductions_add_metric(&lineup.reductions, comparison->metric);
    }
    qsort(lineup.items, lineup.count, sizeof *lineup.items, compare_items);
    return lineup;
}

void lineup_add_columns(struct table *table, const struct lineup *lineup)
{
    if (lineup->has_cells)
        table_add_column(table, "cell", ALIGN_LEFT);
    if (lineup->has_arms) {
        table_add_column(table, "arm", ALIGN_LEFT);
        table_add_column(table, "baseline", ALIGN_LEFT);
    }
}

void lineup_add_names(struct table *table, const struct lineup *lineup,
                      const struct comparison *comparison)
{
    if (lineup->has_cells)
        table_add_text(table, lineup->data->cells[comparison->cell].name);
    if (lineup->has_arms) {
        table_add_text(table, lineup->data->arms[comparison->arm].name);
        table_add_text(table, lineup->data->arms[comparison->baseline].name);
    }
}

void lineup_add_reps(struct table *table, const struct lineup *lineup,
                     const struct comparison *comparison)
{
    const struct dataset_cell *cell = &lineup->data->cells[comparison->cell];
    if (lineup->data->paired)
        quantity_add_reps(table, cell->obtained, cell->planned);
    else
        table_add_format(table, "%zu, %zu", comparison->baseline_samples, comparison->arm_samples);
}

void lineup_note_method(struct table *table, const struct lineup *lineup, const char *counts)
{
    static const char *const tests[] = {
        [TEST_SIGN] = "sign test",
        [TEST_BLOCK_SIGN] = "sign test",
        [TEST_ANYTIME_SIGN] = "anytime-valid sign test",
        [TEST_EXACT] = "",
        [TEST_UNPAIRED] = "unpaired Mann-Whitney test",
    };
    const struct dataset_arm *arms = lineup->data->arms;
    const char *arm = lineup->has_arms ? "arm" : arms[lineup->items[0]->arm].name;
    const char *baseline = lineup->has_arms ? "baseline" : arms[lineup->items[0]->baseline].name;
    enum comparison_test test = (lineup->tested ? lineup->tested : lineup->items[0])->test;
    if (!lineup->tested && test != TEST_EXACT && test != TEST_UNPAIRED)
        table_add_note(table, "Ratio: %s ÷ %s.", arm, baseline);
    else if (test == TEST_EXACT || test == TEST_UNPAIRED)
        table_add_note(table, "Ratio: %s ÷ %s, %s.", arm, baseline,
                       test == TEST_EXACT ? "with no test, as the metric is declared exact"
                                          : "from unpaired samples");
    else
        table_add_note(table, "Ratio: median of %s ÷ %s over %s; %s counts those on its side.", arm,
                       baseline, test == TEST_SIGN ? "reps" : "2-rep blocks", counts);
    if (lineup->tested)
        table_add_note(table, "%s%s%s.", lineup->has_star ? "* p < 0.05, " : "p: ", tests[test],
                       lineup->has_adjusted     ? "; verdicts use Holm's correction"
                       : lineup->set->corrected ? ""
                                                : ", not corrected for the number of tests");
}
