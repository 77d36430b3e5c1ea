/* Holm's step-down correction. Rejecting where the adjusted p is below alpha makes any false claim
 * in the family with a probability of at most alpha, however its tests depend on one another. */
#ifndef EVENARM_COLLATOR_STATS_HOLM_H
#define EVENARM_COLLATOR_STATS_HOLM_H

#include <stdbool.h>
#include <stddef.h>

/* Replaces each p with its adjusted value. NaN stands for a test that was planned and could not be
 * made: it stays NaN and counts in the size of the family. False when memory is short. */
void holm_adjust(double *p, size_t count);

#endif
