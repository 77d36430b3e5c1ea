/* A launch's identity: the SHA-256 of its program or, when more files stand behind it, of their
 * hashes, sorted, one to a line. Paths play no part, so a copy has the identity of its original. */
#ifndef EVENARM_HARNESS_MEASURE_IDENTITY_H
#define EVENARM_HARNESS_MEASURE_IDENTITY_H

#include "harness/measure/digest.h"
#include "harness/measure/programs.h"
#include "schemas/record/record.h"

#include <time.h>

/* Set the first three; the files and the result live in `arena`. */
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

/* After it, if it may have made programs of its own: hashes those too. */
bool identity_add(struct identity *identity, const struct programs *programs, struct error *error);

/* At last: adds the files that it loaded, and sets the record's files and identity. False if a
 * file changed meanwhile, for then nobody knows which one ran. */
bool identity_end(struct identity *identity, struct text_list loaded, struct record *record,
                  struct error *error);

#endif
