/* `ladder`: a column for each step while they fit on a page, and otherwise a row for each. */
#include "collator/table/figure.h"
#include "collator/table/fill.h"
#include "collator/table/quantity.h"
#include "collator/table/scaling.h"

#include <math.h>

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

    for (size_t first = 0, end = 0; first < ladder.count; first = end) {
        end = ladder_group_end(ladder, first);
        for (size_t i = first; i <= end; i++) {
            if (grouped)
                table_add_text(table, i == first ? ladder.series[i].group : NULL);
            if (i < end)
                add_series_row(table, &ladder.series[i], steps);
            else
                add_reps_row(table, &ladder.series[first], end - first, steps);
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
        }
    }
    if (!one_style)
        table->columns[value_column].unit = UNIT_NONE;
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
