/* The arithmetic of scaling. A size is a multiple of the ladder's first step, so it starts at 1.
 * What is undefined is NaN. */
#ifndef EVENARM_COLLATOR_TABLE_SCALING_H
#define EVENARM_COLLATOR_TABLE_SCALING_H

#include "collator/table/ladder.h"

struct scaling_step {
    double size;
    double speedup; /* under weak scaling, scaled: work per time against the first step's */
    double efficiency;
    double karp_flatt; /* the serial fraction that this step alone implies */
};

struct scaling_step scaling_at(const struct ladder_series *series, size_t index, bool is_weak);

/* The serial fraction that fits all steps best, by least squares: on 1 / speed-up for Amdahl's law,
 * and under weak scaling on the speed-up for Gustafson's. Below 0 means faster than linear. */
double scaling_serial_fraction(const struct ladder_series *series, bool is_weak);

/* The speed-up that this law predicts. */
double scaling_predict(double serial_fraction, double size, bool is_weak);

/* The factor by which a value changes each time the step doubles. */
double scaling_per_doubling(struct value from_step, double from, struct value to_step, double to);

#endif
