/* A small panel for each comparison, in which every rep is a line from the baseline to the arm.
 * Drift shows as lines at different heights, and an effect of position as dashed lines that slope
 * against the solid ones. */
#include "collator/plot/drawing.h"
#include "collator/plot/plot.h"
#include "collator/table/wording.h"

enum {
    MOST_PANELS = 18,
    MOST_REPS = 200,
    PANEL_HEIGHT = 168,
    LABEL_WIDTH = 62,
    NARROW_COLUMNS = 3, /* up to this many panels, the plot takes half a row */
    WIDE_COLUMNS = 6,
};

struct panel {
    const struct dataset *data;
    const struct comparison *comparison;
    const char *name; /* or NULL */
    double x;
    double y;
    double width;
};

struct rep_line {
    double baseline;
    double arm;
    bool arm_ran_first;
    bool higher_is_better;
};

static bool read_pair(const struct panel *panel, size_t index, struct rep_line *pair)
{
    const struct comparison *comparison = panel->comparison;
    const struct dataset_rep *rep = &panel->data->cells[comparison->cell].reps[index];
    const struct dataset_launch *baseline = rep->launches[comparison->baseline];
    const struct dataset_launch *arm = rep->launches[comparison->arm];
    struct value from;
    struct value to;
    if (!rep->counted || comparison->obstacle == OBSTACLE_REFUSED ||
        !dataset_launch_value(baseline, comparison->metric, &from) ||
        !dataset_launch_value(arm, comparison->metric, &to))
        return false;
    *pair = (struct rep_line){value_to_double(from), value_to_double(to),
                              arm->position < baseline->position,
                              comparison->style.better == BETTER_HIGHER};
    return true;
}

static void draw_pair(struct buffer *svg, const struct axis *axis, struct rep_line pair,
                      double left, double right, bool is_crowded)
{
    const char *color = (pair.arm < pair.baseline) != pair.higher_is_better ? "s2" : "s0";
    svg_begin_group(svg, pair.arm == pair.baseline ? "muted" : color, NULL);
    const char *const classes[2][2] = {{"thin", "thin dashed"},
                                       {"thin faint", "thin faint dashed"}};
    double from = axis_pixel(axis, pair.baseline);
    double to = axis_pixel(axis, pair.arm);
    svg_line(svg, classes[is_crowded][pair.arm_ran_first], left, from, right, to);
    if (!is_crowded)
        buffer_printf(svg,
                      "<circle class=\"dot\" cx=\"%.1f\" cy=\"%.1f\" r=\"2.2\"/>"
                      "<circle class=\"dot\" cx=\"%.1f\" cy=\"%.1f\" r=\"2.2\"/>",
                      left, from, right, to);
    svg_end_group(svg);
}

static void draw_panel(struct buffer *svg, const struct panel *panel)
{
    const struct comparison *comparison = panel->comparison;
    const struct dataset_cell *cell = &panel->data->cells[comparison->cell];
    double start = panel->x + LABEL_WIDTH;
    double room = panel->width - LABEL_WIDTH - 8;
    double bottom = panel->y + PANEL_HEIGHT - 30;
    struct axis axis = {
        .from = bottom, .to = panel->y + 22, .style = number_style_of_unit(comparison->style.unit)};
    size_t reps = cell->rep_count < MOST_REPS ? cell->rep_count : MOST_REPS;
    struct rep_line pair;
    for (size_t i = 0; i < reps; i++) {
        if (read_pair(panel, i, &pair)) {
            axis_include(&axis, pair.baseline);
            axis_include(&axis, pair.arm);
        }
    }
    size_t columns = (size_t)(room / SVG_COLUMN_WIDTH);
    if (panel->name)
        svg_text(svg, "strong middle", start + room / 2, panel->y + 9, panel->name, columns);
    double left = start + 0.16 * room;
    double right = start + 0.84 * room;
    svg_text(svg, "soft small middle", left, bottom + 12,
             panel->data->arms[comparison->baseline].name, columns * 3 / 4);
    svg_text(svg, "soft small middle", right, bottom + 12, panel->data->arms[comparison->arm].name,
             columns * 3 / 4);
    if (!axis.has_values) {
        svg_text(svg, "soft middle", start + room / 2, panel->y + PANEL_HEIGHT / 2.0, "no pairs",
                 SIZE_MAX);
        return;
    }
    axis_settle(&axis, 0.08);
    svg_horizontal_grid(svg, &axis, 5, start, start + room);
    for (size_t i = 0; i < reps; i++)
        if (read_pair(panel, i, &pair))
            draw_pair(svg, &axis, pair, left, right, reps > 24);
}

static const char *caption_of(struct document *document, const struct dataset *data,
                              const struct selection *selection)
{
    const char *caption = selection_caption(document, selection);
    for (size_t i = 0; i < selection->count; i++)
        if (data->cells[selection->items[i]->cell].rep_count > MOST_REPS)
            return arena_printf(&document->arena, "The first %d reps of each cell. %s", MOST_REPS,
                                caption ? caption : "");
    return caption;
}

static void add_pairs(struct document *document, const struct dataset *data,
                      const struct selection *selection)
{
    bool is_wide = selection->count > NARROW_COLUMNS;
    size_t rows = (selection->count + WIDE_COLUMNS - 1) / WIDE_COLUMNS;
    size_t columns = (selection->count + rows - 1) / rows;
    double width = is_wide ? SVG_WIDE_WIDTH : SVG_WIDTH;
    struct buffer svg = {0};
    svg_begin(
        &svg, width, SVG_HEAD + PANEL_HEIGHT * (double)rows, selection->metric,
        selection->items[0]->style.better == BETTER_HIGHER
            ? "A line for each rep: blue rises, orange falls; dashed if its right end ran first"
            : "A line for each rep: blue falls, orange rises; dashed if its right end ran first");
    struct panel panel = {.data = data, .width = (width - SVG_MARGIN) / (double)columns};
    for (size_t i = 0; i < selection->count; i++) {
        size_t row = i / columns;
        panel.comparison = selection->items[i];
        panel.name = selection_name(document, data, panel.comparison);
        if (!panel.name && wording_names_cells(data))
            panel.name = data->cells[panel.comparison->cell].name;
        panel.x = SVG_MARGIN / 2.0 + panel.width * (double)(i % columns);
        panel.y = SVG_HEAD + PANEL_HEIGHT * (double)row;
        draw_panel(&svg, &panel);
    }
    svg_finish(&svg, document,
               (struct block){.name = arena_printf(&document->arena, "pairs %s", selection->metric),
                              .detail = caption_of(document, data, selection),
                              .is_wide = is_wide});
}

void plot_add_pairs(struct document *document, const struct report *report)
{
    struct selection selection;
    for (size_t i = 0; selection_take(&selection, document, report->comparisons, i, MOST_PANELS);
         i++)
        if (report->data->paired && selection.items[0]->test != TEST_EXACT)
            add_pairs(document, report->data, &selection);
}
