/* The line charts of a declared ladder or scaling. */
#include "collator/plot/chart.h"
#include "collator/plot/plot.h"
#include "collator/table/ladder.h"

#include <math.h>

enum {
    MOST_GROUPS = 12
};

/* The series of one group. */
struct drawing {
    struct document *document;
    const struct declared *declared;
    const struct ladder_series *series;
    size_t count;
    bool is_partial; /* some figures are missing */
};

enum measure {
    MEASURE_VALUE,
    MEASURE_MEMORY,
    MEASURE_SPEEDUP,
    MEASURE_EFFICIENCY,
    MEASURE_FITTED,
    MEASURE_IDEAL,
};

static double measure_at(const struct ladder_series *series, size_t index, enum measure measure,
                         bool is_weak, double serial_fraction)
{
    struct scaling_step step = scaling_at(series, index, is_weak);
    const double measures[] = {
        [MEASURE_VALUE] = value_to_double(series->points[index].value),
        [MEASURE_MEMORY] = series->points[index].memory,
        [MEASURE_SPEEDUP] = step.speedup,
        [MEASURE_EFFICIENCY] = step.efficiency,
        [MEASURE_FITTED] = scaling_predict(serial_fraction, step.size, is_weak),
        [MEASURE_IDEAL] = step.size,
    };
    return measures[measure];
}

static void add_curve(const struct drawing *drawing, struct chart *chart, size_t index,
                      enum measure measure)
{
    const struct ladder_series *series = &drawing->series[index];
    bool is_weak = drawing->declared->is_weak;
    double serial = scaling_serial_fraction(series, is_weak);
    if (measure == MEASURE_FITTED && !(serial >= 0 && serial <= 1))
        return;
    struct chart_curve curve = {
        .name = measure == MEASURE_IDEAL ? "ideal" : series->name,
        .color = measure == MEASURE_IDEAL ? SIZE_MAX : index,
        .is_guide = measure == MEASURE_FITTED || measure == MEASURE_IDEAL,
        .points = arena_alloc(&drawing->document->arena, series->count, sizeof *curve.points),
        .count = series->count,
    };
    if (measure == MEASURE_FITTED)
        curve.name = NULL;
    for (size_t i = 0; i < series->count; i++) {
        const struct ladder_point *point = &series->points[i];
        double y = measure_at(series, i, measure, is_weak, serial);
        bool has_range = measure == MEASURE_VALUE;
        curve.points[i] =
            (struct chart_point){value_to_double(point->step), y, has_range ? point->least : y,
                                 has_range ? point->most : y};
    }
    chart->curves[chart->count++] = curve;
}

/* The series' law, from its last step to the declared `at`, where a bar shows the range. */
static void add_law(const struct drawing *drawing, struct chart *chart, size_t index)
{
    enum {
        POINTS = 48
    };
    struct law law = ladder_fit(&drawing->series[index]);
    double at = drawing->declared->at;
    if (!law.term_count || at <= law.top)
        return;
    struct chart_curve curve = {
        .color = index,
        .is_guide = true,
        .points = arena_alloc(&drawing->document->arena, POINTS + 1, sizeof *curve.points),
        .count = POINTS + 1};
    for (size_t i = 0; i <= POINTS; i++) {
        double step = law.top * pow(at / law.top, (double)i / POINTS);
        struct law_prediction y = law_predict(&law, step);
        curve.points[i] = (struct chart_point){step, y.value, i < POINTS ? y.value : y.low,
                                               i < POINTS ? y.value : y.high};
    }
    /* The name goes to the curve that ends further right. */
    curve.name = chart->curves[chart->count - 1].name;
    chart->curves[chart->count - 1].name = NULL;
    chart->curves[chart->count++] = curve;
    chart->caption = chart->caption ? chart->caption : "Dashed lines are predictions.";
}

