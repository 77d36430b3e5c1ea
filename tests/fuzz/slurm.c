/* What squeue, sacct and sinfo print. */
#include "harness/slurm/client.h"
#include "schemas/util/slurm_time.h"
#include "tests/fuzz/target.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    const char *text = arena_strndup(&arena, size ? (const char *)data : "", size);
    struct job_listing listing = {0};
    job_listing_parse(text ? text : "", &arena, &listing);
    for (size_t i = 0; i < listing.count; i++)
        if (!job_listing_find(&listing, listing.jobs[i].name))
            abort();
    int64_t seconds = 0;
    if (text && slurm_time_parse(text, &seconds) && seconds < 0)
        abort();
    arena_release(&arena);
    return 0;
}
