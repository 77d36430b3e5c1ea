#include "engine/kernels/kernels.h"

#include "engine/kernels/set.h"

const struct kernels kernels_portable = {"portable", set_index, set_offer, set_accept, set_count};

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
