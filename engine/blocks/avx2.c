/* The bucket kernel for processors that have AVX2. */
#include "engine/blocks/worker.h"

#ifdef __x86_64__

#include <immintrin.h>

#define KERNELS_AVX2
#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2,bmi,bmi2,popcnt"))), apply_to = function)
#else
#pragma GCC target("avx2,bmi,bmi2,popcnt")
#endif

#include "engine/blocks/kernel.h"

bool bucket_kernel_avx2(struct worker *worker, const struct window_pass *pass,
                        struct chunk_list *bucket)
{
    return run_bucket(worker, pass, bucket);
}

#ifdef __clang__
#pragma clang attribute pop
#endif

#endif
