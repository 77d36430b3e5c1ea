/* Tables of figures against a size: `ladder` and `scaling`. */
#include "collator/table/fill.h"
#include "collator/table/ladder.h"
#include "collator/table/table.h"

#include <math.h>

/* `ladder`: a column for each step while they fit on a page, and otherwise a row for each. */

enum {
    MOST_STEP_COLUMNS = 10
};

struct step_columns {
    struct value items[MOST_STEP_COLUMNS]; /* ascending */
    size_t count;
};

static double per_doubling(const struct ladder_series *series, size_t index)
{
    if (index == 0 || series->quantity->style == NUMBER_STYLE_PERCENT)
        return NAN;
    const struct ladder_point *from = &series->points[index - 1];
    const struct ladder_point *to = &series->points[index];
    return scaling_per_doubling(from->step, value_to_double(from->value), to->step,
                                value_to_double(to->value));
}

/* False if there are too many. */
static bool add_step(struct step_columns *steps, struct value step)
{
    size_t at = 0;
    while (at < steps->count && value_compare(steps->items[at], step) < 0)
        at++;
    if (at < steps->count && value_compare(steps->items[at], step) == 0)
        return true;
    if (steps->count == MOST_STEP_COLUMNS)
        return false;
    for (size_t i = steps->count++; i > at; i--)
        steps->items[i] = steps->items[i - 1];
    steps->items[at] = step;
    return true;
}

static bool collect_steps(struct ladder ladder, struct step_columns *steps)
{
    for (size_t i = 0; i < ladder.count; i++)
        for (size_t k = 0; k < ladder.series[i].count; k++)
            if (!add_step(steps, ladder.series[i].points[k].step))
                return false;
    return true;
}

static const struct ladder_point *point_at(const struct ladder_series *series, struct value step)
{
    for (size_t i = 0; i < series->count; i++)
        if (value_compare(series->points[i].step, step) == 0)
            return &series->points[i];
    return NULL;
}

static void add_law_columns(struct table *table, const struct declared *declared)
{
    if (!declared->at)
        return;
    table_add_column(table, "law", ALIGN_LEFT);
    table_add_prediction_columns(table, declared->at);
    table_add_note(table, "In a law, P is %s.", declared->over.name);
}

static void add_law(struct table *table, const struct declared *declared,
                    const struct ladder_series *series)
{
    if (!declared->at)
        return;
    struct law law = ladder_fit(series);
    table_add_law(table, &law);
    table_add_prediction(table, law_predict(&law, declared->at),
                         number_style_unit(series->quantity->style));
}

static void add_series_row(struct table *table, const struct ladder_series *series,
                           const struct step_columns *steps)
{
    table_add_text(table, series->name);
    for (size_t i = 0; i < steps->count; i++) {
        const struct ladder_point *point = point_at(series, steps->items[i]);
        if (point)
            quantity_add_cell(table, series->quantity, point->value);
        else
            table_add_missing(table);
    }
    struct buffer factors = {0};
    for (size_t i = 1; i < series->count && series->quantity->style != NUMBER_STYLE_PERCENT; i++)
        buffer_printf(&factors, "%s%s", i > 1 ? ", " : "",
                      figure_times(per_doubling(series, i)).text);
    table_add_text(table, buffer_text(&factors));
    buffer_release(&factors);
}

static void add_reps_row(struct table *table, const struct ladder_series *group, size_t count,
                         const struct step_columns *steps)
{
    table_add_text(table, "reps");
    table_set_tone(table, TONE_MUTED);
    for (size_t i = 0; i < steps->count; i++) {
        const struct ladder_point *point = NULL;
        for (size_t k = 0; !point && k < count; k++)
            point = point_at(&group[k], steps->items[i]);
        if (point)
            quantity_add_reps(table, point->obtained, point->planned);
        else
            table_add_missing(table);
    }
    while (table->cell_count % table->column_count)
        table_add_text(table, NULL);
}

