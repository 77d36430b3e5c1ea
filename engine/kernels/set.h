/* One set of kernels. A file includes this once, under the instruction set that it is built for. */
#ifndef EVENARM_ENGINE_KERNELS_SET_H
#define EVENARM_ENGINE_KERNELS_SET_H

#include "engine/kernels/accept.h"
#include "engine/kernels/index.h"

/* Calls a kernel with a constant row format, so that the compiler unrolls the loops over words. */
#define FOR_WIDTH(kernel, basis, table, ...)                                                \
    ((table)->format.words == 2 ? kernel((struct row_format){basis, 2}, table, __VA_ARGS__) \
     : (table)->format.words == 4                                                           \
         ? kernel((struct row_format){basis, 4}, table, __VA_ARGS__)                        \
         : kernel((struct row_format){basis, (table)->format.words}, table, __VA_ARGS__))

static inline bool set_offer(struct term_table *table, const struct step *step,
                             struct partition_scratch *scratch, struct thread_scratch *temp)
{
    return table->format.basis == BASIS_PAULI
               ? FOR_WIDTH(make_offers, BASIS_PAULI, table, step, scratch, temp)
               : FOR_WIDTH(make_offers, BASIS_MAJORANA, table, step, scratch, temp);
}

/* Accepting and indexing only compare and copy rows, so one basis serves for both. */
static inline bool set_accept(struct term_table *table, const struct step *step,
                              struct partition_scratch *scratch, struct thread_scratch *temp,
                              const struct batch *offers)
{
    return FOR_WIDTH(accept_offers, BASIS_PAULI, table, step, scratch, temp, offers);
}

static inline bool set_index(struct term_table *table, const struct step *step)
{
    return FOR_WIDTH(index_rows, BASIS_PAULI, table, step);
}

static inline void set_count(struct row_set set, const uint64_t *among, size_t rows,
                             uint8_t *counts)
{
    for (size_t i = 0; i < words_for(words_for(rows)); i++) {
        for (uint64_t present = set.summary[i]; present; present &= present - 1) {
            size_t word = 64 * i + lowest_one(present);
            add_bits_to_bytes(*set.words++ & among[word], counts + 64 * word);
        }
    }
}

#endif
