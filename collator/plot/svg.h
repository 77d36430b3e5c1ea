/* The few SVG shapes that plots are made of. Classes come from the style sheet in svg.c. */
#ifndef EVENARM_COLLATOR_PLOT_SVG_H
#define EVENARM_COLLATOR_PLOT_SVG_H

#include "collator/plot/axis.h"
#include "collator/table/document.h"

enum {
    SVG_WIDTH = 560,
    SVG_WIDE_WIDTH = 1136,
    SVG_MARGIN = 16,
    SVG_HEAD = 56, /* the room that title and subtitle take */
    SVG_COLORS = 8,
};

#define SVG_COLUMN_WIDTH 6.9 /* of an average character, with some to spare */

/* Text longer than the plot is wide is cut. */
void svg_begin(struct buffer *svg, double width, double height, const char *title,
               const char *subtitle);

/* Closes the drawing and moves it into the document, as `plot`. */
void svg_finish(struct buffer *svg, struct document *document, struct block plot);

/* What is drawn up to svg_end_group() takes the group's colour, and shows `tip` under the pointer.
 * `tip` may be NULL. */
void svg_begin_group(struct buffer *svg, const char *color, const char *tip);
void svg_end_group(struct buffer *svg);

/* Names of colours. */
const char *svg_tone_color(enum tone tone);
const char *svg_series_color(size_t index);

void svg_line(struct buffer *svg, const char *class, double x1, double y1, double x2, double y2);
void svg_rectangle(struct buffer *svg, const char *class, double x, double y, double width,
                   double height);

/* The shape follows `index`, so that series differ in more than colour. */
void svg_marker(struct buffer *svg, const char *class, size_t index, double x, double y);

/* `y` is the middle of the line. Text is cut to `columns`. */
void svg_text(struct buffer *svg, const char *class, double x, double y, const char *text,
              size_t columns);

/* Grid lines from `left` to `right`, labelled on the left. */
void svg_horizontal_grid(struct buffer *svg, const struct axis *axis, size_t wanted, double left,
                         double right);

/* Grid lines from `top` to `bottom`, labelled below. A label that would touch the last is left out,
 * with its line. */
void svg_vertical_grid(struct buffer *svg, const struct axis *axis, const struct ticks *ticks,
                       double top, double bottom);

#endif
