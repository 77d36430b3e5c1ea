#include "engine/runtime/mem_tracker.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Large blocks are mapped separately: they grow without a copy and go back to the system when
 * freed, so the resident size follows the tracker's count. Under AddressSanitizer all blocks stay
 * on the heap, where overruns are detected. */
#ifdef __SANITIZE_ADDRESS__
#define MAPPED_BYTES SIZE_MAX
#else
#define MAPPED_BYTES ((size_t)128 << 10U)
#endif

void mem_tracker_init(struct mem_tracker *tracker, int64_t limit)
{
    *tracker = (struct mem_tracker){.terms.tracker = tracker,
                                    .graph.tracker = tracker,
                                    .scratch.tracker = tracker,
                                    .limit = limit};
}

bool mem_tracker_refuse(struct mem_tracker *tracker, enum mem_refusal refusal, int64_t wanted)
{
    int nothing = REFUSED_NOTHING;
    if (atomic_compare_exchange_strong(&tracker->refusal, &nothing, (int)refusal))
        tracker->wanted = wanted;
    return false;
}

static void *map_or_malloc(size_t bytes)
{
    if (bytes < MAPPED_BYTES)
        return malloc(bytes);
    void *data = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return data == MAP_FAILED ? NULL : data;
}

static void unmap_or_free(const struct mem_block *block)
{
    if (block->bytes < MAPPED_BYTES)
        free(block->data);
    else
        munmap(block->data, block->bytes);
}

static void *reallocate(const struct mem_block *block, size_t bytes)
{
    if (block->bytes < MAPPED_BYTES && bytes < MAPPED_BYTES)
        return realloc(block->data, bytes);
    if (block->bytes >= MAPPED_BYTES && bytes >= MAPPED_BYTES) {
        void *data = mremap(block->data, block->bytes, bytes, MREMAP_MAYMOVE);
        return data == MAP_FAILED ? NULL : data;
    }
    void *data = map_or_malloc(bytes);
    if (data && block->data) {
        memcpy(data, block->data, bytes < block->bytes ? bytes : block->bytes);
        unmap_or_free(block);
    }
    return data;
}

bool mem_block_resize(struct mem_account *account, struct mem_block *block, size_t bytes)
{
    if (bytes == block->bytes)
        return true;
    if (bytes == 0) {
        mem_block_release(account, block);
        return true;
    }
    struct mem_tracker *tracker = account->tracker;
    int64_t change = (int64_t)bytes - (int64_t)block->bytes;
    int64_t total = atomic_fetch_add(&tracker->live, change) + change;
    bool allowed = change < 0 || tracker->limit == 0 || total <= tracker->limit;
    void *data = allowed ? reallocate(block, bytes) : NULL;
    if (!data) {
        tracker->live -= change;
        return mem_tracker_refuse(tracker, allowed ? REFUSED_BY_SYSTEM : REFUSED_BY_LIMIT, total);
    }
    *block = (struct mem_block){data, bytes};
    account->live += change;
    int64_t peak = tracker->peak;
    while (total > peak && !atomic_compare_exchange_weak(&tracker->peak, &peak, total))
        continue;
    return true;
}

bool mem_block_zeroed(struct mem_account *account, struct mem_block *block, size_t bytes)
{
    mem_block_release(account, block);
    if (!mem_block_resize(account, block, bytes))
        return false;
    if (block->data && bytes < MAPPED_BYTES)
        memset(block->data, 0, bytes);
    return true;
}

bool mem_block_extend(struct mem_account *account, struct mem_block *block, size_t bytes)
{
    size_t had = block->bytes;
    if (bytes <= had)
        return true;
    if (!mem_block_resize(account, block, bytes))
        return false;
    memset((char *)block->data + had, 0, bytes - had);
    return true;
}

void mem_block_use_huge_pages(const struct mem_block *block)
{
    if (block->bytes >= MEM_HUGE_PAGE_BYTES)
        madvise(block->data, block->bytes, MADV_HUGEPAGE);
}

size_t mem_block_room(size_t bytes)
{
    return bytes + (bytes < MAPPED_BYTES ? bytes / 2 : bytes / 8);
}

bool mem_block_grow(struct mem_account *account, struct mem_block *block, size_t bytes)
{
    return mem_block_resize(account, block, mem_block_room(bytes));
}

bool mem_block_reserve_closely(struct mem_account *account, struct mem_block *block, size_t bytes)
{
    return bytes <= block->bytes ||
           mem_block_resize(account, block, bytes + bytes / MEM_CLOSE_SHARE);
}

struct mem_block mem_block_take(struct mem_account *from, struct mem_block *block,
                                struct mem_account *to)
{
    struct mem_block taken = *block;
    from->live -= (int64_t)taken.bytes;
    to->live += (int64_t)taken.bytes;
    *block = (struct mem_block){0};
    return taken;
}

void mem_block_release(struct mem_account *account, struct mem_block *block)
{
    if (!block->data)
        return;
    unmap_or_free(block);
    account->live -= (int64_t)block->bytes;
    account->tracker->live -= (int64_t)block->bytes;
    *block = (struct mem_block){0};
}

void mem_block_release_list(struct mem_account *account, struct mem_block *const *blocks)
{
    for (; *blocks; blocks++)
        mem_block_release(account, *blocks);
}
