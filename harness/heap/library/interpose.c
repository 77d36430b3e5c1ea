/* The functions that the library defines in place of the C library's. Each forwards its call.
 * Memory leaves the counts before it is given back, since another thread may get its address at
 * once. */
#include "harness/heap/library/internal.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* The C library's headers give the parameters reserved names. */
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

// clang-format off
#define FORWARDED(X)                                                                         \
    X(malloc) X(calloc) X(realloc) X(free) X(posix_memalign) X(aligned_alloc) X(memalign)    \
    X(valloc) X(pvalloc) X(mmap) X(munmap) X(mremap) X(dlclose) X(execve) X(execv) X(execvp) \
    X(posix_spawn) X(posix_spawnp) X(sbrk) X(brk)
// clang-format on

#define DECLARE(name) __typeof__(name) *(name);
static struct {
    FORWARDED(DECLARE)
} next;

static bool resolved;

/* The first call comes before the program can start a thread. An allocation by dlsym() itself
 * fails, which dlsym() tolerates. */
__attribute__((noinline)) static bool resolve(void)
{
    static volatile bool resolving;
    if (resolving)
        return false;
    resolving = true;
#define RESOLVE(name) *(void **)&next.name = dlsym(RTLD_NEXT, #name);
    FORWARDED(RESOLVE)
    resolved = true;
    return true;
}

static bool ready(void)
{
    return resolved || resolve();
}

static inline void *count_block(void *address, size_t bytes, struct call_origin origin)
{
    if (!address || !bytes || !tally_enter())
        return address;
    uint32_t stack;
    if (stacks_find(origin, &stack))
        blocks_add(address, (struct charge){bytes, stack});
    tally_leave();
    return address;
}

static inline struct charge discount_block(const void *address)
{
    if (!address || !tally_enter())
        return (struct charge){0};
    struct charge charge = blocks_remove(address);
    tally_leave();
    return charge;
}

EXPORTED void *malloc(size_t bytes)
{
    return ready() ? count_block(next.malloc(bytes), bytes, CALL_ORIGIN) : NULL;
}

EXPORTED void *calloc(size_t count, size_t size)
{
    return ready() ? count_block(next.calloc(count, size), count * size, CALL_ORIGIN) : NULL;
}

EXPORTED void free(void *address)
{
    if (!ready())
        return;
    discount_block(address);
    next.free(address);
}

/* The whole block is charged to the call that resized it. */
EXPORTED void *realloc(void *address, size_t bytes)
{
    if (!ready())
        return NULL;
    struct charge old = discount_block(address);
    void *moved = next.realloc(address, bytes);
    if (!moved && bytes && old.bytes && tally_enter()) {
        blocks_add(address, old);
        tally_leave();
    }
    return count_block(moved, bytes, CALL_ORIGIN);
}

EXPORTED int posix_memalign(void **address, size_t alignment, size_t bytes)
{
    int failure = ready() ? next.posix_memalign(address, alignment, bytes) : ENOMEM;
    if (!failure)
        count_block(*address, bytes, CALL_ORIGIN);
    return failure;
}

EXPORTED void *aligned_alloc(size_t alignment, size_t bytes)
{
    return ready() ? count_block(next.aligned_alloc(alignment, bytes), bytes, CALL_ORIGIN) : NULL;
}

EXPORTED void *memalign(size_t alignment, size_t bytes)
{
    return ready() ? count_block(next.memalign(alignment, bytes), bytes, CALL_ORIGIN) : NULL;
}

EXPORTED void *valloc(size_t bytes)
{
    return ready() ? count_block(next.valloc(bytes), bytes, CALL_ORIGIN) : NULL;
}

EXPORTED void *pvalloc(size_t bytes)
{
    return ready() ? count_block(next.pvalloc(bytes), bytes, CALL_ORIGIN) : NULL;
}

static void count_mapping(const void *address, size_t bytes, struct call_origin origin)
{
    if (!tally_enter())
        return;
    uint32_t stack;
    if (stacks_find(origin, &stack))
        mappings_add(address, (struct charge){bytes, stack});
    tally_leave();
}

