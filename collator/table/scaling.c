#include "collator/table/scaling.h"

#include <math.h>

static double positive_ratio(double above, double below)
{
    return above > 0 && below > 0 ? above / below : NAN;
}

struct scaling_step scaling_at(const struct ladder_series *series, size_t index, bool is_weak)
{
    const struct ladder_point *first = &series->points[0];
    const struct ladder_point *point = &series->points[index];
    double size = positive_ratio(value_to_double(point->step), value_to_double(first->step));
    double gain = positive_ratio(value_to_double(first->value), value_to_double(point->value));
    double speedup = is_weak ? size * gain : gain;
    return (struct scaling_step){
        .size = size,
        .speedup = speedup,
        .efficiency = speedup / size,
        .karp_flatt = size > 1 ? (1 / speedup - 1 / size) / (1 - 1 / size) : NAN,
    };
}

/* Both laws are lines through the origin whose slope is the serial fraction. */
double scaling_serial_fraction(const struct ladder_series *series, bool is_weak)
{
    double products = 0;
    double squares = 0;
    for (size_t i = 1; i < series->count; i++) {
        struct scaling_step step = scaling_at(series, i, is_weak);
        double x = is_weak ? step.size - 1 : 1 - 1 / step.size;
        double y = is_weak ? step.size - step.speedup : 1 / step.speedup - 1 / step.size;
        products += x * y;
        squares += x * x;
    }
    return squares > 0 ? products / squares : NAN;
}

double scaling_predict(double serial_fraction, double size, bool is_weak)
{
    if (is_weak)
        return size - serial_fraction * (size - 1);
    return 1 / (serial_fraction + (1 - serial_fraction) / size);
}

double scaling_per_doubling(struct value from_step, double from, struct value to_step, double to)
{
    double doublings = log2(positive_ratio(value_to_double(to_step), value_to_double(from_step)));
    return doublings > 0 ? pow(positive_ratio(to, from), 1 / doublings) : NAN;
}
