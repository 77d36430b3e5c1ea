/* `scaling`: a row for each step of each series. */
#include "collator/table/figure.h"
#include "collator/table/fill.h"
#include "collator/table/quantity.h"
#include "collator/table/scaling.h"

#include <math.h>

static void add_columns(struct table *table, const struct declared *declared)
{
    if (declared->by.count > 0)
        table_add_column(table, table->for_programs ? "group" : "", ALIGN_LEFT);
    table_add_column(table, table->for_programs ? "series" : "", ALIGN_LEFT);
    table_add_column(table, declared->over.name, ALIGN_RIGHT);
    table_add_column(table,
                     declared->quantities.count == 1 ? declared->quantities.items[0].name : "time",
                     ALIGN_RIGHT);
    table_add_column(table, declared->is_weak ? "scaled speed-up" : "speed-up", ALIGN_RIGHT);
    table_add_column(table, "efficiency", ALIGN_RIGHT);
    table_add_column(table, "Karp-Flatt", ALIGN_RIGHT);
    table_add_column(table, declared->is_weak ? "Gustafson" : "Amdahl", ALIGN_RIGHT);
    if (declared->memory.expr) {
        table_add_column(table, declared->memory.name, ALIGN_RIGHT);
        table_add_column(table, "per doubling", ALIGN_RIGHT);
    }
    table_add_column(table, "reps", ALIGN_RIGHT);
}

static void add_memory(struct table *table, const struct declared *declared,
                       const struct ladder_series *series, size_t index)
{
    const struct ladder_point *to = &series->points[index];
    const struct ladder_point *from = index > 0 ? to - 1 : to;
    table_add_real(table, to->memory, number_style_unit(declared->memory.style));
    table_add_ratio(table, scaling_per_doubling(from->step, from->memory, to->step, to->memory));
}

static void add_series(struct table *table, const struct declared *declared,
                       const struct ladder_series *series)
{
    double serial = scaling_serial_fraction(series, declared->is_weak);
    for (size_t i = 0; i < series->count; i++) {
        const struct ladder_point *point = &series->points[i];
        struct scaling_step step = scaling_at(series, i, declared->is_weak);
        bool heads = i == 0 || table->for_programs;
        if (declared->by.count > 0)
            table_add_text(table, heads ? series->group : NULL);
        table_add_text(table, heads ? series->name : NULL);
        quantity_add_cell(table, &declared->over, point->step);
        quantity_add_cell(table, series->quantity, point->value);
        table_add_ratio(table, step.speedup);
        table_add_percent(table, step.efficiency);
        table_add_percent(table, step.karp_flatt);
        if (heads)
            table_add_percent(table, serial);
        else
            table_add_text(table, NULL);
        if (declared->memory.expr)
            add_memory(table, declared, series, i);
        quantity_add_reps(table, point->obtained, point->planned);
    }
}

static void note_limit(struct table *table, const struct declared *declared,
                       const struct ladder_series *series)
{
    double serial = scaling_serial_fraction(series, declared->is_weak);
    const char *comma = *series->group ? ", " : "";
    if (serial < 0 || serial > 1)
        table_add_note(table, "%s%s%s: %s, which no serial fraction explains.", series->group,
                       comma, series->name,
                       serial < 0 ? "faster than linear" : "less gets done as it grows");
    else if (!declared->is_weak && serial > 1e-6)
        table_add_note(table, "%s%s%s: by Amdahl's law the speed-up stays below %s.", series->group,
                       comma, series->name, figure_times(1 / serial).text);
}

void table_fill_scaling(struct table *table, const struct dataset *data,
                        const struct declared *declared)
{
    enum {
        MOST_LIMIT_NOTES = 12
    };
    struct ladder ladder = ladder_measure(data, declared, table);
    add_columns(table, declared);
    for (size_t i = 0; i < ladder.count; i++)
        add_series(table, declared, &ladder.series[i]);
    table_add_note(table,
                   "%s scaling against each series' first step, from medians over reps. Steps are "
                   "not paired, so nothing is tested.",
                   declared->is_weak ? "Weak" : "Strong");
    table_add_note(table, "Serial fractions: Karp-Flatt's from each step, %s's fitted to all.",
                   declared->is_weak ? "Gustafson" : "Amdahl");
    for (size_t i = 0; ladder.count <= MOST_LIMIT_NOTES && i < ladder.count; i++)
        note_limit(table, declared, &ladder.series[i]);
    ladder_note_reductions(data, declared, table);
}