static struct charge discount_mapping(const void *address, size_t bytes)
{
    if (!tally_enter())
        return (struct charge){0};
    struct charge charge = mappings_remove(address, bytes);
    tally_leave();
    return charge;
}

/* A mapping without access only reserves addresses. */
EXPORTED void *mmap(void *wanted, size_t bytes, int access, int flags, int descriptor, off_t offset)
{
    void *address =
        ready() ? next.mmap(wanted, bytes, access, flags, descriptor, offset) : MAP_FAILED;
    if (address == MAP_FAILED)
        return address;
    if ((flags & MAP_ANONYMOUS) && access != PROT_NONE)
        count_mapping(address, bytes, CALL_ORIGIN);
    else if (flags & MAP_FIXED)
        discount_mapping(address, bytes);
    return address;
}

_Static_assert(sizeof(off_t) == sizeof(off64_t), "mmap64() is mmap()");
EXPORTED __typeof__(mmap64) mmap64 __attribute__((alias("mmap")));

EXPORTED int munmap(void *address, size_t bytes)
{
    if (!ready())
        return -1;
    discount_mapping(address, bytes);
    return next.munmap(address, bytes);
}

EXPORTED void *mremap(void *address, size_t old_bytes, size_t bytes, int flags, ...)
{
    if (!ready())
        return MAP_FAILED;
    va_list rest;
    va_start(rest, flags);
    void *wanted = flags & MREMAP_FIXED ? va_arg(rest, void *) : NULL;
    va_end(rest);
    struct charge old = discount_mapping(address, old_bytes);
    void *moved = next.mremap(address, old_bytes, bytes, flags, wanted);
    if (moved != MAP_FAILED && old.bytes) {
        count_mapping(moved, bytes, CALL_ORIGIN);
    } else if (moved != MAP_FAILED) {
        discount_mapping(moved, bytes);
    } else if (old.bytes && tally_enter()) {
        mappings_add(address, old);
        tally_leave();
    }
    return moved;
}

static void count_break(const void *before, intptr_t change, struct call_origin origin)
{
    if (change > 0) {
        count_mapping(before, (size_t)change, origin);
    } else if (change < 0 && tally_enter()) {
        mappings_cut((uintptr_t)before + (uintptr_t)change, (uintptr_t)before);
        tally_leave();
    }
}

/* The C library's malloc moves the break without these two, so nothing is counted twice. */
EXPORTED void *sbrk(intptr_t change)
{
    void *before = ready() ? next.sbrk(change) : MAP_FAILED;
    if (before != MAP_FAILED)
        count_break(before, change, CALL_ORIGIN);
    return before;
}

EXPORTED int brk(void *end)
{
    if (!ready())
        return -1;
    void *before = next.sbrk(0);
    int failure = next.brk(end);
    count_break(before, (intptr_t)next.sbrk(0) - (intptr_t)before, CALL_ORIGIN);
    return failure;
}

EXPORTED int dlclose(void *library)
{
    int failure = ready() ? next.dlclose(library) : -1;
    if (tally_enter()) {
        stacks_forget_addresses();
        tally_leave();
    }
    return failure;
}

/* evenarm checks that each executed program has left a ledger file. */

EXPORTED int execve(const char *path, char *const argv[], char *const env[])
{
    tally_note_executed(path);
    return ready() ? next.execve(path, argv, env) : -1;
}

EXPORTED int execv(const char *path, char *const argv[])
{
    tally_note_executed(path);
    return ready() ? next.execv(path, argv) : -1;
}

EXPORTED int execvp(const char *name, char *const argv[])
{
    tally_note_executed(name);
    return ready() ? next.execvp(name, argv) : -1;
}

EXPORTED int posix_spawn(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,
                         const posix_spawnattr_t *attributes, char *const argv[], char *const env[])
{
    tally_note_executed(path);
    return ready() ? next.posix_spawn(child, path, actions, attributes, argv, env) : ENOSYS;
}

EXPORTED int posix_spawnp(pid_t *child, const char *name, const posix_spawn_file_actions_t *actions,
                          const posix_spawnattr_t *attributes, char *const argv[],
                          char *const env[])
{
    tally_note_executed(name);
    return ready() ? next.posix_spawnp(child, name, actions, attributes, argv, env) : ENOSYS;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
