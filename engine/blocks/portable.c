/* The bucket kernel for any processor. */
#include "engine/blocks/kernel.h"

bool bucket_kernel_portable(struct worker *worker, const struct window_pass *pass,
                            struct chunk_list *bucket)
{
    return run_bucket(worker, pass, bucket);
}
