/* A launch's identity: the SHA-256 of its program or, when it runs several files, of their
 * hashes, sorted, one to a line. Paths play no part, so a copy has the identity of its original. */
#ifndef EVENARM_HARNESS_MEASURE_IDENTITY_H
#define EVENARM_HARNESS_MEASURE_IDENTITY_H

#include "harness/measure/digest.h"
#include "harness/measure/programs.h"
#include "schemas/record/record.h"

#include <time.h>

/* The caller sets the first three members. The files and the result live in `arena`. */
struct identity {
    struct digests *digests;
    struct arena *arena;
    bool md5;

    struct record_file *files;
    size_t file_count;
    struct timespec began;
};

/* Before the launch: hashes the programs. */
bool identity_begin(struct identity *identity, const struct programs *programs,
                    struct error *error);

/* After the launch: hashes programs that the launch itself may have made. */
bool identity_add(struct identity *identity, const struct programs *programs, struct error *error);

/* Last: adds the loaded files, and sets the record's files and identity. Fails if a file changed
 * during the launch, since it is then unknown which version ran. */
bool identity_end(struct identity *identity, struct text_list loaded, struct record *record,
                  struct error *error);

#endif
