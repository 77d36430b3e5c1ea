/* Notices values that cannot be trusted. */
#include "engine/core/state.h"

#include <math.h>
#include <stdio.h>

/* Of a norm: an operator is lost if what is left is less than this share of what was dropped. */
#define LITTLE 0.1

/* The share of the operator's norm that derivatives may lack without a warning. */
#define GRADIENT_LOSS 0.01

/* The rounding that a value may have, relative to the observable's size. */
#define ROUNDING 1e-9

const char *core_warning(const struct core *core, enum core_warning warning)
{
    return core->warnings[warning][0] ? core->warnings[warning] : NULL;
}

void core_check_loss(struct core *core, double kept, double dropped, bool noisy)
{
    double start = sqrt(core->share.start.squares);
    double left = sqrt(kept);
    double lost = noisy ? sqrt(dropped) : sqrt(core->share.start.squares - kept);
    if (!(left < LITTLE * lost && lost > LITTLE * start))
        return;
    char amount[64] = "no term of the observable";
    if (left > 0)
        (void)snprintf(amount, sizeof amount, "%.2g%% of the observable's norm",
                       100 * left / start);
    (void)snprintf(core->warnings[CORE_WARNING_LOST], sizeof core->warnings[0],
                   "truncation left %s, so the value may be far from the true one even if it does "
                   "not change with the limits; loosen them until more is left",
                   amount);
}

void core_check_gradient(struct core *core, double size)
{
    double sums[] = {operator_squares_up_to(&core->share, size), operator_squares(&core->share)};
    world_sum_reals(&core->world, sums, 2);
    if (sqrt(sums[0]) > GRADIENT_LOSS * sqrt(sums[1]))
        (void)snprintf(core->gradient_warning, sizeof core->gradient_warning,
                       "the derivatives by angles near a multiple of pi/2, such as 0, lack the "
                       "terms below about %.1g, which hold over %g%% of the operator's norm; "
                       "loosen the limits until the gradient converges",
                       size, 100 * GRADIENT_LOSS);
}

/* Every term's value is from -1 to 1. */
bool core_check_value(struct core *core, struct observable_size size, double value,
                      struct error *error)
{
    if (!isfinite(value))
        return error_set(error, STATUS_BAD_INPUT,
                         "the value is too large for a double; scale the observable down");
    double slack = ROUNDING * (fabs(size.identity) + size.magnitudes);
    if (fabs(value - size.identity) > size.magnitudes + slack)
        (void)snprintf(core->warnings[CORE_WARNING_RANGE], sizeof core->warnings[0],
                       "the value %.10g is outside the observable's range, which lies within %.10g "
                       "to %.10g; truncation has made it wrong, so loosen the limits",
                       value, size.identity - size.magnitudes, size.identity + size.magnitudes);
    return true;
}
