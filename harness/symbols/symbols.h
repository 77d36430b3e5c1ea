/* Names the code at an address of a program or library, with elfutils. Debugging information is
 * read from the file itself, or by its build ID from /usr/lib/debug. */
#ifndef EVENARM_HARNESS_SYMBOLS_SYMBOLS_H
#define EVENARM_HARNESS_SYMBOLS_SYMBOLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What is not known is NULL, 0 or false. */
struct source_frame {
    const char *function; /* demangled, without parameters and template arguments */
    const char *path;     /* of the source file */
    int line;
    bool returns_pointer;
    bool returns_void_pointer;
    bool takes_number;
    const struct source_frame *inlined_in; /* the next frame outwards, at the same address */
};

struct symbols;

/* Never fails: a file that cannot be read has no names. Free it with symbols_destroy(). */
struct symbols *symbols_create(const char *path);
void symbols_destroy(struct symbols *symbols);

/* The innermost frame at an address as the file gives it. It lives as long as `symbols`. */
const struct source_frame *symbols_find(struct symbols *symbols, uint64_t address);

/* symbols_find() for an offset in the file. */
const struct source_frame *symbols_find_offset(struct symbols *symbols, uint64_t offset);

/* A symbol as `function` above shows it. The caller frees it. */
char *symbols_plain_name(const char *symbol);

#endif
