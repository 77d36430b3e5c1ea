/* Finds the stack of a call.
 *
 * Unwinding costs microseconds, so its result is cached as a call path: where on the thread's stack
 * each return address was found. A later call with the same stack pointer has the same stack if
 * those places still hold the same addresses. Where return addresses are not kept just below the
 * callee's frame, as on Arm, nothing is cached. */
#include "harness/heap/library/internal.h"

#include <errno.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <unwind.h>

enum {
    MAX_PATHS = 1 << 15,
    BUCKET_BITS = 16,
    MAX_PROBES = 64,
};

struct call_path {
    struct call_path *next;
    const char *frame;
    uint32_t stack;
    uint32_t depth;
    struct path_step {
        const uintptr_t *place;
        uintptr_t address;
    } steps[LEDGER_DEPTH];
};

struct stack_index {
    struct call_path *path_buckets[1 << BUCKET_BITS]; /* each is ordered by last use */
    size_t path_count;
    uint32_t stack_buckets[1 << BUCKET_BITS];   /* a stack's index + 1, or 0 */
    uint64_t object_hashes[LEDGER_MAX_OBJECTS]; /* of the loader's names */
    struct call_path paths[MAX_PATHS];
};

/* One call's stack while it is being worked out. */
struct unwinding {
    struct call_path path;
    bool cacheable;
    const char *objects[LEDGER_DEPTH]; /* the loader's names; NULL for generated code */
    uintptr_t offsets[LEDGER_DEPTH];
};

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9E3779B97F4A7C15U;
    return hash ^ hash >> 32U;
}

static struct call_path **bucket_of(struct call_origin origin)
{
    uint64_t key = ((uintptr_t)origin.frame + (origin.address << 20U)) * 0x9E3779B97F4A7C15U;
    return &tally.stacks->path_buckets[key >> (64U - BUCKET_BITS)];
}

static bool is_current(const struct call_path *path, struct call_origin origin)
{
    if (path->frame != origin.frame)
        return false;
    for (uint32_t i = 0; i < path->depth; i++)
        if (*path->steps[i].place != path->steps[i].address)
            return false;
    return true;
}

static _Unwind_Reason_Code add_step(struct _Unwind_Context *context, void *argument)
{
    struct unwinding *unwinding = argument;
    struct call_path *path = &unwinding->path;
    uintptr_t frame = _Unwind_GetCFA(context);
    uintptr_t address = _Unwind_GetIP(context);
    /* The library's own frames come first. */
    if (!path->depth && frame < (uintptr_t)path->frame)
        return _URC_NO_REASON;
    if (!address)
        return _URC_END_OF_STACK;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the unwinder gives addresses as integers
    const uintptr_t *place = (const uintptr_t *)frame - 1;
    unwinding->cacheable = unwinding->cacheable && *place == address;
    path->steps[path->depth++] = (struct path_step){place, address};
    return path->depth < LEDGER_DEPTH ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static int locate_steps(struct dl_phdr_info *object, size_t size, void *argument)
{
    (void)size;
    struct unwinding *unwinding = argument;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
            continue;
        for (uint32_t step = 0; step < unwinding->path.depth; step++) {
            uintptr_t offset = unwinding->path.steps[step].address - object->dlpi_addr;
            if (offset - 1 - segment->p_vaddr < segment->p_memsz) {
                unwinding->objects[step] = object->dlpi_name;
                unwinding->offsets[step] = offset;
            }
        }
    }
    return 0;
}

static uint64_t hash_name(const char *name)
{
    uint64_t hash = 0;
    for (; *name; name++)
        hash = mix(hash, (unsigned char)*name);
    return hash;
}

/* The loader's name for the program is empty, and that of a library may be relative. */
static bool add_object(const char *name)
{
    struct ledger_file *file = tally.file;
    if (file->object_count == LEDGER_MAX_OBJECTS ||
        file->name_bytes > LEDGER_NAME_BYTES - LEDGER_PATH_BYTES)
        return tally_stop(LEDGER_TOO_MANY_OBJECTS);
    char *path = file->names + file->name_bytes;
    if (!realpath(*name ? name : "/proc/self/exe", path))
        strncpy(path, name, LEDGER_PATH_BYTES - 1);
    tally.stacks->object_hashes[file->object_count] = hash_name(name);
    file->object_names[file->object_count++] = file->name_bytes;
    file->name_bytes += (uint32_t)strlen(path) + 1;
    return true;
}

