/* Propagates the observable in blocks: a window of gates at a time, and in each window a bucket of
 * terms at a time, while that bucket is in the cache. cut.h says why buckets are independent. Terms
 * change threads and ranks only between two windows. */
#ifndef EVENARM_ENGINE_BLOCKS_BLOCKS_H
#define EVENARM_ENGINE_BLOCKS_BLOCKS_H

#include "engine/propagate/propagate.h"

/* choice.c: whether blocks are likely to be faster than one gate at a time. */
bool blocks_are_faster(const struct problem *problem);

/* Collective. Like propagate(), but leaves the evolved operator packed. It takes no tapes, floor or
 * max_terms. It calls `after_gate` after each window, and uses only the first of `dropped`. */
bool blocks_propagate(const struct propagation *propagation, struct error *error);

#endif
