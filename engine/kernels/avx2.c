/* The same kernels again, for processors that kernels_choose() has found to have AVX2. */
#include "engine/kernels/kernels.h"

#ifdef __x86_64__

#include <immintrin.h>
#include <string.h>

#define KERNELS_AVX2
#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2,bmi,bmi2,popcnt"))), apply_to = function)
#else
#pragma GCC target("avx2,bmi,bmi2,popcnt")
#endif

#include "engine/kernels/set.h"

#ifdef __clang__
#pragma clang attribute pop
#endif

const struct kernels kernels_avx2 = {"avx2",    INSTRUCTIONS_AVX2, set_index,
                                     set_offer, set_accept,        set_count};
const struct kernels kernels_avx512 = {"avx512",  INSTRUCTIONS_AVX512, set_index,
                                       set_offer, set_accept,          set_count};

#endif
