/* What the plots are drawn with: axes, SVG shapes and the choice of comparisons. Nothing here
 * fails. */
#ifndef EVENARM_COLLATOR_PLOT_DRAWING_H
#define EVENARM_COLLATOR_PLOT_DRAWING_H

#include "collator/data/comparison.h"
#include "collator/table/declared.h"
#include "collator/table/document.h"
#include "schemas/util/number.h"

/* Where values fall on an axis, and which of them to label. */

enum {
    AXIS_MOST_TICKS = 16
};

/* Set the first four members, include every value, then call axis_settle(). */
struct axis {
    double from; /* the pixel of `least` */
    double to;
    enum number_style style;
    bool is_log; /* dropped if a value is not positive */
    bool has_values;
    double least;
    double most;
};

/* Extends the range to hold `value`, unless it is not finite. */
void axis_include(struct axis *axis, double value);

/* Widens the range at each end by `margin` times its length. A single value gets a small range
 * around it. */
void axis_settle(struct axis *axis, double margin);

/* Always between `from` and `to`. */
double axis_pixel(const struct axis *axis, double value);

struct ticks {
    double values[AXIS_MOST_TICKS]; /* ascending */
    size_t count;
};

/* Round values within the range: at most `wanted` of them, which is from 2 to AXIS_MOST_TICKS. */
struct ticks axis_ticks(const struct axis *axis, size_t wanted);

/* "512 KiB", "20 ms", "0.95×" or "75%", without trailing zeros. */
struct number_text axis_label(const struct axis *axis, double value);

/* The few SVG shapes that plots are made of. Classes come from the style sheet in svg.c. */

enum {
    SVG_WIDTH = 560,
    SVG_WIDE_WIDTH = 1136,
    SVG_MARGIN = 16,
    SVG_HEAD = 56, /* the room that title and subtitle take */
    SVG_COLORS = 8,
};

#define SVG_COLUMN_WIDTH 6.9 /* of an average character, with some to spare */

/* Starts an SVG document. A title or subtitle wider than the plot is truncated. */
void svg_begin(struct buffer *svg, double width, double height, const char *title,
               const char *subtitle);

/* Closes the SVG, adds it to the document as the block `plot`, and releases `svg`. */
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

/* The comparisons of one metric, which make one forest plot and one plot of pairs. */

enum {
    SELECTION_MOST = 40,
    SELECTION_MOST_METRICS = 32,
};

struct selection {
    const char *metric;
    const struct comparison *items[SELECTION_MOST]; /* arm by arm; then by cell, or worst first */
    size_t count;
    size_t total; /* including those that did not fit in `items` */
};

/* Counts the compared metrics, including those past SELECTION_MOST_METRICS. */
size_t selection_count_metrics(const struct comparison_set *set);

/* Takes the `index`th compared metric, with all its cases. Of more than `most` comparisons, it
 * keeps the worst. False past the last. */
bool selection_take(struct selection *selection, struct document *document,
                    const struct comparison_set *set, size_t index, size_t most);

/* "sparse ÷ dense", and whether comparison `index` is the first with these arms. */
const char *selection_arms(struct document *document, const struct dataset *data,
                           const struct comparison *comparison);

/* What tells a comparison from the others of its arms: its case and its cell. NULL if nothing need.
 */
const char *selection_name(struct document *document, const struct dataset *data,
                           const struct comparison *comparison);
bool selection_starts_arms(const struct selection *selection, size_t index);

/* A caption that says how many were left out, or NULL if none was. */
const char *selection_caption(struct document *document, const struct selection *selection);

#endif
