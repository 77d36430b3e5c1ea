/* A launch's identity: the SHA-256 of its program or, when it runs several files, of their
 * hashes, sorted, one to a line. Paths play no part, so a copy has the identity of its original. */
#ifndef EVENARM_HARNESS_MEASURE_IDENTITY_H
#define EVENARM_HARNESS_MEASURE_IDENTITY_H

#include "harness/measure/digest.h"
#include "harness/measure/programs.h"
#include "schemas/record/record.h"

/* The caller sets the first three members. The files and the result live in `arena`. */
struct identity {
    struct digests *digests;
    struct arena *arena;
    bool md5;

    struct record_file *files;
    size_t file_count;
    struct timestamp began;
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

/* The identity of one or more files, in `arena`. */
bool identity_combine(struct record_files files, struct arena *arena, const char **hash,
                      struct error *error);

/* Says that a file, which is `what` to the arm, has another hash than earlier. Returns false. */
bool identity_changed(const char *what, const char *path, const char *earlier, const char *now,
                      struct error *error);

/* Whether the file was written, replaced or renamed after the time of a `struct timestamp`. */
bool file_changed_after(const char *path, const char *timestamp);

/* loaded.c: the files that a launch loaded. Under LD_DEBUG, glibc's loader logs every program and
 * library that it starts, in each process. The log shows even a library that is open for a
 * millisecond, and costs nothing once loading is over. */

/* The folder of a rank's logs, within the launch's own. */
const char *loaded_folder(const char *launch_folder, int rank, struct arena *arena);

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

/* Absolute paths, distinct and sorted. Links are not resolved, so that a changed link shows. */
struct loaded_files {
    struct text_list libraries;
    struct text_list programs;
    const char *ignored_preload; /* as it was asked for; or NULL */
};

/* Everything in the logs, whatever the patterns are, in `arena`. */
bool loaded_list(const struct loaded_query *query, struct arena *arena, struct loaded_files *files,
                 struct error *error);

#endif
