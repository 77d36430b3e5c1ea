#include "engine/perfmodel/pilot_levels.h"

#include <math.h>

/* At angles of pi/4 coefficients are powers of the root of two, so finer rungs would be flat. */
enum {
    PILOT_LEVELS_AN_OCTAVE = 2
};

struct pilot_levels pilot_levels_of(const struct problem *problem, int max_weight)
{
    struct truncation own = problem->truncation;
    struct pilot_levels levels = {own, .weight_step = weight_step_of(problem)};
    levels.top_weight = (int)problem->sites * levels.weight_step;
    if (own.max_weight >= 0 && own.max_weight < levels.top_weight)
        levels.top_weight = own.max_weight;
    if (max_weight >= 0 && max_weight < levels.top_weight)
        levels.last = (levels.top_weight - max_weight - 1) / levels.weight_step + 1;
    levels.by_weight = levels.last > 0 || own.min_coeff <= 0;
    double largest = 0;
    for (size_t i = 0; i < problem->observable_count; i++)
        largest = fmax(largest, fabs(problem->observable[i].coeff));
    if (levels.by_weight)
        levels.first = levels.top_weight > 0 ? (levels.top_weight - 1) / levels.weight_step : 0;
    else if (largest > 0)
        levels.first =
            PILOT_LEVELS_AN_OCTAVE * (int)fmax(log2(largest) - log2(own.min_coeff) - 4, 0);
    return levels;
}

struct truncation pilot_levels_limits(const struct pilot_levels *levels, int level)
{
    struct truncation limits = levels->own;
    if (level > 0 && levels->by_weight)
        limits.max_weight = levels->top_weight - level * levels->weight_step;
    else if (level > 0)
        limits.min_coeff = ldexp(limits.min_coeff, level / PILOT_LEVELS_AN_OCTAVE) *
                           (level % PILOT_LEVELS_AN_OCTAVE ? M_SQRT2 : 1);
    return limits;
}

double pilot_levels_position(const struct pilot_levels *levels, int level)
{
    return levels->by_weight ? log(levels->top_weight - level * levels->weight_step)
                             : -log(pilot_levels_limits(levels, level).min_coeff);
}

int pilot_levels_stride(const struct pilot_levels *levels)
{
    return levels->by_weight ? 1 : PILOT_LEVELS_AN_OCTAVE;
}