static uint32_t find_object(const char *name)
{
    if (!name)
        return LEDGER_NO_OBJECT;
    uint64_t hash = hash_name(name);
    uint32_t object = 0;
    while (object < tally.file->object_count && tally.stacks->object_hashes[object] != hash)
        object++;
    return object < tally.file->object_count || add_object(name) ? object : LEDGER_NO_OBJECT;
}

/* Repeated frames are left out, or a recursive function would have a stack for each of its calls.
 */
static void list_frames(const struct unwinding *unwinding, struct ledger_stack *stack)
{
    uint64_t object = 0;
    for (uint32_t i = 0; i < unwinding->path.depth; i++) {
        if (i == 0 || unwinding->objects[i] != unwinding->objects[i - 1])
            object = find_object(unwinding->objects[i]);
        uint64_t frame = object << LEDGER_OFFSET_BITS | unwinding->offsets[i];
        uint32_t earlier = 0;
        while (earlier < stack->depth && stack->frames[earlier] != frame)
            earlier++;
        if (earlier == stack->depth)
            stack->frames[stack->depth++] = frame;
    }
}

static bool find_or_add_stack(struct ledger_stack *wanted, uint32_t *index)
{
    struct ledger_file *file = tally.file;
    uint64_t hash = 0;
    for (uint32_t i = 0; i < wanted->depth; i++)
        hash = mix(hash, wanted->frames[i]);
    uint32_t *bucket = &tally.stacks->stack_buckets[hash >> (64U - BUCKET_BITS)];
    for (uint32_t link = *bucket; link; link = file->stacks[link - 1].next) {
        *index = link - 1;
        if (memcmp(file->stacks[*index].frames, wanted->frames, sizeof wanted->frames) == 0)
            return true;
    }
    if (!tally_reserve_stack())
        return false;
    wanted->next = *bucket;
    *index = file->stack_count;
    file->stacks[*index] = *wanted;
    *bucket = ++file->stack_count;
    return true;
}

static void remember_path(const struct call_path *path, struct call_origin origin)
{
    if (tally.stacks->path_count == MAX_PATHS)
        stacks_forget_addresses();
    struct call_path *copy = &tally.stacks->paths[tally.stacks->path_count++];
    struct call_path **bucket = bucket_of(origin);
    *copy = *path;
    copy->next = *bucket;
    *bucket = copy;
}

/* The unwinder takes the loader's lock, whose holder may be waiting for ours. */
__attribute__((noinline)) static bool unwind(struct call_origin origin, uint32_t *index)
{
    int saved = errno;
    struct unwinding unwinding = {.path.frame = origin.frame, .cacheable = true};
    tally_unlock();
    _Unwind_Backtrace(add_step, &unwinding);
    dl_iterate_phdr(locate_steps, &unwinding);
    tally_lock();
    struct ledger_stack stack = {0};
    list_frames(&unwinding, &stack);
    bool found = !tally.stopped && find_or_add_stack(&stack, index);
    if (found && unwinding.cacheable && unwinding.path.depth) {
        unwinding.path.stack = *index;
        remember_path(&unwinding.path, origin);
    }
    errno = saved;
    return found;
}

bool stacks_find(struct call_origin origin, uint32_t *stack)
{
    struct call_path **bucket = bucket_of(origin);
    struct call_path **link = bucket;
    for (int probes = 0; *link && probes < MAX_PROBES; probes++, link = &(*link)->next) {
        struct call_path *path = *link;
        if (!is_current(path, origin))
            continue;
        if (probes) {
            *link = path->next;
            path->next = *bucket;
            *bucket = path;
        }
        *stack = path->stack;
        return true;
    }
    return unwind(origin, stack);
}

bool stacks_open(void)
{
    tally.stacks = tally_map(sizeof *tally.stacks);
    return tally.stacks && add_object("");
}

void stacks_forget_addresses(void)
{
    if (tally.stacks->path_count)
        memset(tally.stacks->path_buckets, 0, sizeof tally.stacks->path_buckets);
    tally.stacks->path_count = 0;
}
