/* A history's steps as JSON, as entries of a report, and as plots. */
#include "collator/history/history.h"

#include "collator/plot/drawing.h"
#include "schemas/util/json.h"

enum {
    MOST_PLOTS = 48,
    MOST_MACHINE_LINES = 5, /* for one series; the JSON has all */
    PLOT_HEIGHT = 260,
    LABEL_WIDTH = 76,
};

static json_t *point_to_json(const struct history_series *series, const struct history_point *point)
{
    return json_pack("{s:s, s:s, s:s, s:s}", "campaign", series->campaign, "cell", series->cell,
                     "arm", series->arm, "run", point->run);
}

void history_add_json(const struct history *history, json_t *document)
{
    json_t *steps = json_array();
    json_t *changes = json_array();
    for (size_t i = 0; i < history->count; i++) {
        const struct history_series *series = &history->series[i];
        for (size_t j = 0; j < series->count; j++) {
            const struct history_point *point = &series->points[j];
            if (point->before_step) {
                json_t *step = point_to_json(series, point);
                json_object_set_new(step, "ratio", json_real_or_null(point->ratio));
                json_object_set_new(step, "outcome",
                                    json_text_or_null(comparison_outcome_name(point->outcome)));
                json_object_set_new(step, "bisect", json_text_or_null(point->bisect));
                json_array_append_new(steps, step);
            }
            if (point->machine_change) {
                json_t *change = point_to_json(series, point);
                json_object_set_new(change, "change", json_text_or_null(point->machine_change));
                json_array_append_new(changes, change);
            }
        }
    }
    json_object_set_new(document, "steps", steps);
    json_object_set_new(document, "machine_changes", changes);
}

static const char *name_of(const struct history_series *series, struct document *document)
{
    return arena_printf(&document->arena, "%s, cell %s, arm %s", series->campaign, series->cell,
                        series->arm);
}

static void add_step(const struct history *history, const struct history_series *series,
                     const struct history_point *step, struct document *document)
{
    enum unit unit = unit_of_name(history->metric);
    const char *outcome = comparison_outcome_name(step->outcome);
    enum tone tone = step->outcome == OUTCOME_BETTER ? TONE_GOOD : TONE_WARN;
    const char *text = arena_printf(
        &document->arena, "%s: from %s to %s (%s%s%s) at the run of %s", name_of(series, document),
        figure_scaled(step->before_step->level, unit).text, figure_scaled(step->level, unit).text,
        figure_times(step->ratio).text, outcome ? ", " : "", outcome ? outcome : "", step->started);
    document_add(document, (struct block){.kind = BLOCK_ENTRY,
                                          .tone = tone,
                                          .label = "STEP",
                                          .text = text,
                                          .code = step->bisect,
                                          .detail = step->advice});
}

static void add_machine_changes(const struct history_series *series, struct document *document)
{
    struct buffer lines = {0};
    size_t count = 0;
    for (size_t i = 0; i < series->count; i++) {
        const struct history_point *point = &series->points[i];
        if (point->machine_change && count++ < MOST_MACHINE_LINES)
            buffer_printf(&lines, "%s: %s\n", point->started, point->machine_change);
    }
    if (count == 0)
        return;
    if (count > MOST_MACHINE_LINES)
        buffer_printf(&lines, "and %zu more times\n", count - MOST_MACHINE_LINES);
    const char *text =
        arena_printf(&document->arena, "%s: the machine changed, and no commit is blamed for that",
                     name_of(series, document));
    document_add(document, (struct block){.kind = BLOCK_ENTRY,
                                          .tone = TONE_MUTED,
                                          .label = "MACHINE",
                                          .text = text,
                                          .detail = document_take(document, &lines)});
}

static bool has_step(const struct history_series *series)
{
    for (size_t i = 0; i < series->count; i++)
        if (series->points[i].before_step)
            return true;
    return false;
}

