/* The limits that pilots may have, numbered by the steps that remain to the problem's own. Pure.
 *
 * They lower min_coeff. They raise max_weight instead if the problem has no min_coeff, or if pilots
 * must stay below the problem's weight. */
#ifndef EVENARM_ENGINE_PERFMODEL_PILOT_LEVELS_H
#define EVENARM_ENGINE_PERFMODEL_PILOT_LEVELS_H

#include "engine/problem/problem.h"

struct pilot_levels {
    struct truncation own;
    bool by_weight;
    int weight_step;
    int top_weight;
    int first; /* harsh enough to cost next to nothing */
    int last;  /* 0, unless pilots must stay below the problem's weight */
};

/* `max_weight` is that of any pilot, or NO_MAX_WEIGHT. */
struct pilot_levels pilot_levels_of(const struct problem *problem, int max_weight);

struct truncation pilot_levels_limits(const struct pilot_levels *levels, int level);

/* As in a struct growth_point. */
double pilot_levels_position(const struct pilot_levels *levels, int level);

/* The rungs over which min_coeff halves, or the weight takes a step. */
int pilot_levels_stride(const struct pilot_levels *levels);

/* Gates with an even number of Majorana factors, the usual kind, keep a term's parity. */
static inline int weight_step_of(const struct problem *problem)
{
    return problem->basis == BASIS_MAJORANA ? 2 : 1;
}

#endif
