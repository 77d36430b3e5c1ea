/* The functions whose time changed most, and each rank's time in MPI. */
#include "collator/explain/explain.h"
#include "collator/table/fill.h"
#include "collator/table/wording.h"
#include "schemas/util/alloc.h"

#include <math.h>

/* Of one arm in one cell, in a table for people. */
enum {
    MOST_FUNCTIONS = 8,
    MOST_RANKS = 8,
};

static void add_arm_columns(struct table *table, const struct dataset *data)
{
    if (wording_names_cells(data))
        table_add_column(table, "cell", ALIGN_LEFT);
    table_add_column(table, "arm", ALIGN_LEFT);
}

static void add_arm_cells(struct table *table, const struct dataset *data, size_t cell, size_t arm)
{
    if (wording_names_cells(data))
        table_add_text(table, data->cells[cell].name);
    table_add_text(table, data->arms[arm].name);
}

static void add_function_columns(struct table *table, const struct dataset *data)
{
    add_arm_columns(table, data);
    table_add_column(table, "function", ALIGN_LEFT);
    if (data->arm_count > 1) {
        table_add_columns(table, (const char *[]){"change", "noise", "baseline", NULL},
                          ALIGN_RIGHT);
        table_add_note(table, "A change in parentheses is within sampling noise.");
    }
    table_add_column(table, "time", ALIGN_RIGHT);
    table_add_column(table, "line", ALIGN_LEFT);
    table_add_note(table,
                   "Each function's own CPU time in a launch, summed over threads and ranks.");
}

static void add_change(struct table *table, const struct function_change *change)
{
    double seconds = change->arm_seconds - change->baseline_seconds;
    const char *text =
        arena_printf(&table->arena, change->within_noise ? "(%c%s)" : "%c%s",
                     seconds < 0 ? '-' : '+', figure_scaled(fabs(seconds), UNIT_SECONDS).text);
    table_add_number(table, value_real(seconds), UNIT_SECONDS, text);
    table_set_tone(table, change->within_noise ? TONE_MUTED : seconds > 0 ? TONE_BAD : TONE_GOOD);
    table_add_real(table, change->noise_seconds, UNIT_SECONDS);
    table_add_real(table, change->baseline_seconds, UNIT_SECONDS);
}

static void add_function(struct table *table, const struct dataset *data,
                         const struct function_change *change)
{
    if (!table->column_count)
        add_function_columns(table, data);
    add_arm_cells(table, data, change->cell, change->arm);
    table_add_text(table, change->function);
    if (data->arm_count > 1)
        add_change(table, change);
    table_add_real(table, change->arm_seconds, UNIT_SECONDS);
    if (change->file)
        table_add_format(table, "%s:%d", change->file, change->line);
    else
        table_add_text(table, change->object);
}

void table_fill_functions(struct table *table, const struct dataset *data)
{
    for (size_t cell = 0; cell < data->cell_count; cell++) {
        for (size_t arm = 0; arm < data->arm_count; arm++) {
            SCOPED(arena_release) struct arena arena = {0};
            struct function_changes changes = function_changes_find(data, cell, arm, &arena);
            for (size_t i = 0; i < changes.count && (table->for_programs || i < MOST_FUNCTIONS);
                 i++)
                add_function(table, data, &changes.items[i]);
            if (!table->for_programs && changes.count > MOST_FUNCTIONS)
                table_add_note(
                    table, "Smaller ones are left out; --format csv --table functions lists all.");
        }
    }
}

static void add_rank(struct table *table, const struct rank_times *times,
                     const struct profile_rank *rank)
{
    table_add_value(table, value_integer(rank->rank), UNIT_NONE);
    table_add_real(table, rank->compute_seconds, UNIT_SECONDS);
    table_set_tone(table, rank == times->awaited ? TONE_WARN : TONE_PLAIN);
    table_add_real(table, rank->mpi_seconds, UNIT_SECONDS);
    table_add_percent(table, rank->mpi_seconds / (rank->mpi_seconds + rank->compute_seconds));
}

/* Of many ranks, those that compute longest and shortest are shown. */
static bool is_shown(const struct rank_times *times, size_t index)
{
    size_t longer = 0;
    size_t shorter = 0;
    for (size_t i = 0; i < times->count && (longer < MOST_RANKS || shorter < MOST_RANKS); i++) {
        longer += times->ranks[i].compute_seconds > times->ranks[index].compute_seconds;
        shorter += times->ranks[i].compute_seconds < times->ranks[index].compute_seconds;
    }
    return longer < MOST_RANKS / 2 || shorter < MOST_RANKS / 2;
}

static void add_ranks(struct table *table, const struct dataset *data, size_t cell, size_t arm)
{
    SCOPED(arena_release) struct arena arena = {0};
    struct rank_times times = rank_times_find(&data->cells[cell], arm, &arena);
    if (times.count && !table->column_count) {
        add_arm_columns(table, data);
        table_add_columns(table, (const char *[]){"rank", "computing", "in MPI", "MPI share", NULL},
                          ALIGN_RIGHT);
        table_add_note(table, "Wall time after MPI_Init. Time in MPI includes waiting.");
    }
    for (size_t i = 0; i < times.count; i++) {
        if (table->for_programs || is_shown(&times, i)) {
            add_arm_cells(table, data, cell, arm);
            add_rank(table, &times, &times.ranks[i]);
        } else {
            table_add_note(table, "These ranks compute longest and shortest; --format csv --table "
                                  "rank-times lists all.");
        }
    }
}

void table_fill_rank_times(struct table *table, const struct dataset *data)
{
    for (size_t cell = 0; cell < data->cell_count; cell++)
        for (size_t arm = 0; arm < data->arm_count; arm++)
            add_ranks(table, data, cell, arm);
}
