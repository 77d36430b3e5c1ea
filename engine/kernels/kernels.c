#include "engine/kernels/kernels.h"

#include "engine/kernels/accept.h"

/* Calls a kernel with a shape that the compiler knows, so that it unrolls the loops over words. */
#define FOR_WIDTH(kernel, basis, store, ...)                                   \
    ((store)->shape.words == 2 ? kernel((struct shape){basis, 2}, __VA_ARGS__) \
     : (store)->shape.words == 4                                               \
         ? kernel((struct shape){basis, 4}, __VA_ARGS__)                       \
         : kernel((struct shape){basis, (store)->shape.words}, __VA_ARGS__))

/* Only the products in `offer` depend on the basis. */
#define DEFINE_KERNELS(set, target)                                                            \
    static bool target index_##set(struct store *store)                                        \
    {                                                                                          \
        return FOR_WIDTH(index_rows, BASIS_PAULI, store, store);                               \
    }                                                                                          \
    static bool target offer_##set(struct store *store, const struct step *step,               \
                                   struct lane *lane)                                          \
    {                                                                                          \
        return store->shape.basis == BASIS_PAULI                                               \
                   ? FOR_WIDTH(make_offers, BASIS_PAULI, store, store, step, lane)             \
                   : FOR_WIDTH(make_offers, BASIS_MAJORANA, store, store, step, lane);         \
    }                                                                                          \
    static bool target accept_##set(struct store *store, const struct step *step,              \
                                    struct lane *lane, struct bench *bench,                    \
                                    const struct batch *offers)                                \
    {                                                                                          \
        return FOR_WIDTH(accept_offers, BASIS_PAULI, store, store, step, lane, bench, offers); \
    }                                                                                          \
    static const struct kernels kernels_##set = {#set, index_##set, offer_##set, accept_##set}

DEFINE_KERNELS(portable, __attribute__((noinline)));

#ifdef __x86_64__
DEFINE_KERNELS(avx2, __attribute__((target("avx2,bmi,bmi2,popcnt"))));
#endif

const struct kernels *kernels_choose(bool portable)
{
#ifdef __x86_64__
    if (!portable && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
        __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt"))
        return &kernels_avx2;
#else
    (void)portable;
#endif
    return &kernels_portable;
}
