#include "engine/world/ledger.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Large blocks are mappings of their own: they grow without a copy, and go back to the system when
 * freed, so that the resident size follows the ledger. Under AddressSanitizer all stay on the heap,
 * where their ends are watched. */
#ifdef __SANITIZE_ADDRESS__
#define MAPPED_BYTES SIZE_MAX
#else
#define MAPPED_BYTES ((size_t)128 << 10U)
#endif

void ledger_init(struct ledger *ledger, int64_t limit)
{
    *ledger = (struct ledger){
        .terms.ledger = ledger, .graph.ledger = ledger, .scratch.ledger = ledger, .limit = limit};
}

bool ledger_refuse(struct ledger *ledger, enum refusal refusal, int64_t wanted)
{
    int nothing = REFUSED_NOTHING;
    if (atomic_compare_exchange_strong(&ledger->refusal, &nothing, (int)refusal))
        ledger->wanted = wanted;
    return false;
}

static void *obtain(size_t bytes)
{
    if (bytes < MAPPED_BYTES)
        return malloc(bytes);
    void *data = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return data == MAP_FAILED ? NULL : data;
}

static void give_back(const struct block *block)
{
    if (block->bytes < MAPPED_BYTES)
        free(block->data);
    else
        munmap(block->data, block->bytes);
}

static void *reallocate(const struct block *block, size_t bytes)
{
    if (block->bytes < MAPPED_BYTES && bytes < MAPPED_BYTES)
        return realloc(block->data, bytes);
    if (block->bytes >= MAPPED_BYTES && bytes >= MAPPED_BYTES) {
        void *data = mremap(block->data, block->bytes, bytes, MREMAP_MAYMOVE);
        return data == MAP_FAILED ? NULL : data;
    }
    void *data = obtain(bytes);
    if (data && block->data) {
        memcpy(data, block->data, bytes < block->bytes ? bytes : block->bytes);
        give_back(block);
    }
    return data;
}

bool block_resize(struct account *account, struct block *block, size_t bytes)
{
    if (bytes == block->bytes)
        return true;
    if (bytes == 0) {
        block_release(account, block);
        return true;
    }
    struct ledger *ledger = account->ledger;
    int64_t change = (int64_t)bytes - (int64_t)block->bytes;
    int64_t total = atomic_fetch_add(&ledger->live, change) + change;
    bool allowed = change < 0 || ledger->limit == 0 || total <= ledger->limit;
    void *data = allowed ? reallocate(block, bytes) : NULL;
    if (!data) {
        ledger->live -= change;
        return ledger_refuse(ledger, allowed ? REFUSED_BY_SYSTEM : REFUSED_BY_LIMIT, total);
    }
    *block = (struct block){data, bytes};
    account->live += change;
    int64_t peak = ledger->peak;
    while (total > peak && !atomic_compare_exchange_weak(&ledger->peak, &peak, total))
        continue;
    return true;
}

bool block_zeroed(struct account *account, struct block *block, size_t bytes)
{
    block_release(account, block);
    if (!block_resize(account, block, bytes))
        return false;
    if (block->data && bytes < MAPPED_BYTES)
        memset(block->data, 0, bytes);
    return true;
}

bool block_extend(struct account *account, struct block *block, size_t bytes)
{
    size_t had = block->bytes;
    if (bytes <= had)
        return true;
    if (!block_resize(account, block, bytes))
        return false;
    memset((char *)block->data + had, 0, bytes - had);
    return true;
}

size_t block_room(size_t bytes)
{
    return bytes + (bytes < MAPPED_BYTES ? bytes / 2 : bytes / 8);
}

bool block_grow(struct account *account, struct block *block, size_t bytes)
{
    return block_resize(account, block, block_room(bytes));
}

void block_release(struct account *account, struct block *block)
{
    if (!block->data)
        return;
    give_back(block);
    account->live -= (int64_t)block->bytes;
    account->ledger->live -= (int64_t)block->bytes;
    *block = (struct block){0};
}