void history_add_entries(const struct history *history, struct document *document)
{
    size_t before = document->count;
    for (size_t i = 0; i < history->count; i++)
        for (size_t j = 0; j < history->series[i].count; j++)
            if (history->series[i].points[j].before_step)
                add_step(history, &history->series[i], &history->series[i].points[j], document);
    if (document->count == before)
        document_add(document,
                     (struct block){.kind = BLOCK_PARAGRAPH,
                                    .text = "No step is shown. It takes at least 8 runs on one "
                                            "machine, and at least 2 after the step."});
    for (size_t i = 0; i < history->count; i++)
        add_machine_changes(&history->series[i], document);
}

/* Draws a line before the run at `x`, for a step or a change of machine. */
static void draw_marks(struct buffer *svg, const struct history_point *point,
                       const struct axis *axis, double x)
{
    if (point->machine_change) {
        svg_begin_group(svg, "muted", point->machine_change);
        svg_line(svg, "thin dashed", x, axis->to, x, axis->from);
        svg_end_group(svg);
    }
    if (point->before_step) {
        svg_begin_group(svg, "s0", point->bisect);
        svg_line(svg, "thin", x, axis->to, x, axis->from);
        svg_text(svg, "strong middle", x, axis->to - 9, figure_times(point->ratio).text, SIZE_MAX);
        svg_end_group(svg);
    }
}

static void add_plot(const struct history *history, const struct history_series *series,
                     struct document *document)
{
    enum unit unit = unit_of_name(history->metric);
    struct axis axis = {
        .from = PLOT_HEIGHT - 32, .to = SVG_HEAD + 16, .style = number_style_of_unit(unit)};
    for (size_t i = 0; i < series->count; i++)
        axis_include(&axis, series->points[i].median);
    axis_settle(&axis, 0.1);
    const char *title =
        arena_printf(&document->arena, "%s: %s", history->metric, name_of(series, document));
    struct buffer svg = {0};
    svg_begin(&svg, SVG_WIDE_WIDTH, PLOT_HEIGHT, title,
              "A dot for each run's median; an orange line is a step, a dashed line a change of "
              "machine");
    double right = SVG_WIDE_WIDTH - SVG_MARGIN;
    double spacing = (right - LABEL_WIDTH) / (double)series->count;
    svg_horizontal_grid(&svg, &axis, 5, LABEL_WIDTH, right);
    for (size_t i = 0; i < series->count; i++) {
        const struct history_point *point = &series->points[i];
        double left = LABEL_WIDTH + spacing * (double)i;
        double level = axis_pixel(&axis, point->level);
        draw_marks(&svg, point, &axis, left);
        svg_begin_group(&svg, "s2",
                        arena_printf(&document->arena, "%s %.12s: %s", point->started,
                                     point->commit, figure_scaled(point->median, unit).text));
        svg_line(&svg, "thin faint", left, level, left + spacing, level);
        svg_marker(&svg, "dot", 0, left + spacing / 2, axis_pixel(&axis, point->median));
        svg_end_group(&svg);
    }
    svg_text(&svg, "soft small", LABEL_WIDTH, axis.from + 16, series->points[0].started, SIZE_MAX);
    svg_text(&svg, "soft small end", right, axis.from + 16,
             series->points[series->count - 1].started, SIZE_MAX);
    svg_finish(&svg, document, (struct block){.name = title, .is_wide = true});
}

void history_add_plots(const struct history *history, struct document *document)
{
    size_t count = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < history->count; i++) {
            const struct history_series *series = &history->series[i];
            if (series->count > 1 && has_step(series) == (pass == 0) && count++ < MOST_PLOTS)
                add_plot(history, series, document);
        }
    }
    if (count > MOST_PLOTS)
        document_add(document,
                     (struct block){.kind = BLOCK_PARAGRAPH,
                                    .text = arena_printf(&document->arena,
                                                         "The first %d of %zu series are plotted.",
                                                         MOST_PLOTS, count)});
}
