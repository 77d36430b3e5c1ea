/* Turns a campaign's arms into programs: sources from git, cached builds, and test gates.
 *
 * There are three stages, which may run in different processes on different machines, because each
 * leaves what it learned in the run folder's builds.json:
 *
 *     builds_open()   resolves each ref, patch and working tree, once for each run folder
 *     builds_make()   builds what the cache lacks
 *     builds_test()   runs the gates that have not yet passed in this run
 *
 * A local run calls all three. A job that only measures calls builds_open() and builds_check().
 * All are cheap, and write nothing, for a campaign without git arms and gates. The user's checkout
 * is only read. */
#ifndef EVENARM_HARNESS_BUILD_BUILD_H
#define EVENARM_HARNESS_BUILD_BUILD_H

#include "schemas/campaign/campaign.h"

#include <stdio.h>

#define BUILDS_SCHEMA "evenarm.builds/1"

struct build_options {
    const char *run_folder; /* absolute; NULL for a dry run, which keeps nothing */
    const char *cache;      /* NULL for $EVENARM_CACHE, or else evenarm in the user's cache */
    FILE *progress;         /* may be NULL */
    bool reserves;          /* later jobs need the builds, so the cache must keep them */
};

/* All are NULL for an arm that is not built from git. The texts belong to `struct builds`. */
struct arm_build {
    const char *commit;
    const char *tree;   /* for struct scope; final after builds_make() or builds_check() */
    const char *folder; /* in the cache; it holds the tree, and is NULL until that is built */
};

struct builds;

/* `campaign` must outlive the result. Returns NULL on failure; an unknown ref, or a missing patch
 * or binary, is bad input. */
struct builds *builds_open(const struct campaign *campaign, struct build_options options,
                           struct error *error);
void builds_destroy(struct builds *builds);

/* A failed build is STATUS_INCOMPLETE and a failed gate STATUS_FAILED. The message ends with the
 * last lines of the log. */
bool builds_make(struct builds *builds, struct error *error);
bool builds_test(struct builds *builds, struct error *error);

/* Fails unless every arm is built and every gate has passed. Starts no process. */
bool builds_check(struct builds *builds, struct error *error);

/* Whether a file that differs in a working tree is a result of the run, and no source. `is_new` is
 * true if neither git nor the run's copy of the tree has it. */
struct output_test {
    bool (*test)(const void *context, const char *path, bool is_new);
    const void *context;
};

/* Fails, naming the change, if a ref, a patch or a working tree is no longer what the run folder
 * was begun with. */
bool builds_check_current(const struct builds *builds, struct output_test is_output,
                          struct error *error);

struct arm_build builds_arm(const struct builds *builds, size_t arm);

/* Appends, as shell lines and comments, what builds_make() and builds_test() would run. */
bool builds_describe(const struct builds *builds, struct buffer *text, struct error *error);

/* Whether there is anything for builds_make(), or for builds_test(), to do. */
bool campaign_has_builds(const struct campaign *campaign);
bool campaign_has_gates(const struct campaign *campaign);

/* The cache's absolute path: `chosen` unless that is NULL, or else $EVENARM_CACHE, or else evenarm
 * in $XDG_CACHE_HOME or ~/.cache. Makes nothing. */
const char *cache_locate(const char *chosen, struct arena *arena, struct error *error);

/* Whether `ref` names a commit in the checkout that holds `folder`. If not, reports bad input that
 * says how to get it in a checkout such as CI makes. */
bool builds_check_ref(const char *folder, const char *ref, struct error *error);

#endif
