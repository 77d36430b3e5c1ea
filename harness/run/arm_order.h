/* The order of the arms within each rep. */
#ifndef EVENARM_HARNESS_RUN_ARM_ORDER_H
#define EVENARM_HARNESS_RUN_ARM_ORDER_H

#include <stddef.h>

/* The arm that runs at `position` of `rep`. Each odd rep reverses the order of the rep before it,
 * so that over the two every arm has the same mean position and a steady drift cancels. Three or
 * more arms also rotate from one such pair of reps to the next. */
size_t arm_order_at(size_t arm_count, int rep, size_t position);

#endif
