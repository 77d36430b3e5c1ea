/* An open-addressed table from a block's address to its charge, at most half full. Keeping the
 * charges apart from the blocks leaves the program's heap as it would be without us. */
#include "harness/heap/library/internal.h"

#include <sys/mman.h>

#define FIRST_CAPACITY ((size_t)4096)
#define STACK_BITS 18U
_Static_assert(LEDGER_MAX_STACKS <= 1U << STACK_BITS, "an entry holds any stack's index");

struct block_entry {
    uintptr_t address; /* 0 if the entry is free */
    uint64_t charge;   /* the bytes, above the stack's index */
};

/* Blocks within 512 bytes of each other get neighbouring entries, which spares cache misses. */
static size_t home_of(uintptr_t address)
{
    uint64_t region = (address >> 9U) * 0x9E3779B97F4A7C15U >> 32U;
    return (region + (address >> 4U)) & (tally.block_capacity - 1);
}

static struct block_entry *find(uintptr_t address)
{
    size_t place = home_of(address);
    while (tally.blocks[place].address && tally.blocks[place].address != address)
        place = (place + 1) & (tally.block_capacity - 1);
    return &tally.blocks[place];
}

static struct charge charge_of(const struct block_entry *entry)
{
    return (struct charge){entry->charge >> STACK_BITS, entry->charge & ((1U << STACK_BITS) - 1)};
}

__attribute__((noinline)) static bool grow(void)
{
    struct block_entry *old = tally.blocks;
    size_t old_capacity = tally.block_capacity;
    if (tally.block_count == LEDGER_MAX_BLOCKS)
        return tally_stop(LEDGER_TOO_MANY_BLOCKS);
    size_t capacity = old ? 2 * old_capacity : FIRST_CAPACITY;
    struct block_entry *blocks = tally_map(capacity * sizeof *blocks);
    if (!blocks)
        return false;
    tally.blocks = blocks;
    tally.block_capacity = capacity;
    if (!old)
        return true;
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i].address)
            *find(old[i].address) = old[i];
    munmap(old, old_capacity * sizeof *old);
    return true;
}

void blocks_add(const void *address, struct charge charge)
{
    if (2 * tally.block_count == tally.block_capacity && !grow())
        return;
    struct block_entry *entry = find((uintptr_t)address);
    /* The address is still listed if its block was freed where we could not see it. */
    if (entry->address)
        tally_change(charge_of(entry).stack, -(int64_t)charge_of(entry).bytes);
    else
        tally.block_count++;
    *entry = (struct block_entry){(uintptr_t)address, charge.bytes << STACK_BITS | charge.stack};
    tally_change(charge.stack, (int64_t)charge.bytes);
}

struct charge blocks_remove(const void *address)
{
    struct block_entry *entry = tally.blocks ? find((uintptr_t)address) : NULL;
    if (!entry || !entry->address)
        return (struct charge){0};
    struct charge charge = charge_of(entry);
    /* Later entries move into the hole if their search passes it. */
    size_t mask = tally.block_capacity - 1;
    size_t hole = (size_t)(entry - tally.blocks);
    for (size_t next = (hole + 1) & mask; tally.blocks[next].address; next = (next + 1) & mask) {
        if (((next - home_of(tally.blocks[next].address)) & mask) >= ((next - hole) & mask)) {
            tally.blocks[hole] = tally.blocks[next];
            hole = next;
        }
    }
    tally.blocks[hole].address = 0;
    tally.block_count--;
    tally_change(charge.stack, -(int64_t)charge.bytes);
    return charge;
}
