/* A forest plot: a row for each comparison, on a log axis, so that half and double look alike. */
#include "collator/plot/drawing.h"
#include "collator/plot/plot.h"
#include "collator/table/escape.h"
#include "collator/table/table.h"
#include "collator/table/wording.h"

#include <math.h>

enum {
    ROW_HEIGHT = 21,
    MOST_LABEL_COLUMNS = 26,
    VERDICT_WIDTH = 132,
    FOOT = 34,
};

struct forest {
    struct document *document;
    const struct dataset *data;
    const struct selection *selection;
    bool by_cell; /* rows are cells or cases, under a heading for each pair of arms */
    struct axis axis;
    struct buffer svg;
};

static const char *row_label(const struct forest *forest, const struct comparison *comparison)
{
    const char *name = selection_name(forest->document, forest->data, comparison);
    return name ? name : selection_arms(forest->document, forest->data, comparison);
}

/* Returns the number of rows. */
static size_t lay_out(struct forest *forest, double margin)
{
    const struct selection *selection = forest->selection;
    struct axis *axis = &forest->axis;
    *axis = (struct axis){
        .to = SVG_WIDTH - SVG_MARGIN - VERDICT_WIDTH, .style = NUMBER_STYLE_RATIO, .is_log = true};
    axis_include(axis, 1 + margin);
    axis_include(axis, 1 / (1 + margin));
    size_t rows = selection->count;
    double columns = 6;
    for (size_t i = 0; i < selection->count; i++) {
        const struct comparison *comparison = selection->items[i];
        axis_include(axis, comparison->ratio);
        axis_include(axis, comparison->low);
        axis_include(axis, comparison->high);
        if (comparison->bound != BOUND_NONE)
            axis_include(axis, comparison->bound_ratio);
        rows += forest->by_cell && selection_starts_arms(selection, i);
        columns = fmax(columns, (double)escape_width(row_label(forest, comparison)));
        if (forest->by_cell) {
            const char *arms = selection_arms(forest->document, forest->data, comparison);
            columns = fmax(columns, (double)escape_width(arms));
        }
    }
    axis->from = SVG_MARGIN + 8 + SVG_COLUMN_WIDTH * fmin(columns, MOST_LABEL_COLUMNS);
    axis_settle(axis, 0.08);
    return rows;
}

static void draw_ratio(struct forest *forest, const struct comparison *comparison, double y)
{
    struct buffer *svg = &forest->svg;
    const struct axis *axis = &forest->axis;
    if (comparison->bound != BOUND_NONE) {
        double x = axis_pixel(axis, comparison->bound_ratio);
        svg_line(svg, "line", x, y - 4, x, y + 4);
        svg_line(svg, "line dashed", x, y, comparison->bound == BOUND_ABOVE ? axis->to : axis->from,
                 y);
        return;
    }
    if (isfinite(comparison->low) && isfinite(comparison->high))
        svg_line(svg, "line", axis_pixel(axis, comparison->low), y,
                 axis_pixel(axis, comparison->high), y);
    if (isfinite(comparison->ratio))
        svg_marker(svg, comparison->verdict == VERDICT_UNRESOLVED ? "ring" : "dot",
                   comparison->test == TEST_EXACT ? 2 : 0, axis_pixel(axis, comparison->ratio), y);
}

static void draw_row(struct forest *forest, const struct comparison *comparison, double y)
{
    struct buffer *svg = &forest->svg;
    const char *label = row_label(forest, comparison);
    svg_text(svg, forest->by_cell ? "soft" : "", SVG_MARGIN, y, label, MOST_LABEL_COLUMNS);
    svg_text(svg, "end", forest->axis.to + 56, y, wording_ratio(comparison).text, SIZE_MAX);
    const char *tip =
        arena_printf(&forest->document->arena, "%s: %s", label,
                     comparison->reason ? comparison->reason : wording_ratio(comparison).text);
    if (isfinite(comparison->low))
        tip = arena_printf(&forest->document->arena, "%s, %s to %s", tip,
                           figure_ratio(comparison->low).text, figure_ratio(comparison->high).text);
    svg_begin_group(svg, svg_tone_color(wording_tone(comparison)), tip);
    draw_ratio(forest, comparison, y);
    svg_text(svg, "", forest->axis.to + 66, y,
             wording_outcome(comparison) ? wording_outcome(comparison)
                                         : verdict_name(comparison->verdict),
             SIZE_MAX);
    svg_end_group(svg);
}

static void draw_frame(struct forest *forest, double margin, double bottom)
{
    const struct axis *axis = &forest->axis;
    double left = axis_pixel(axis, 1 - margin);
    svg_rectangle(&forest->svg, "band", left, SVG_HEAD, axis_pixel(axis, 1 + margin) - left,
                  bottom - SVG_HEAD);
    struct ticks ticks = axis_ticks(axis, 6);
    svg_vertical_grid(&forest->svg, axis, &ticks, SVG_HEAD, bottom);
    svg_begin_group(&forest->svg, "muted", NULL);
    svg_line(&forest->svg, "thin", axis_pixel(axis, 1), SVG_HEAD, axis_pixel(axis, 1), bottom);
    svg_end_group(&forest->svg);
}

static void add_forest(struct forest *forest, double margin)
{
    struct document *document = forest->document;
    const struct selection *selection = forest->selection;
    double bottom = SVG_HEAD + 4 + ROW_HEIGHT * (double)lay_out(forest, margin);
    const char *kind =
        forest->data->paired ? "Median ratio and 95% interval" : "Unpaired ratio and 95% interval";
    if (selection->items[0]->test == TEST_EXACT)
        kind = "Exact ratio";
    const char *title = selection->metric;
    if (selection->items[0]->style.better == BETTER_HIGHER)
        title = arena_printf(&document->arena, "%s (higher is better)", title);
    svg_begin(
        &forest->svg, SVG_WIDTH, bottom + FOOT, title,
        arena_printf(&document->arena, "%s; the band is the margin of %g%%", kind, 100 * margin));
    draw_frame(forest, margin, bottom);
    double y = SVG_HEAD + 2 + ROW_HEIGHT / 2.0;
    for (size_t i = 0; i < selection->count; i++) {
        if (forest->by_cell && selection_starts_arms(selection, i)) {
            svg_text(&forest->svg, "strong", SVG_MARGIN, y,
                     selection_arms(document, forest->data, selection->items[i]),
                     2 * MOST_LABEL_COLUMNS);
            y += ROW_HEIGHT;
        }
        draw_row(forest, selection->items[i], y);
        y += ROW_HEIGHT;
    }
    svg_finish(
        &forest->svg, document,
        (struct block){.name = arena_printf(&document->arena, "forest %s", selection->metric),
                       .detail = selection_caption(document, selection)});
}

void plot_add_forests(struct document *document, const struct report *report)
{
    struct selection selection;
    for (size_t i = 0; selection_take(&selection, document, report->comparisons, i, SELECTION_MOST);
         i++) {
        struct forest forest = {
            .document = document,
            .data = report->data,
            .selection = &selection,
            .by_cell = selection_name(document, report->data, selection.items[0]) != NULL};
        add_forest(&forest, report->comparisons->margin);
    }
    size_t metrics = selection_count_metrics(report->comparisons);
    if (metrics > SELECTION_MOST_METRICS) {
        const char *note = arena_printf(
            &document->arena,
            "The first %d of %zu compared metrics are plotted; the tables have them all.",
            SELECTION_MOST_METRICS, metrics);
        document_add(document, (struct block){.kind = BLOCK_PARAGRAPH, .text = note});
    }
}
