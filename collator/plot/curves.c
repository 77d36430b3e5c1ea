/* The line charts of a declared ladder or scaling. Each curve is labelled at its right end. */
#include "collator/plot/drawing.h"
#include "collator/plot/plot.h"
#include "collator/table/escape.h"
#include "collator/table/ladder.h"

#include <math.h>

enum {
    CHART_MOST_CURVES = 2 * SVG_COLORS + 1
};

/* A point whose `y` is not finite is not drawn. */
struct chart_point {
    double x;
    double y;
    double low; /* a bar from here to `high`, unless they are equal */
    double high;
};

struct chart_curve {
    const char *name; /* or NULL */
    size_t color;     /* an index, or SIZE_MAX for grey */
    bool is_guide;    /* a model rather than a measurement: dashed, with no markers */
    struct chart_point *points;
    size_t count;
};

struct chart {
    const char *name; /* for its file */
    const char *title;
    const char *subtitle;
    const char *caption; /* or NULL */
    const char *x_label;
    struct axis x; /* only `style` and `is_log` need be set */
    struct axis y;
    struct chart_curve curves[CHART_MOST_CURVES];
    size_t count;
};

enum {
    HEIGHT = 340,
    LEFT = 74,
    BOTTOM = HEIGHT - 48,
    MOST_NAME_COLUMNS = 22,
    NAME_HEIGHT = 15,
    MOST_MARKERS = 40,
};

static bool is_drawn(struct chart_point point)
{
    return isfinite(point.x) && isfinite(point.y);
}

static const char *color_of(const struct chart_curve *curve)
{
    return curve->color == SIZE_MAX ? "muted" : svg_series_color(curve->color);
}

static void fit_axes(struct chart *chart)
{
    double columns = 0;
    for (const struct chart_curve *curve = chart->curves; curve < chart->curves + chart->count;
         curve++) {
        columns = fmax(columns, curve->name ? (double)escape_width(curve->name) : 0);
        for (size_t i = 0; i < curve->count; i++) {
            if (!is_drawn(curve->points[i]))
                continue;
            axis_include(&chart->x, curve->points[i].x);
            axis_include(&chart->y, curve->points[i].y);
            axis_include(&chart->y, curve->points[i].low);
            axis_include(&chart->y, curve->points[i].high);
        }
    }
    chart->x.from = LEFT;
    chart->x.to = SVG_WIDTH - SVG_MARGIN - 6 - SVG_COLUMN_WIDTH * fmin(columns, MOST_NAME_COLUMNS);
    chart->y.from = BOTTOM;
    chart->y.to = SVG_HEAD + 4;
    axis_settle(&chart->x, 0.04);
    axis_settle(&chart->y, 0.06);
}

/* Puts a tick at each measured step or, if there are too many, at round values. */
static struct ticks step_ticks(const struct chart *chart)
{
    struct ticks ticks = {0};
    for (double last = -INFINITY; ticks.count < AXIS_MOST_TICKS;) {
        double next = INFINITY;
        for (size_t i = 0; i < chart->count; i++)
            for (size_t k = 0; k < chart->curves[i].count; k++)
                if (chart->curves[i].points[k].x > last)
                    next = fmin(next, chart->curves[i].points[k].x);
        if (isinf(next))
            return ticks;
        ticks.values[ticks.count++] = last = next;
    }
    return axis_ticks(&chart->x, 7);
}

static void draw_curve(struct buffer *svg, const struct chart *chart,
                       const struct chart_curve *curve)
{
    svg_begin_group(svg, color_of(curve), curve->name);
    buffer_printf(svg, "<path class=\"%s\" d=\"", curve->is_guide ? "thin dashed" : "line");
    for (size_t i = 0, drawn = 0; i < curve->count; i++)
        if (is_drawn(curve->points[i]))
            buffer_printf(svg, "%c%.1f %.1f", drawn++ == 0 ? 'M' : 'L',
                          axis_pixel(&chart->x, curve->points[i].x),
                          axis_pixel(&chart->y, curve->points[i].y));
    buffer_puts(svg, "\"/>");
    for (size_t i = 0; !curve->is_guide && curve->count <= MOST_MARKERS && i < curve->count; i++) {
        struct chart_point point = curve->points[i];
        if (!is_drawn(point))
            continue;
        double x = axis_pixel(&chart->x, point.x);
        if (point.low < point.high)
            svg_line(svg, "thin", x, axis_pixel(&chart->y, point.low), x,
                     axis_pixel(&chart->y, point.high));
        svg_marker(svg, "dot", curve->color, x, axis_pixel(&chart->y, point.y));
    }
    svg_end_group(svg);
}

struct name_place {
    const struct chart_curve *curve;
    double y;
};

/* Names keep the order of their curves' ends, and are pushed apart until none touch. */
static void draw_names(struct buffer *svg, const struct chart *chart)
{
    struct name_place places[CHART_MOST_CURVES];
    size_t count = 0;
    for (size_t i = 0; i < chart->count; i++) {
        const struct chart_curve *curve = &chart->curves[i];
        size_t end = curve->count;
        while (end > 0 && !is_drawn(curve->points[end - 1]))
            end--;
        if (!curve->name || end == 0)
            continue;
        double y = axis_pixel(&chart->y, curve->points[end - 1].y);
        size_t at = count++;
        for (; at > 0 && places[at - 1].y > y; at--)
            places[at] = places[at - 1];
        places[at] = (struct name_place){curve, y};
    }
    for (size_t i = 1; i < count; i++)
        places[i].y = fmax(places[i].y, places[i - 1].y + NAME_HEIGHT);
    double limit = BOTTOM;
    for (size_t i = count; i-- > 0;) {
        double y = fmin(places[i].y, limit);
        limit = y - NAME_HEIGHT;
        svg_begin_group(svg, color_of(places[i].curve), NULL);
        svg_text(svg, places[i].curve->is_guide ? "" : "strong", chart->x.to + 4, y,
                 places[i].curve->name, MOST_NAME_COLUMNS);
        svg_end_group(svg);
    }
}

/* Adds nothing if there is no point to draw. */
static void chart_draw(struct chart *chart, struct document *document)
{
    fit_axes(chart);
    if (!chart->x.has_values)
        return;
    static const char *const scales[2][2] = {{"", "; log vertical axis"},
                                             {"; log horizontal axis", "; log axes"}};
    struct buffer svg = {0};
    svg_begin(&svg, SVG_WIDTH, HEIGHT, chart->title,
              arena_printf(&document->arena, "%s%s", chart->subtitle,
                           scales[chart->x.is_log][chart->y.is_log]));
    struct ticks ticks = step_ticks(chart);
    svg_vertical_grid(&svg, &chart->x, &ticks, chart->y.to, BOTTOM);
    svg_horizontal_grid(&svg, &chart->y, 7, LEFT, chart->x.to);
    svg_text(&svg, "soft middle", (LEFT + chart->x.to) / 2, BOTTOM + 31, chart->x_label, 50);
    for (size_t i = 0; i < chart->count; i++)
        draw_curve(&svg, chart, &chart->curves[i]);
    draw_names(&svg, chart);
    svg_finish(&svg, document, (struct block){.name = chart->name, .detail = chart->caption});
}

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
    for (size_t i = 0; i < drawing->count; i++)
        if (drawing->series[i].quantity->style == style &&
            text_equal(drawing->series[i].quantity->unit, first->unit))
            add_curve(drawing, &chart, i, MEASURE_VALUE);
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
