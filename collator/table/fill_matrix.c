/* `matrix`: a row for each cell and pair of arms, and a column for each metric. */
#include "collator/table/comparison_rows.h"
#include "collator/table/fill.h"
#include "collator/table/wording.h"

#include <string.h>

/* The star is the raw test's. Wherever the verdict says otherwise, a mark follows it. */
static void add_matrix_cell(struct table *table, const struct comparison *comparison)
{
    struct number_text ratio = wording_ratio(comparison);
    const char *mark = "";
    if (comparison->verdict == VERDICT_EQUIVALENT) {
        mark = " =";
        table_add_note(table, "The mark = means equivalent within the margin.");
    } else if (comparison->verdict == VERDICT_UNRESOLVED && *wording_star(comparison)) {
        mark = " ?";
        table_add_note(table, "The mark ? means unresolved, despite the star.");
    }
    if (comparison->bound != BOUND_NONE)
        table_add_format(table, "%s %s", ratio.text, comparison->reason);
    else if (comparison->reason && comparison->obstacle != OBSTACLE_TOO_FEW)
        table_add_text(table, comparison->reason);
    else if (comparison->test == TEST_EXACT)
        table_add_format(table, "%s exact%s", ratio.text, mark);
    else
        table_add_format(table, "%s %zu/%zu%s%s", ratio.text, wording_agreeing(comparison),
                         comparison->pairs, wording_star(comparison), mark);
    table_set_tone(table, wording_tone(comparison));
}

static void add_row(struct table *table, const struct comparison_rows *compared, size_t first,
                    size_t end, struct text_list metrics)
{
    comparison_rows_add_names(table, compared, compared->items[first]);
    for (size_t column = 0; column < metrics.count; column++) {
        size_t at = first;
        while (at < end && strcmp(compared->items[at]->metric_name, metrics.items[column]) != 0)
            at++;
        if (at < end)
            add_matrix_cell(table, compared->items[at]);
        else
            table_add_missing(table);
    }
    comparison_rows_add_reps(table, compared, compared->items[first]);
}

void table_fill_matrix(struct table *table, const struct report *report, const bool *chosen,
                       struct text_list metrics)
{
    if (table->for_programs) {
        table_fill_comparisons(table, report, chosen, true);
        return;
    }
    struct comparison_rows compared = comparison_rows_choose(table, report, chosen);
    if (compared.count == 0)
        return;
    comparison_rows_note_method(table, &compared, "the fraction");
    comparison_rows_add_columns(table, &compared);
    for (size_t i = 0; i < metrics.count; i++)
        table_add_column(table, metrics.items[i], ALIGN_LEFT);
    table_add_column(table, "reps", ALIGN_RIGHT);
    for (size_t first = 0, end = 0; first < compared.count; first = end) {
        const struct comparison *row = compared.items[first];
        while (end < compared.count && compared.items[end]->cell == row->cell &&
               comparison_rows_same_arms(compared.items[end], row))
            end++;
        add_row(table, &compared, first, end, metrics);
    }
    reductions_note(&compared.reductions, table);
}
