/* A line chart. Each curve is labelled at its right end. */
#ifndef EVENARM_COLLATOR_PLOT_CHART_H
#define EVENARM_COLLATOR_PLOT_CHART_H

#include "collator/plot/drawing.h"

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

/* Adds nothing if there is no point to draw. */
void chart_draw(struct chart *chart, struct document *document);

#endif
