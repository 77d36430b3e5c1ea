/* Reads the history of the checkout around the working directory. Commits are full hashes, and a
 * path is as in search.h. Results live in `arena`. */
#ifndef EVENARM_HARNESS_BISECT_COMMITS_H
#define EVENARM_HARNESS_BISECT_COMMITS_H

#include "schemas/util/arena.h"
#include "schemas/util/text.h"

/* NULL on failure. */
const char *commit_resolve(const char *ref, struct arena *arena, struct error *error);

/* The path for "GOOD..BAD" or "GOOD...BAD", in which an omitted end is HEAD. It starts at the merge
 * base, and `*forked` says whether that is another commit than GOOD. */
bool commits_of_range(const char *range, struct arena *arena, struct text_list *path, bool *forked,
                      struct error *error);

/* As `branch` in struct search_source. Branches that share no history with `parent` are left out.
 */
bool commits_of_branch(const char *parent, const char *commit, size_t index, struct arena *arena,
                       struct text_list *path, struct error *error);

struct commit_description {
    const char *author; /* "Name <address>" */
    const char *subject;
};

bool commit_describe(const char *commit, struct arena *arena,
                     struct commit_description *description, struct error *error);

#endif
