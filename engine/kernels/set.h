/* One set of kernels. A file includes this once, under the instruction set that it is built for. */
#ifndef EVENARM_ENGINE_KERNELS_SET_H
#define EVENARM_ENGINE_KERNELS_SET_H

#include "engine/kernels/accept.h"
#include "engine/kernels/index.h"

/* Calls a kernel with a shape that the compiler knows, so that it unrolls the loops over words. */
#define FOR_WIDTH(kernel, basis, store, ...)                                          \
    ((store)->shape.words == 2 ? kernel((struct shape){basis, 2}, store, __VA_ARGS__) \
     : (store)->shape.words == 4                                                      \
         ? kernel((struct shape){basis, 4}, store, __VA_ARGS__)                       \
         : kernel((struct shape){basis, (store)->shape.words}, store, __VA_ARGS__))

static inline bool set_offer(struct store *store, const struct step *step, struct lane *lane,
                             struct bench *bench)
{
    return store->shape.basis == BASIS_PAULI
               ? FOR_WIDTH(make_offers, BASIS_PAULI, store, step, lane, bench)
               : FOR_WIDTH(make_offers, BASIS_MAJORANA, store, step, lane, bench);
}

/* These two only compare and copy rows, which is the same in either basis. */
static inline bool set_accept(struct store *store, const struct step *step, struct lane *lane,
                              struct bench *bench, const struct batch *offers)
{
    return FOR_WIDTH(accept_offers, BASIS_PAULI, store, step, lane, bench, offers);
}

static inline bool set_index(struct store *store, const struct step *step)
{
    return FOR_WIDTH(index_rows, BASIS_PAULI, store, step);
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
