#include "harness/heap/library/internal.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <link.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    FIRST_STACKS = 256,
    SPINS_BEFORE_YIELD = 64,
};

struct process_tally tally;
_Thread_local bool tally_busy;

/* A copy, since the program may clear its environment. */
static char folder[LEDGER_PATH_BYTES - 64];

void tally_wait(void)
{
    do {
        for (int spins = 0; atomic_load_explicit(&tally.locked, memory_order_relaxed); spins++)
            if (spins >= SPINS_BEFORE_YIELD)
                sched_yield();
    } while (atomic_exchange_explicit(&tally.locked, true, memory_order_acquire));
}

bool tally_stop(enum ledger_fault fault)
{
    if (tally.file && !tally.stopped)
        tally.file->fault = fault;
    tally.stopped = true;
    return false;
}

void *tally_map(size_t bytes)
{
    int saved = errno;
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    errno = saved;
    if (memory != MAP_FAILED)
        return memory;
    tally_stop(LEDGER_NO_SPACE);
    return NULL;
}

static size_t file_bytes(size_t stacks)
{
    return sizeof(struct ledger_file) + stacks * sizeof(struct ledger_stack);
}

/* Space is reserved, since a write to a mapped hole on a full disk would kill the program. No
 * descriptor stays open, since the program may close or count them. */
bool tally_reserve_stack(void)
{
    if (tally.file->stack_count < tally.stack_capacity)
        return true;
    if (tally.stack_capacity == LEDGER_MAX_STACKS)
        return tally_stop(LEDGER_TOO_MANY_STACKS);
    tally.stack_capacity *= 2;
    int descriptor = open(tally.path, O_RDWR | O_CLOEXEC);
    if (descriptor < 0)
        return tally_stop(LEDGER_NO_SPACE);
    int failure = posix_fallocate(descriptor, 0, (off_t)file_bytes(tally.stack_capacity));
    close(descriptor);
    return !failure || tally_stop(LEDGER_NO_SPACE);
}

static void append_to(const char *name, const char *text)
{
    char path[LEDGER_PATH_BYTES];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    int descriptor = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return;
    (void)!write(descriptor, text, strlen(text) + 1);
    close(descriptor);
}

void tally_note_executed(const char *name)
{
    char resolved[LEDGER_PATH_BYTES];
    if (!folder[0])
        return;
    if (!strchr(name, '/'))
        append_to(LEDGER_EXECUTED_NAME, name);
    else if (access(name, X_OK) == 0 && realpath(name, resolved))
        append_to(LEDGER_EXECUTED_NAME, resolved);
}

static bool map_file(void)
{
    snprintf(tally.path, sizeof tally.path, "%s/" LEDGER_FILE_PREFIX "XXXXXX", folder);
    int descriptor = mkostemp(tally.path, O_CLOEXEC);
    if (descriptor < 0)
        return false;
    void *file = MAP_FAILED;
    tally.stack_capacity = FIRST_STACKS;
    if (posix_fallocate(descriptor, 0, (off_t)file_bytes(FIRST_STACKS)) == 0)
        file = mmap(NULL, file_bytes(LEDGER_MAX_STACKS), PROT_READ | PROT_WRITE, MAP_SHARED,
                    descriptor, 0);
    close(descriptor);
    tally.file = file == MAP_FAILED ? NULL : file;
    return tally.file != NULL;
}

/* The child counts only what it allocates itself. Its copies of the parent's tables stay mapped,
 * because another thread may have been changing them. */
static void restart_in_child(void)
{
    memset(&tally, 0, sizeof tally);
}

static bool read_folder(void)
{
    const char *value = getenv(LEDGER_FOLDER_VARIABLE);
    if (!value || strlen(value) >= sizeof folder)
        return false;
    memcpy(folder, value, strlen(value) + 1);
    return pthread_atfork(NULL, NULL, restart_in_child) == 0;
}

static bool open_file(void)
{
    if (!folder[0] && !read_folder())
        return tally_stop(LEDGER_NO_SPACE);
    if (map_file())
        return stacks_open();
    append_to(LEDGER_FAILED_NAME, "");
    return tally_stop(LEDGER_NO_SPACE);
}

bool tally_open(void)
{
    /* The loader may allocate before the C library has set up the environment. */
    if (!folder[0] && !environ)
        return false;
    int saved = errno;
    bool opened = open_file();
    errno = saved;
    return opened;
}

/* The file that holds `symbol`, unless it also holds `neighbour`. A program that is not
 * position-independent has a stub for a function whose address it takes; that is no definition. */
static const char *file_apart_from(const void *symbol, const void *neighbour)
{
    Dl_info found;
    Dl_info expected;
    const ElfW(Sym) *entry = NULL;
    if (!dladdr1(symbol, &found, (void **)&entry, RTLD_DL_SYMENT) || !dladdr(neighbour, &expected))
        return NULL;
    bool is_stub = entry && entry->st_shndx == SHN_UNDEF;
    return is_stub || found.dli_fbase == expected.dli_fbase ? NULL : found.dli_fname;
}

/* A malloc in the program hides ours. One in a library comes after ours, but its `operator new`
 * and its own entry points do not pass through us. */
__attribute__((constructor)) static void start(void)
{
    const char *allocator = file_apart_from(dlsym(RTLD_DEFAULT, "malloc"), &tally);
    if (!allocator)
        allocator = file_apart_from(dlsym(RTLD_NEXT, "malloc"), gnu_get_libc_version());
    if (!tally_enter())
        return;
    if (allocator) {
        snprintf(tally.file->allocator, sizeof tally.file->allocator, "%s", allocator);
        tally_stop(LEDGER_OWN_ALLOCATOR);
    }
    tally_leave();
}
