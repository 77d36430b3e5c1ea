#include "engine/plan/rungs.h"

#include <math.h>

/* At angles of pi/4 coefficients are powers of the root of two, so finer rungs would be flat. */
enum {
    RUNGS_AN_OCTAVE = 2
};

struct rungs rungs_of(const struct problem *problem, int max_weight)
{
    struct truncation own = problem->truncation;
    struct rungs rungs = {own, .weight_step = weight_step_of(problem)};
    rungs.top_weight = (int)problem->sites * rungs.weight_step;
    if (own.max_weight >= 0 && own.max_weight < rungs.top_weight)
        rungs.top_weight = own.max_weight;
    if (max_weight >= 0 && max_weight < rungs.top_weight)
        rungs.last = (rungs.top_weight - max_weight - 1) / rungs.weight_step + 1;
    rungs.by_weight = rungs.last > 0 || own.min_coeff <= 0;
    double largest = 0;
    for (size_t i = 0; i < problem->observable_count; i++)
        largest = fmax(largest, fabs(problem->observable[i].coeff));
    if (rungs.by_weight)
        rungs.first = rungs.top_weight > 0 ? (rungs.top_weight - 1) / rungs.weight_step : 0;
    else if (largest > 0)
        rungs.first = RUNGS_AN_OCTAVE * (int)fmax(log2(largest) - log2(own.min_coeff) - 4, 0);
    return rungs;
}

struct truncation rungs_limits(const struct rungs *rungs, int rung)
{
    struct truncation limits = rungs->own;
    if (rung > 0 && rungs->by_weight)
        limits.max_weight = rungs->top_weight - rung * rungs->weight_step;
    else if (rung > 0)
        limits.min_coeff = ldexp(limits.min_coeff, rung / RUNGS_AN_OCTAVE) *
                           (rung % RUNGS_AN_OCTAVE ? M_SQRT2 : 1);
    return limits;
}

double rungs_position(const struct rungs *rungs, int rung)
{
    return rungs->by_weight ? log(rungs->top_weight - rung * rungs->weight_step)
                            : -log(rungs_limits(rungs, rung).min_coeff);
}

int rungs_stride(const struct rungs *rungs)
{
    return rungs->by_weight ? 1 : RUNGS_AN_OCTAVE;
}
