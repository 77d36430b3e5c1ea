/* The search for the commit that changed a metric. It starts no process: commits are texts, and a
 * `struct search_source` builds and measures them. Equal answers lead to equal questions, so a
 * search resumes by running again over stored measurements.
 *
 * A commit is named only if a comparison with its parent, in launches that played no part in
 * choosing it, shows the change. That bounds the chance of a wrong name, whatever the steps did. */
#ifndef EVENARM_HARNESS_BISECT_SEARCH_H
#define EVENARM_HARNESS_BISECT_SEARCH_H

#include "collator/data/comparison.h"
#include "harness/bisect/split.h"
#include "harness/process/words.h"

/* Of each step and comparison. One that stays undecided wastes all the others, so this is above
 * the limit of a lone comparison. */
#define SEARCH_DEFAULT_MAX_REPS 800

/* A direct comparison of two commits. */
struct commit_change {
    const char *base;
    const char *commit;
    enum verdict verdict;
    int direction; /* -1 or 1 if it is significant, even within the margin; otherwise 0 */
    double ratio;  /* these three may be NaN */
    double low;
    double high;
};

/* A path is a list of commits, oldest first, in which each is a parent of the next. Every function
 * returns false to end the search. Texts must outlive the result. */
struct search_source {
    /* Builds a commit. `*program` is equal for equal binaries, or NULL to skip the commit. */
    bool (*inspect)(void *context, const char *commit, const char **program, struct error *error);
    /* Fills in `change`, whose commits are set. */
    bool (*compare)(void *context, struct commit_change *change, struct error *error);
    bool (*split)(void *context, const char *const commits[3], struct split_question question,
                  enum split_side *split, struct error *error);
    /* The path of the `index`th branch that `commit` merged into `parent`, from where it forked.
     * It is empty if there are no more. */
    bool (*branch)(void *context, const char *parent, const char *commit, size_t index,
                   struct text_list *path, struct error *error);
    void *context;
};

enum search_end {
    SEARCH_FOUND,
    SEARCH_UNCHANGED, /* the ends are equivalent */
    SEARCH_NOISE,
    SEARCH_SPREAD,
    SEARCH_SKIPPED, /* the change lies among commits that cannot be measured */
};

struct bisect_result {
    enum search_end end;
    struct text_list candidates; /* oldest first; after SEARCH_FOUND, the culprit alone */
    struct commit_change ends;
    struct commit_change direct; /* after SEARCH_FOUND, the culprit against its parent */
};

/* `path` has at least two commits, and neither end is skipped. The result lives in `arena`. */
bool search_commits(const struct search_source *source, struct text_list path, struct arena *arena,
                    struct bisect_result *result, struct error *error);

#endif
