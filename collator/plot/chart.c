#include "collator/plot/chart.h"

#include "collator/table/escape.h"

#include <math.h>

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
    for (size_t i = 0; (curve->is_guide || curve->count <= MOST_MARKERS) && i < curve->count; i++) {
        struct chart_point point = curve->points[i];
        if (!is_drawn(point))
            continue;
        double x = axis_pixel(&chart->x, point.x);
        if (point.low < point.high)
            svg_line(svg, "thin", x, axis_pixel(&chart->y, point.low), x,
                     axis_pixel(&chart->y, point.high));
        if (!curve->is_guide)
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

void chart_draw(struct chart *chart, struct document *document)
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
