/* The bucket kernel for processors that have AVX-512 with VBMI and VPOPCNTDQ, and GFNI. */
#include "engine/blocks/worker.h"

#ifdef __x86_64__

#include <immintrin.h>

#define KERNELS_AVX512
#ifdef __clang__
#pragma clang attribute push(                                                                    \
    __attribute__((target(                                                                       \
        "avx512f,avx512vl,avx512bw,avx512dq,avx512vbmi,avx512vpopcntdq,gfni,bmi,bmi2,popcnt"))), \
    apply_to = function)
#else
#pragma GCC target( \
    "avx512f,avx512vl,avx512bw,avx512dq,avx512vbmi,avx512vpopcntdq,gfni,bmi,bmi2,popcnt")
#endif

#include "engine/blocks/kernel.h"

bool bucket_kernel_avx512(struct worker *worker, const struct window_pass *pass,
                          struct chunk_list *bucket)
{
    return run_bucket(worker, pass, bucket);
}

#ifdef __clang__
#pragma clang attribute pop
#endif

#endif
