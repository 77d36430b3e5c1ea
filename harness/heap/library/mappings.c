/* The live anonymous mappings and the ranges from sbrk(), as a sorted array. Each has the length
 * that was requested, which is not rounded up to pages. */
#include "harness/heap/library/internal.h"

#include <string.h>
#include <unistd.h>

struct mapping_entry {
    uintptr_t begin;
    uintptr_t end;
    uint32_t stack;
};

static size_t first_ending_after(uintptr_t address)
{
    size_t low = 0;
    size_t high = tally.mapping_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (tally.mappings[middle].end > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static void insert(struct mapping_entry entry)
{
    if (tally.mapping_count == LEDGER_MAX_MAPPINGS) {
        tally_stop(LEDGER_TOO_MANY_BLOCKS);
        return;
    }
    if (!tally.mappings)
        tally.mappings = tally_map(LEDGER_MAX_MAPPINGS * sizeof entry);
    if (!tally.mappings)
        return;
    size_t place = first_ending_after(entry.begin);
    struct mapping_entry *at = &tally.mappings[place];
    memmove(at + 1, at, (tally.mapping_count++ - place) * sizeof entry);
    *at = entry;
}

void mappings_add(const void *address, struct charge charge)
{
    uintptr_t begin = (uintptr_t)address;
    mappings_remove(address, charge.bytes);
    insert((struct mapping_entry){begin, begin + charge.bytes, charge.stack});
    tally_change(charge.stack, (int64_t)charge.bytes);
}

struct charge mappings_remove(const void *address, size_t bytes)
{
    size_t page = (size_t)getpagesize();
    uintptr_t begin = (uintptr_t)address;
    uintptr_t end = begin + (bytes + page - 1) / page * page;
    /* The kernel refuses such a range. */
    return begin % page || end <= begin ? (struct charge){0} : mappings_cut(begin, end);
}

struct charge mappings_cut(uintptr_t begin, uintptr_t end)
{
    struct charge removed = {0};
    for (size_t place = first_ending_after(begin);
         place < tally.mapping_count && tally.mappings[place].begin < end;
         place = first_ending_after(begin)) {
        struct mapping_entry *at = &tally.mappings[place];
        struct mapping_entry old = *at;
        memmove(at, at + 1, (--tally.mapping_count - place) * sizeof old);
        if (old.begin < begin)
            insert((struct mapping_entry){old.begin, begin, old.stack});
        if (old.end > end)
            insert((struct mapping_entry){end, old.end, old.stack});
        uint64_t cut = (old.end < end ? old.end : end) - (old.begin > begin ? old.begin : begin);
        tally_change(old.stack, -(int64_t)cut);
        removed = (struct charge){removed.bytes + cut, old.stack};
    }
    return removed;
}
