/* Notices values that cannot be trusted. */
#include "engine/core/state.h"

#include <math.h>
#include <stdio.h>

/* Of a norm: an operator is lost if what is left is less than this share of what was dropped. */
#define LITTLE 0.1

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
