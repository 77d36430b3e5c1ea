/* Where values fall on an axis, and which of them to label. */
#ifndef EVENARM_COLLATOR_PLOT_AXIS_H
#define EVENARM_COLLATOR_PLOT_AXIS_H

#include "collator/table/declared.h"
#include "schemas/util/number.h"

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

/* Passes over what is not finite. */
void axis_include(struct axis *axis, double value);

/* Widens the range by `margin` of itself at each end, and gives one to a single value. */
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

#endif
