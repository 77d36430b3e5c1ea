/* The limits that pilots may have, numbered by the steps that remain to the problem's own. Pure.
 *
 * They lower min_coeff. They raise max_weight instead if the problem has no min_coeff, or if pilots
 * must stay below the problem's weight. */
#ifndef EVENARM_ENGINE_PLAN_RUNGS_H
#define EVENARM_ENGINE_PLAN_RUNGS_H

#include "engine/problem/problem.h"

struct rungs {
    struct truncation own;
    bool by_weight;
    int weight_step;
    int top_weight;
    int first; /* harsh enough to cost next to nothing */
    int last;  /* 0, unless pilots must stay below the problem's weight */
};

/* `max_weight` is that of any pilot, or NO_MAX_WEIGHT. */
struct rungs rungs_of(const struct problem *problem, int max_weight);

struct truncation rungs_limits(const struct rungs *rungs, int rung);

/* As in a struct growth_point. */
double rungs_position(const struct rungs *rungs, int rung);

/* The rungs over which min_coeff halves, or the weight takes a step. */
int rungs_stride(const struct rungs *rungs);

/* Gates with an even number of Majorana factors, the usual kind, keep a term's parity. */
static inline int weight_step_of(const struct problem *problem)
{
    return problem->basis == BASIS_MAJORANA ? 2 : 1;
}

#endif
