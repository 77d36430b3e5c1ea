/* libevenarm-heap.so, which is preloaded into a program to count the bytes that it requests.
 *
 * The library never calls the program's allocator: its tables are mappings of its own, which are
 * not counted. It prints nothing. When it cannot go on, it notes a fault in the ledger file and
 * from then on only forwards calls. One lock orders all counting, so the peak is exact. */
#ifndef EVENARM_HARNESS_HEAP_LIBRARY_INTERNAL_H
#define EVENARM_HARNESS_HEAP_LIBRARY_INTERNAL_H

#include "harness/heap/ledger_file.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#define EXPORTED __attribute__((visibility("default")))

/* Where an interposed function was called from. */
struct call_origin {
    const char *frame; /* the caller's stack pointer at the call */
    uintptr_t address; /* the return address */
};
#define CALL_ORIGIN \
    ((struct call_origin){__builtin_dwarf_cfa(), (uintptr_t)__builtin_return_address(0)})

/* A live block or mapping: its size, and the stack that it is charged to. */
struct charge {
    uint64_t bytes;
    uint32_t stack;
};

/* What one process counts with. A forked child starts again from all zeros. */
struct process_tally {
    atomic_bool locked;
    bool stopped;
    struct ledger_file *file; /* NULL until the first allocation */
    size_t stack_capacity;    /* of the file */

    uint32_t **regions; /* of small blocks, by the top bits of their addresses */
    size_t region_count;
    struct block_entry *blocks;
    size_t block_count;
    size_t block_capacity; /* a power of two */

    struct mapping_entry *mappings; /* ascending and disjoint */
    size_t mapping_count;

    struct stack_index *stacks;
    char path[LEDGER_PATH_BYTES]; /* of `file` */
};

/* tally.c: the ledger file and the lock. */

extern struct process_tally tally;

/* True while this thread is inside the library, so that the library's own calls, and those of a
 * signal handler, are only forwarded. */
extern _Thread_local bool tally_busy __attribute__((tls_model("initial-exec")));

void tally_wait(void);
bool tally_open(void);

static inline void tally_lock(void)
{
    if (atomic_exchange_explicit(&tally.locked, true, memory_order_acquire))
        tally_wait();
}

static inline void tally_unlock(void)
{
    atomic_store_explicit(&tally.locked, false, memory_order_release);
}

static inline void tally_leave(void)
{
    tally_unlock();
    tally_busy = false;
}

/* Takes the lock, unless nothing is to be counted. If true, end with tally_leave(). */
static inline bool tally_enter(void)
{
    if (tally_busy)
        return false;
    tally_busy = true;
    tally_lock();
    if (!tally.stopped && (tally.file || tally_open()))
        return true;
    tally_leave();
    return false;
}

/* The functions from here on need the lock, except where they say otherwise. */

static inline void tally_change(uint32_t index, int64_t bytes)
{
    struct ledger_file *file = tally.file;
    struct ledger_stack *stack = &file->stacks[index];
    if (stack->peaks != file->peaks) {
        stack->at_peak = stack->live;
        stack->peaks = file->peaks;
    }
    stack->live += bytes;
    file->live += bytes;
    if (stack->live > stack->most)
        stack->most = stack->live;
    if (file->live > file->peak) {
        file->peak = file->live;
        file->peaks++;
    }
}

/* Stops all counting. Returns false. */
bool tally_stop(enum ledger_fault fault);

/* Zeroed memory that is not counted. Stops all counting and returns NULL if there is none. */
void *tally_map(size_t bytes);

/* Makes the file long enough for one more stack. */
bool tally_reserve_stack(void);

/* Lists a program that is about to be executed. Needs no lock, and is safe after vfork(). */
void tally_note_executed(const char *name);

/* stacks.c: finds or adds the stack of a call. It may release the lock for a while. False if
 * counting has stopped. */
bool stacks_find(struct call_origin origin, uint32_t *stack);

/* Makes the index of stacks, and enters the program as object 0. */
bool stacks_open(void);

/* Forgets all addresses, which may belong to another library after dlclose(). */
void stacks_forget_addresses(void);

/* blocks.c: the live blocks of malloc() and its like. Both functions update the counts. */
void blocks_add(const void *address, struct charge charge);

/* Returns what the block was charged; 0 bytes if it is not known. */
struct charge blocks_remove(const void *address);

/* mappings.c: the live anonymous mappings. Both functions update the counts. */
void mappings_add(const void *address, struct charge charge);

/* Removes the pages of a range, which may cut mappings. Returns the bytes that were charged there,
 * with the stack of the last. */
struct charge mappings_remove(const void *address, size_t bytes);

/* The same for a range that is not rounded to pages. */
struct charge mappings_cut(uintptr_t begin, uintptr_t end);

#endif
