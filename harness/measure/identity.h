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

/* loaded.c: the files that a launch loaded. Under LD_DEBUG, glibc's loader logs every program and
 * library that it starts, in each process. The log shows even a library that is open for a
 * millisecond, and costs nothing once loading is over. */

/* Makes `folder`, and sets the variables that make the loader log into it. */
bool loaded_ask(struct environment *environment, const char *folder, struct error *error);

/* The file that one line of a log says was loaded, within `line`; or NULL. */
const char *loaded_parse_line(char *line, bool *is_program);

/* A pattern without "/" matches the file's name; a relative one matches the end of its path. */
bool loaded_matches(const char *pattern, const char *path);

struct loaded_query {
    const char *folder;
    struct text_list patterns;
    const struct environment *environment; /* these two resolve relative names */
    const char *directory;
};

/* The real paths of the logged files that match a pattern, distinct and sorted, in `arena`. A
 * pattern that matches none is an error. */
bool loaded_find(const struct loaded_query *query, struct arena *arena, struct text_list *paths,
                 struct error *error);

#endif
