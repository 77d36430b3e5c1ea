/* Turns a stack of the ledger file into an allocation site: it passes over the wrappers around the
 * allocator, and keeps the next frame and a few of its callers. */
#ifndef EVENARM_HARNESS_HEAP_NAMING_H
#define EVENARM_HARNESS_HEAP_NAMING_H

#include "harness/heap/ledger_file.h"
#include "schemas/record/heap.h"
#include "schemas/util/string_map.h"

/* The files whose symbols have been read. Start from `{0}`. */
struct site_namer {
    struct string_map paths;
    struct code_object *objects; /* numbered as `paths` */
    size_t capacity;
};

/* Returns the site without its bytes, with texts in `arena`. `file` must have been checked. */
struct heap_site site_namer_name(struct site_namer *namer, const struct ledger_file *file,
                                 const struct ledger_stack *stack, struct arena *arena);

void site_namer_release(struct site_namer *namer);

#endif
