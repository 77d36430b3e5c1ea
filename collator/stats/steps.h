/* Finds steps in a series of values, one for each run. docs/regressions.md gives the method. */
#ifndef EVENARM_COLLATOR_STATS_STEPS_H
#define EVENARM_COLLATOR_STATS_STEPS_H

#include <stdbool.h>
#include <stddef.h>

/* Sets `starts[i]` if value i is the first after a step, and leaves the rest alone. If the values
 * are exchangeable, as flat noise of any shape is, it sets any with a chance below `alpha`. The
 * values are finite, and equal values give equal answers. */
void steps_find(const double *values, size_t count, double alpha, bool *starts);

#endif
