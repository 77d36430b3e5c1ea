/* Finds a block's charge from its address. The charges are kept apart from the blocks, which leaves
 * the program's heap as it would be without us.
 *
 * Small blocks are the many, and are found without hashing: each region of addresses that has one
 * gets an array with 4 bytes for every 32. The C library's blocks are at least that far apart.
 * Other blocks are in an open-addressed table that is at most half full. */
#include "harness/heap/library/internal.h"

#include <sys/mman.h>

#define FIRST_CAPACITY ((size_t)4096)
#define STACK_BITS 18U
_Static_assert(LEDGER_MAX_STACKS <= 1U << STACK_BITS, "an entry holds any stack's index");

#define SMALL_BYTES 512U
#define SPACING_BITS 5U
#define REGION_BITS 26U
#define REGION_COUNT ((size_t)1 << (48U - REGION_BITS))
#define REGION_SLOTS ((size_t)1 << (REGION_BITS - SPACING_BITS))
#define MAX_REGIONS 256 /* the small blocks of any further regions go in the table */

struct block_entry {
    uintptr_t address; /* 0 if the entry is free */
    uint64_t charge;   /* the bytes, above the stack's index */
};

static size_t home_of(uintptr_t address)
{
    return (address * 0x9E3779B97F4A7C15U >> 32U) & (tally.block_capacity - 1);
}

static struct block_entry *find(uintptr_t address)
{
    size_t place = home_of(address);
    while (tally.blocks[place].address && tally.blocks[place].address != address)
        place = (place + 1) & (tally.block_capacity - 1);
    return &tally.blocks[place];
}

static uint64_t pack(struct charge charge)
{
    return charge.bytes << STACK_BITS | charge.stack;
}

static struct charge refund(uint64_t packed)
{
    struct charge charge = {packed >> STACK_BITS, packed & ((1U << STACK_BITS) - 1)};
    tally_change(charge.stack, -(int64_t)charge.bytes);
    return charge;
}

/* Holds a packed charge, or 0. NULL if the address's region has no array. */
static uint32_t *small_slot(uintptr_t address)
{
    size_t region = address >> REGION_BITS;
    uint32_t *slots = region < REGION_COUNT && tally.regions ? tally.regions[region] : NULL;
    return slots ? &slots[address >> SPACING_BITS & (REGION_SLOTS - 1)] : NULL;
}

__attribute__((noinline)) static uint32_t *add_region(uintptr_t address)
{
    size_t region = address >> REGION_BITS;
    if (region >= REGION_COUNT || tally.region_count == MAX_REGIONS)
        return NULL;
    if (!tally.regions)
        tally.regions = tally_map(REGION_COUNT * sizeof *tally.regions);
    if (tally.regions)
        tally.regions[region] = tally_map(REGION_SLOTS * sizeof **tally.regions);
    tally.region_count++;
    return small_slot(address);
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

static void add_to_table(uintptr_t address, struct charge charge)
{
    if (2 * tally.block_count == tally.block_capacity && !grow())
        return;
    struct block_entry *entry = find(address);
    if (entry->address)
        refund(entry->charge);
    else
        tally.block_count++;
    *entry = (struct block_entry){address, pack(charge)};
}

/* An address is still listed if its block was freed where we could not see it. */
void blocks_add(const void *address, struct charge charge)
{
    uint32_t *slot = small_slot((uintptr_t)address);
    bool is_small = charge.bytes <= SMALL_BYTES;
    if (!slot && is_small)
        slot = add_region((uintptr_t)address);
    if (slot && is_small) {
        if (*slot)
            refund(*slot);
        *slot = (uint32_t)pack(charge);
    } else {
        add_to_table((uintptr_t)address, charge);
    }
    tally_change(charge.stack, (int64_t)charge.bytes);
}

static struct charge remove_from_table(uintptr_t address)
{
    struct block_entry *entry = tally.blocks ? find(address) : NULL;
    if (!entry || !entry->address)
        return (struct charge){0};
    struct charge charge = refund(entry->charge);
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
    return charge;
}

struct charge blocks_remove(const void *address)
{
    uint32_t *slot = small_slot((uintptr_t)address);
    if (!slot || !*slot)
        return remove_from_table((uintptr_t)address);
    uint32_t packed = *slot;
    *slot = 0;
    return refund(packed);
}
