/* The allocation sites that differ most between each arm and its baseline. */
#include "collator/table/fill.h"
#include "collator/table/wording.h"
#include "schemas/util/alloc.h"

#include <stdlib.h>

enum {
    MOST_SITES = 8 /* of one arm in one cell, in a table for people */
};

static void add_columns(struct table *table, const struct dataset *data)
{
    if (wording_names_cells(data))
        table_add_column(table, "cell", ALIGN_LEFT);
    table_add_column(table, "arm", ALIGN_LEFT);
    if (data->arm_count > 1) {
        table_add_column(table, "change", ALIGN_RIGHT);
        table_add_column(table, "baseline", ALIGN_RIGHT);
    }
    table_add_column(table, "bytes", ALIGN_RIGHT);
    table_add_column(table, "site", ALIGN_LEFT);
    table_add_column(table, "called from", ALIGN_LEFT);
    table_add_note(table,
                   "Requested bytes at each rank's heap peak, summed over ranks, in the first "
                   "counted rep.");
}

static void add_row(struct table *table, const struct dataset *data,
                    const struct dataset_launch *launch, const struct heap_change *change)
{
    if (!table->column_count)
        add_columns(table, data);
    if (wording_names_cells(data))
        table_add_text(table, data->cells[launch->cell].name);
    table_add_text(table, data->arms[launch->arm].name);
    if (data->arm_count > 1) {
        table_add_value(table, value_integer(change->after - change->before), UNIT_BYTES);
        table_add_value(table, value_integer(change->before), UNIT_BYTES);
    }
    table_add_value(table, value_integer(change->after), UNIT_BYTES);
    SCOPED_FREE char *name = heap_site_name(change->site);
    table_add_format(table, "%s%s", change->site->in_mpi ? "in MPI: " : "", name);
    table_add_text(table, change->site->callers);
}

static void add_arm(struct table *table, const struct dataset *data,
                    const struct dataset_launch *launch, const struct heap_ledger *baseline)
{
    size_t count;
    SCOPED_FREE struct heap_change *changes = heap_ledger_changes(baseline, &launch->heap, &count);
    size_t shown = table->for_programs || count < MOST_SITES ? count : MOST_SITES;
    for (size_t i = 0; i < shown; i++)
        add_row(table, data, launch, &changes[i]);
    if (shown < count)
        table_add_note(table, "Smaller ones are left out; --format csv --table sites lists all.");
}

/* A lone arm is compared with nothing, so its largest sites are listed. */
void table_fill_sites(struct table *table, const struct dataset *data)
{
    for (size_t cell = 0; cell < data->cell_count; cell++) {
        for (size_t arm = 0; arm < data->arm_count; arm++) {
            const struct dataset_launch *launch = dataset_first_launch(&data->cells[cell], arm);
            size_t baseline = data->arms[arm].baseline;
            const struct dataset_launch *before =
                baseline == DATASET_NONE ? NULL
                                         : dataset_first_launch(&data->cells[cell], baseline);
            if (!launch || !heap_ledger_has_figures(&launch->heap))
                continue;
            if (before && heap_ledger_has_figures(&before->heap))
                add_arm(table, data, launch, &before->heap);
            else if (data->arm_count == 1)
                add_arm(table, data, launch, &(struct heap_ledger){0});
        }
    }
}
