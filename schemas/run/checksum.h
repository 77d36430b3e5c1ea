/* The "checksum" member that ends run.json, a record and an allocation. It shows accidents and
 * careless edits; anyone can compute it, so it does not stop a forger. It covers the document's
 * other members in their order, whatever the file's indentation and encoding. */
#ifndef EVENARM_SCHEMAS_RUN_CHECKSUM_H
#define EVENARM_SCHEMAS_RUN_CHECKSUM_H

#include "schemas/util/error.h"

#include <jansson.h>
#include <stdint.h>

enum checksum_state {
    CHECKSUM_ABSENT, /* as in every file of evenarm 0.1.0 */
    CHECKSUM_RIGHT,
    CHECKSUM_WRONG,
};

/* json_write_file() with a checksum. `document` is an object with at least one member. */
bool checksum_write_file(const char *path, json_t *document, unsigned flags, struct error *error);

struct checksum_file {
    enum checksum_state state;
    uint64_t fingerprint; /* a hash of the whole text */
};

/* json_read_file() for a regular file that may have a checksum. A wrong one is no error. */
json_t *checksum_read_file(const char *path, size_t limit, struct checksum_file *file,
                           struct error *error);

#endif
