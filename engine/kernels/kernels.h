/* The inner loops of propagation, built once for any processor and once for AVX2. A function that
 * returns false has recorded the cause in the memory tracker. */
#ifndef EVENARM_ENGINE_KERNELS_KERNELS_H
#define EVENARM_ENGINE_KERNELS_KERNELS_H

#include "engine/kernels/scratch.h"

enum instruction_set {
    INSTRUCTIONS_PORTABLE,
    INSTRUCTIONS_AVX2,
    INSTRUCTIONS_AVX512, /* only propagation in blocks has code for it */
    INSTRUCTION_SET_COUNT,
};

struct kernels {
    const char *name;
    enum instruction_set instructions;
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

extern const struct kernels kernels_avx2; /* both on x86-64 */
extern const struct kernels kernels_avx512;

/* The kernels of this name, or for NULL the fastest that this processor runs. All give the same
 * bits. Returns NULL if the name is unknown or the processor cannot run them. */
const struct kernels *kernels_choose(const char *name, struct error *error);

#endif