static void fill_across(struct table *table, const struct declared *declared, struct ladder ladder,
                        const struct step_columns *steps)
{
    bool grouped = declared->by.count > 0;
    if (grouped)
        table_add_column(table, "", ALIGN_LEFT);
    table_add_column(table, declared->over.name, ALIGN_LEFT);
    struct buffer title = {0};
    for (size_t i = 0; i < steps->count; i++) {
        buffer_clear(&title);
        figure_put_value(&title, steps->items[i], number_style_unit(declared->over.style));
        table_add_column(table, buffer_text(&title), ALIGN_RIGHT);
    }
    buffer_release(&title);
    table_add_column(table, "per doubling", ALIGN_LEFT);
    add_law_columns(table, declared);

    for (size_t first = 0, end = 0; first < ladder.count; first = end) {
        end = ladder_group_end(ladder, first);
        for (size_t i = first; i <= end; i++) {
            if (grouped)
                table_add_text(table, i == first ? ladder.series[i].group : NULL);
            if (i < end) {
                add_series_row(table, &ladder.series[i], steps);
                add_law(table, declared, &ladder.series[i]);
            } else {
                add_reps_row(table, &ladder.series[first], end - first, steps);
            }
        }
    }
}

static void fill_down(struct table *table, const struct declared *declared, struct ladder ladder)
{
    if (declared->by.count > 0)
        table_add_column(table, "group", ALIGN_LEFT);
    table_add_column(table, "series", ALIGN_LEFT);
    table_add_column(table, declared->over.name, ALIGN_RIGHT);
    size_t value_column = table->column_count;
    table_add_column(table, "value", ALIGN_RIGHT);
    table_add_column(table, "per doubling", ALIGN_RIGHT);
    table_add_column(table, "reps", ALIGN_RIGHT);
    add_law_columns(table, declared);
    bool one_style = true;
    for (size_t i = 0; i < ladder.count; i++) {
        const struct ladder_series *series = &ladder.series[i];
        one_style &= series->quantity->style == ladder.series[0].quantity->style;
        for (size_t k = 0; k < series->count; k++) {
            if (declared->by.count > 0)
                table_add_text(table, series->group);
            table_add_text(table, series->name);
            quantity_add_cell(table, &declared->over, series->points[k].step);
            quantity_add_cell(table, series->quantity, series->points[k].value);
            table_add_ratio(table, per_doubling(series, k));
            quantity_add_reps(table, series->points[k].obtained, series->points[k].planned);
            add_law(table, declared, series);
        }
    }
    for (size_t i = value_column; !one_style && i < table->column_count; i++)
        table->columns[i].unit = UNIT_NONE;
}

void table_fill_ladder(struct table *table, const struct dataset *data,
                       const struct declared *declared)
{
    struct ladder ladder = ladder_measure(data, declared, table);
    struct step_columns steps = {0};
    if (!table->for_programs && collect_steps(ladder, &steps))
        fill_across(table, declared, ladder, &steps);
    else
        fill_down(table, declared, ladder);
    table_add_note(table, "Medians over reps.");
    ladder_note_reductions(data, declared, table);
}

/* `scaling`: a row for each step of each series. */

static void add_columns(struct table *table, const struct declared *declared)
{
    if (declared->by.count > 0)
        table_add_column(table, table->for_programs ? "group" : "", ALIGN_LEFT);
    table_add_column(table, table->for_programs ? "series" : "", ALIGN_LEFT);
    table_add_column(table, declared->over.name, ALIGN_RIGHT);
    table_add_column(table,
                     declared->quantities.count == 1 ? declared->quantities.items[0].name : "value",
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
    for (size_t i = 0; declared->is_weak && i < declared->quantities.count; i++)
        if (declared->quantities.items[i].better == BETTER_HIGHER)
            table_add_note(table,
                           "%s is read as a rate that ideally stays constant; for one that ideally "
                           "grows with the size, use strong scaling.",
                           declared->quantities.items[i].name);
    for (size_t i = 0; ladder.count <= MOST_LIMIT_NOTES && i < ladder.count; i++)
        note_limit(table, declared, &ladder.series[i]);
    ladder_note_reductions(data, declared, table);
}
