/* loaded.c: the files that a launch loaded. Under LD_DEBUG, glibc's loader logs every program and
 * library that it starts, in each process. The log shows even a library that is open for a
 * millisecond, and costs nothing once loading is over. */
#ifndef EVENARM_HARNESS_MEASURE_LOADED_H
#define EVENARM_HARNESS_MEASURE_LOADED_H

#include "harness/process/environment.h"
#include "schemas/util/arena.h"
#include "schemas/util/text.h"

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
