/* `values`: a row for each cell, or for each arm in each cell, and a column for each quantity. */
#include "collator/table/fill.h"
#include "collator/table/quantity.h"
#include "collator/table/wording.h"

static void add_row(struct table *table, const struct dataset *data,
                    const struct declared *declared, size_t cell, size_t arm)
{
    if (wording_names_cells(data))
        table_add_text(table, data->cells[cell].name);
    if (arm != DATASET_NONE)
        table_add_text(table, data->arms[arm].name);
    for (size_t i = 0; i < declared->quantities.count; i++) {
        const struct quantity *quantity = &declared->quantities.items[i];
        struct expr_summary summary;
        struct error cause;
        if (quantity->needs_baseline && data->arms[arm].baseline == DATASET_NONE) {
            table_add_missing(table);
        } else if (quantity_measure(quantity, declared, data, cell, arm, &summary, &cause)) {
            quantity_add_cell(table, quantity, summary.median);
        } else {
            table_add_missing(table);
            quantity_note_gap(table, data->cells[cell].name, cause.message);
        }
    }
    quantity_add_reps(table, data->cells[cell].obtained, data->cells[cell].planned);
}

void table_fill_values(struct table *table, const struct dataset *data,
                       const struct declared *declared)
{
    struct reductions reductions = reductions_begin(data, table);
    bool by_arm = false;
    for (size_t i = 0; i < declared->quantities.count; i++) {
        by_arm |= declared->quantities.items[i].needs_arm;
        reductions_add_quantity(&reductions, &declared->quantities.items[i]);
    }
    if (wording_names_cells(data))
        table_add_column(table, "cell", ALIGN_LEFT);
    if (by_arm)
        table_add_column(table, "arm", ALIGN_LEFT);
    for (size_t i = 0; i < declared->quantities.count; i++)
        table_add_column(table, declared->quantities.items[i].name, ALIGN_RIGHT);
    table_add_column(table, "reps", ALIGN_RIGHT);

    for (size_t cell = 0; cell < data->cell_count; cell++) {
        if (declared->cells[cell] && !by_arm)
            add_row(table, data, declared, cell, DATASET_NONE);
        for (size_t arm = 0; declared->cells[cell] && by_arm && arm < data->arm_count; arm++)
            if (declared->arms[arm])
                add_row(table, data, declared, cell, arm);
    }
    table_add_note(table, "Medians over reps.");
    reductions_note(&reductions, table);
}
