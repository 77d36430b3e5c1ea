/* The file in which the preloaded library keeps one process's counts. The process maps it, so the
 * counts outlive `_exit`, `exec` and signals. evenarm reads it on the same host once the process is
 * gone. The file ends somewhere after its last used stack. */
#ifndef EVENARM_HARNESS_HEAP_LEDGER_FILE_H
#define EVENARM_HARNESS_HEAP_LEDGER_FILE_H

#include <stdint.h>

#define LEDGER_FOLDER_VARIABLE "EVENARM_HEAP_FOLDER"
#define LEDGER_FILE_PREFIX "process-"

/* In the same folder: the programs that were executed, each name followed by a NUL. */
#define LEDGER_EXECUTED_NAME "executed"

/* In the same folder, if a process could not make its own file. */
#define LEDGER_FAILED_NAME "failed"

enum {
    LEDGER_DEPTH = 32,
    LEDGER_MAX_STACKS = 1 << 18,
    LEDGER_MAX_BLOCKS = 1 << 26,
    LEDGER_MAX_MAPPINGS = 1 << 18,
    LEDGER_MAX_OBJECTS = 2048,
    LEDGER_PATH_BYTES = 4096,
    LEDGER_NAME_BYTES = 256 << 10,
};

/* Why the process stopped counting. */
enum ledger_fault {
    LEDGER_SOUND,
    LEDGER_OWN_ALLOCATOR, /* `allocator` names the file that defines malloc */
    LEDGER_TOO_MANY_STACKS,
    LEDGER_TOO_MANY_BLOCKS,
    LEDGER_TOO_MANY_OBJECTS,
    LEDGER_NO_SPACE, /* in the folder, or in memory */
};

/* A frame is a return address, as an object's index above the offset from its load address. */
#define LEDGER_OFFSET_BITS 48U
#define LEDGER_NO_OBJECT 0xFFFFU /* generated code */

/* The process's `peaks` rises at each new peak. A stack saves `live` into `at_peak` before its
 * first change after a peak, and notes `peaks` then. So a new peak costs no pass over the stacks.
 */
struct ledger_stack {
    int64_t live;
    int64_t most;
    int64_t at_peak;
    uint64_t peaks;
    uint32_t depth;
    uint32_t next;                 /* in the library's hash chain: an index + 1, or 0 */
    uint64_t frames[LEDGER_DEPTH]; /* innermost first; a recursive call appears once */
};

struct ledger_file {
    int64_t live;
    int64_t peak;
    uint64_t peaks;
    uint32_t fault;
    uint32_t stack_count;
    uint32_t object_count; /* object 0 is the program */
    uint32_t name_bytes;
    uint32_t object_names[LEDGER_MAX_OBJECTS]; /* offsets of paths in `names` */
    char allocator[LEDGER_PATH_BYTES];
    char names[LEDGER_NAME_BYTES];
    struct ledger_stack stacks[];
};

static inline int64_t ledger_bytes_at_peak(const struct ledger_file *file,
                                           const struct ledger_stack *stack)
{
    return stack->peaks == file->peaks ? stack->at_peak : stack->live;
}

#endif