/* `aspect` follows the declared name in the title; it may be NULL. */
static struct chart chart_of(const struct drawing *drawing, const char *aspect,
                             enum number_style style, const char *subtitle)
{
    const struct declared *declared = drawing->declared;
    const char *group = drawing->series->group;
    const char *title =
        arena_printf(&drawing->document->arena, "%s%s%s%s%s", declared->name, *group ? ", " : "",
                     group, aspect ? ": " : "", aspect ? aspect : "");
    return (struct chart){
        .name = title,
        .title = title,
        .subtitle = subtitle,
        .caption = drawing->is_partial ? "Not everything is drawn; see the table." : NULL,
        .x_label = declared->over.name,
        .x = {.style = declared->over.style, .is_log = !declared->is_linear},
        .y = {.style = style, .is_log = !declared->is_linear && style != NUMBER_STYLE_PERCENT},
    };
}

/* Series with another number style or unit than the first are left out, since they cannot share its
 * axis. */
static void draw_values(const struct drawing *drawing)
{
    enum number_style style = drawing->series->quantity->style;
    const struct quantity *first = drawing->series->quantity;
    const char *subtitle = arena_printf(
        &drawing->document->arena, "Median and range over reps%s%s%s", first->unit ? ", in " : "",
        first->unit ? first->unit : "", first->better == BETTER_HIGHER ? "; higher is better" : "");
    struct chart chart = chart_of(drawing, NULL, style, subtitle);
    for (size_t i = 0; i < drawing->count; i++) {
        if (drawing->series[i].quantity->style != style ||
            !text_equal(drawing->series[i].quantity->unit, first->unit))
            continue;
        add_curve(drawing, &chart, i, MEASURE_VALUE);
        if (drawing->declared->at)
            add_law(drawing, &chart, i);
    }
    chart_draw(&chart, drawing->document);
}

static void draw_scaling(const struct drawing *drawing)
{
    const struct declared *declared = drawing->declared;
    struct chart speedup =
        chart_of(drawing, declared->is_weak ? "scaled speed-up" : "speed-up", NUMBER_STYLE_RATIO,
                 declared->is_weak ? "Against the first step, with Gustafson's fit dashed"
                                   : "Against the first step, with Amdahl's fit dashed");
    struct chart efficiency =
        chart_of(drawing, "efficiency", NUMBER_STYLE_PERCENT, "Speed-up as a share of the ideal");
    axis_include(&efficiency.y, 0);
    add_curve(drawing, &speedup, 0, MEASURE_IDEAL);
    for (size_t i = 0; i < drawing->count; i++) {
        add_curve(drawing, &speedup, i, MEASURE_FITTED);
        add_curve(drawing, &speedup, i, MEASURE_SPEEDUP);
        add_curve(drawing, &efficiency, i, MEASURE_EFFICIENCY);
    }
    chart_draw(&speedup, drawing->document);
    chart_draw(&efficiency, drawing->document);
    if (!declared->memory.expr)
        return;
    struct chart memory =
        chart_of(drawing, declared->memory.name, declared->memory.style, "Median over reps");
    for (size_t i = 0; i < drawing->count; i++)
        add_curve(drawing, &memory, i, MEASURE_MEMORY);
    chart_draw(&memory, drawing->document);
}

static void draw_declared(struct document *document, const struct dataset *data,
                          const struct declared *declared)
{
    struct table notes = {0};
    struct ladder ladder = ladder_measure(data, declared, &notes);
    for (size_t first = 0, groups = 0; first < ladder.count && groups < MOST_GROUPS; groups++) {
        size_t end = ladder_group_end(ladder, first);
        size_t count = end - first < SVG_COLORS ? end - first : SVG_COLORS;
        bool is_cut = first + count < end || (groups + 1 == MOST_GROUPS && end < ladder.count);
        struct drawing drawing = {document, declared, &ladder.series[first], count,
                                  is_cut || ladder.has_gaps};
        draw_values(&drawing);
        if (declared->kind == DECLARED_SCALING)
            draw_scaling(&drawing);
        first = end;
    }
    table_release(&notes);
}

void plot_add_curves(struct document *document, const struct dataset *data,
                     struct declarations declarations)
{
    for (size_t i = 0; i < declarations.count; i++)
        if (declarations.items[i].is_plot)
            draw_declared(document, data, &declarations.items[i]);
}
