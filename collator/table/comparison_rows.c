#include "collator/table/comparison_rows.h"

#include "collator/table/wording.h"

#include <math.h>
#include <stdlib.h>

bool comparison_rows_same_arms(const struct comparison *left, const struct comparison *right)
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

struct comparison_rows comparison_rows_choose(struct table *table, const struct report *report,
                                              const bool *chosen)
{
    struct comparison_rows compared = {
        .data = report->data,
        .set = report->comparisons,
        .items = arena_alloc(&table->arena, report->comparisons->count, sizeof *compared.items),
        .has_cells = wording_names_cells(report->data),
        .reductions = reductions_begin(report->data, table),
    };
    for (size_t i = 0; i < compared.set->count; i++) {
        const struct comparison *comparison = &compared.set->items[i];
        if (!chosen[i])
            continue;
        compared.items[compared.count++] = comparison;
        if (!isnan(comparison->p) && !compared.tested)
            compared.tested = comparison;
        compared.has_arms |= !comparison_rows_same_arms(comparison, compared.items[0]);
        compared.has_adjusted |= comparison->family > 1 && compared.set->corrected;
        compared.has_star |= *wording_star(comparison) != '\0';
        reductions_add_metric(&compared.reductions, comparison->metric);
    }
    qsort(compared.items, compared.count, sizeof *compared.items, compare_items);
    return compared;
}

void comparison_rows_add_columns(struct table *table, const struct comparison_rows *compared)
{
    if (compared->has_cells)
        table_add_column(table, "cell", ALIGN_LEFT);
    if (compared->has_arms) {
        table_add_column(table, "arm", ALIGN_LEFT);
        table_add_column(table, "baseline", ALIGN_LEFT);
    }
}

void comparison_rows_add_names(struct table *table, const struct comparison_rows *compared,
                               const struct comparison *comparison)
{
    if (compared->has_cells)
        table_add_text(table, compared->data->cells[comparison->cell].name);
    if (compared->has_arms) {
        table_add_text(table, compared->data->arms[comparison->arm].name);
        table_add_text(table, compared->data->arms[comparison->baseline].name);
    }
}

void comparison_rows_add_reps(struct table *table, const struct comparison_rows *compared,
                              const struct comparison *comparison)
{
    const struct dataset_cell *cell = &compared->data->cells[comparison->cell];
    if (compared->data->paired)
        quantity_add_reps(table, cell->obtained, cell->planned);
    else
        table_add_format(table, "%zu, %zu", comparison->baseline_samples, comparison->arm_samples);
}

void comparison_rows_note_method(struct table *table, const struct comparison_rows *compared,
                                 const char *counts)
{
    static const char *const tests[] = {
        [TEST_SIGN] = "sign test",
        [TEST_BLOCK_SIGN] = "sign test",
        [TEST_ANYTIME_SIGN] = "anytime-valid sign test",
        [TEST_EXACT] = "",
        [TEST_UNPAIRED] = "unpaired Mann-Whitney test",
    };
    const struct dataset_arm *arms = compared->data->arms;
    const char *arm = compared->has_arms ? "arm" : arms[compared->items[0]->arm].name;
    const char *baseline =
        compared->has_arms ? "baseline" : arms[compared->items[0]->baseline].name;
    enum comparison_test test = (compared->tested ? compared->tested : compared->items[0])->test;
    if (!compared->tested && test != TEST_EXACT && test != TEST_UNPAIRED)
        table_add_note(table, "Ratio: %s ÷ %s.", arm, baseline);
    else if (test == TEST_EXACT || test == TEST_UNPAIRED)
        table_add_note(table, "Ratio: %s ÷ %s, %s.", arm, baseline,
                       test == TEST_EXACT ? "with no test, as the metric is declared exact"
                                          : "from unpaired samples");
    else
        table_add_note(table, "Ratio: median of %s ÷ %s over %s; %s counts those on its side.", arm,
                       baseline, test == TEST_SIGN ? "reps" : "2-rep blocks", counts);
    if (compared->tested)
        table_add_note(table, "%s%s%s.", compared->has_star ? "* p < 0.05, " : "p: ", tests[test],
                       compared->has_adjusted     ? "; verdicts use Holm's correction"
                       : compared->set->corrected ? ""
                                                  : ", not corrected for the number of tests");
}
