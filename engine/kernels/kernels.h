/* The inner loops of propagation, built once for any processor and once for AVX2. A function that
 * returns false has recorded the cause in the memory tracker. */
#ifndef EVENARM_ENGINE_KERNELS_KERNELS_H
#define EVENARM_ENGINE_KERNELS_KERNELS_H

#include "engine/kernels/scratch.h"

struct kernels {
    const char *name;
    /* Brings the columns and the hash index up to date with the rows. */
    bool (*index)(struct term_table *table, const struct step *step);
    /* The first two phases of a gate; see scratch.h. `accept` leaves its new rows unindexed. */
    bool (*offer)(struct term_table *table, const struct step *step,
                  struct partition_scratch *scratch, struct thread_scratch *temp);
    bool (*accept)(struct term_table *table, const struct step *step,
                   struct partition_scratch *scratch, struct thread_scratch *temp,
                   const struct batch *offers);
    /* Adds 1 to the count of each row below `rows` that is in both sets. */
    void (*count)(struct row_set set, const uint64_t *among, size_t rows, uint8_t *counts);
};

extern const struct kernels kernels_portable;
extern const struct kernels kernels_avx2; /* on x86-64 */

/* The fastest kernels that this processor runs, or the portable ones. Both give bit-identical
 * results. */
const struct kernels *kernels_choose(bool portable);

#endif
