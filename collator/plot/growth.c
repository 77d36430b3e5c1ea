/* The heap per rank against P: measured on the ladder, and predicted beyond it. */
#include "collator/growth/growth.h"
#include "collator/plot/chart.h"
#include "collator/plot/plot.h"
#include "schemas/util/alloc.h"

#include <math.h>

enum {
    MOST_ARMS = 8,
    MOST_SITES = 5,
};

static struct chart_curve *add_curve(struct chart *chart, struct chart_curve curve,
                                     struct document *document)
{
    curve.points = arena_alloc(&document->arena, curve.count, sizeof *curve.points);
    chart->curves[chart->count] = curve;
    return &chart->curves[chart->count++];
}

/* A log axis has no place for 0. */
static struct chart_point point_at(double step, double bytes)
{
    double y = bytes >= 1 ? bytes : NAN;
    return (struct chart_point){step, y, y, y};
}

static void add_measured(struct chart *chart, const struct growth *growth, const double *values,
                         struct chart_curve style, struct document *document)
{
    style.count = growth->rung_count;
    struct chart_curve *curve = add_curve(chart, style, document);
    for (size_t rung = 0; rung < growth->rung_count; rung++)
        curve->points[rung] = point_at(growth->steps[rung], values[rung]);
}

/* Draws `part`, or without one `sum`, from the top rung on. */
static void add_predicted(struct chart *chart, const struct growth *growth,
                          const struct growth_sum *sum, const struct growth_part *part,
                          struct chart_curve style, struct document *document)
{
    double top = growth->steps[growth->rung_count - 1];
    style.count = sum->point_count;
    style.is_guide = true;
    struct chart_curve *curve = add_curve(chart, style, document);
    for (size_t i = 0; i < sum->point_count; i++) {
        struct growth_point point =
            part ? growth_part_at(growth, part, sum->points[i].step) : sum->points[i];
        curve->points[i] = point_at(point.step, point.step >= top ? point.value : 0);
        if (i + 1 == sum->point_count && point.low >= 1) {
            curve->points[i].low = point.low;
            curve->points[i].high = point.high;
        }
    }
}

static void add_series(struct chart *chart, const struct growth *growth,
                       const struct growth_sum *sum, const struct growth_part *part,
                       struct chart_curve style, struct document *document)
{
    bool predicts =
        growth->at > growth->steps[growth->rung_count - 1] && (!part || part->law.term_count);
    if (predicts) {
        add_predicted(chart, growth, sum, part, style, document);
        style.name = NULL;
    }
    add_measured(chart, growth, part ? part->values : sum->measured, style, document);
}

static const char *short_name(const struct heap_site *site, struct document *document)
{
    if (site->file)
        return arena_printf(&document->arena, "%s:%d", site->file, site->line);
    if (site->function)
        return growth_short_name(site->function);
    SCOPED_FREE char *name = heap_site_name(site);
    return arena_strdup(&document->arena, name);
}

static struct chart chart_of(const struct report *report, const struct growth *growth,
                             const char *what, struct document *document)
{
    const char *title =
        report->data->arm_count == 1
            ? what
            : arena_printf(&document->arena, "%s: %s", what, report->data->arms[growth->arm].name);
    return (struct chart){.name = title,
                          .title = title,
                          .subtitle = "Measured, then predicted (dashed) with its range",
                          .x_label = growth->over,
                          .x = {.is_log = true},
                          .y = {.style = NUMBER_STYLE_BYTES, .is_log = true}};
}

/* A vertical line across the program's curve. */
static void add_turn(struct chart *chart, const struct growth_sum *sum, double step,
                     struct document *document)
{
    struct chart_curve *line =
        add_curve(chart, (struct chart_curve){.is_guide = true, .count = 2}, document);
    size_t at = 0;
    while (sum->points[at].step < step)
        at++;
    line->points[0] = point_at(step, sum->points[at].value / 1.5);
    line->points[1] = point_at(step, sum->points[at].value * 1.5);
}

static void draw_sums(struct document *document, const struct report *report,
                      const struct growth *growth)
{
    struct chart chart = chart_of(report, growth, "Heap per rank", document);
    const struct growth_sum *own = &growth->own;
    if (own->outlook != OUTLOOK_NO_RISE) {
        chart.caption =
            arena_printf(&document->arena, "The program's heap %s after the mark at %s = %.0f%s.",
                         own->outlook == OUTLOOK_RISES ? "rises" : "may rise", growth->over,
                         own->turn, own->earliest_turn < own->turn ? ", or sooner" : "");
        add_turn(&chart, own, own->turn, document);
    }
    add_series(&chart, growth, &growth->mpi, NULL,
               (struct chart_curve){.name = "MPI library", .color = SIZE_MAX}, document);
    add_series(&chart, growth, &growth->own, NULL, (struct chart_curve){.name = "program"},
               document);
    chart_draw(&chart, document);
}

static void draw_sites(struct document *document, const struct report *report,
                       const struct growth *growth)
{
    struct chart chart = chart_of(report, growth, "Sites that do not fall", document);
    for (size_t i = 0; i < growth->part_count && i < MOST_SITES; i++) {
        const struct growth_part *part = &growth->parts[i];
        if (part->site->in_mpi || part->trend == TREND_FALLS)
            break;
        add_series(&chart, growth, &growth->own, part,
                   (struct chart_curve){.name = short_name(part->site, document), .color = i + 1},
                   document);
    }
    chart_draw(&chart, document);
}

void plot_add_growth(struct document *document, const struct report *report)
{
    size_t count = report->growth_count;
    for (size_t i = count > MOST_ARMS ? count - MOST_ARMS : 0; i < count; i++) {
        draw_sums(document, report, &report->growths[i]);
        draw_sites(document, report, &report->growths[i]);
    }
}
