/* The figures of a declared ladder or scaling: what its table and its plots both show. */
#ifndef EVENARM_COLLATOR_TABLE_LADDER_H
#define EVENARM_COLLATOR_TABLE_LADDER_H

#include "collator/stats/law.h"
#include "collator/table/declared.h"
#include "collator/table/table.h"

/* All the cells at one step. Its value is the median of their medians. */
struct ladder_point {
    struct value step;
    struct value value;
    double least; /* over all their reps */
    double most;
    double memory; /* of a scaling; otherwise NaN */
    size_t obtained;
    size_t planned;
};

struct ladder_series {
    const char *name;
    const char *group; /* its values of `by`, such as "weight 12"; "" without any */
    const struct quantity *quantity;
    struct ladder_point *points; /* at least one, ascending by step */
    size_t count;
};

struct ladder {
    struct ladder_series *series; /* those of one group are neighbours */
    size_t count;
    bool has_gaps; /* some figure is missing */
};

/* The ladder is allocated in the arena of `table`, which also gets notes on figures that are
 * missing or pooled. */
struct ladder ladder_measure(const struct dataset *data, const struct declared *declared,
                             struct table *table);

/* The law of a series' values. There is none if a step is below 1. */
struct law ladder_fit(const struct ladder_series *series);

/* The end of the group that starts at series `first`. */
size_t ladder_group_end(struct ladder ladder, size_t first);

/* Adds the note on how its metrics were reduced over ranks. */
void ladder_note_reductions(const struct dataset *data, const struct declared *declared,
                            struct table *table);

/* The arithmetic of scaling. A size is a multiple of the ladder's first step, so it starts at 1.
 * What is undefined is NaN. */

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
