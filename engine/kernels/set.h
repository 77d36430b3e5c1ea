/* One set of kernels. A file includes this once, under the instruction set that it is built for. */
#ifndef EVENARM_ENGINE_KERNELS_SET_H
#define EVENARM_ENGINE_KERNELS_SET_H

#include "engine/kernels/accept.h"
#include "engine/kernels/index.h"

/* Calls a kernel with a shape that the compiler knows, so that it unrolls the loops over words. */
#define FOR_WIDTH(kernel, basis, term_table, ...)                                     \
    ((term_table)->format.words == 2                                                  \
         ? kernel((struct row_format){basis, 2}, term_table, __VA_ARGS__)             \
     : (term_table)->format.words == 4                                                \
         ? kernel((struct row_format){basis, 4}, term_table, __VA_ARGS__)             \
         : kernel((struct row_format){basis, (term_table)->format.words}, term_table, \
                  __VA_ARGS__))

static inline bool set_offer(struct term_table *term_table, const struct step *step,
                             struct partition_scratch *scratch,
                             struct thread_scratch *thread_scratch)
{
    return term_table->format.basis == BASIS_PAULI
               ? FOR_WIDTH(make_offers, BASIS_PAULI, term_table, step, scratch, thread_scratch)
               : FOR_WIDTH(make_offers, BASIS_MAJORANA, term_table, step, scratch, thread_scratch);
}

/* These two only compare and copy rows, which is the same in either basis. */
static inline bool set_accept(struct term_table *term_table, const struct step *step,
                              struct partition_scratch *scratch,
                              struct thread_scratch *thread_scratch, const struct batch *offers)
{
    return FOR_WIDTH(accept_offers, BASIS_PAULI, term_table, step, scratch, thread_scratch, offers);
}

static inline bool set_index(struct term_table *term_table, const struct step *step)
{
    return FOR_WIDTH(index_rows, BASIS_PAULI, term_table, step);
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
