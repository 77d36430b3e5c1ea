/* What all ranks know of the operator after a window, from one reduction of what their workers
 * wrote. A function that returns false has recorded the cause in the memory tracker. */
#ifndef EVENARM_ENGINE_BLOCKS_CENSUS_H
#define EVENARM_ENGINE_BLOCKS_CENSUS_H

#include "engine/blocks/worker.h"

/* Starts as {0}. The pointers hold until the next census_reserve(). */
struct census {
    struct term_sample sample;
    const int64_t *weights;  /* for each bucket, the work that it is likely to take */
    const uint64_t *present; /* a row: the OR of all terms */
    const uint64_t *hot;     /* and that of the hot ones */
    struct mem_block memory;
};

bool census_reserve(struct census *census, struct mem_account *account,
                    const struct window_pass *pass);

/* Collective. `packed` holds the chunks that this rank's workers wrote. */
void census_take(struct census *census, const struct world *world, const struct worker *workers,
                 const struct packed_terms *packed);

#endif
