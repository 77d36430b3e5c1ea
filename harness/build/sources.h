/* sources.c: each arm's commit, patches and build state, kept in the run's builds.json. A patch is
 * stored as sources/SHA256.patch in the run folder; so is a working tree, as its diff from HEAD. */
#ifndef EVENARM_HARNESS_BUILD_SOURCES_H
#define EVENARM_HARNESS_BUILD_SOURCES_H

#include "schemas/campaign/campaign.h"

/* For an arm that is not built from git, only `arm` and the two flags are used. */
struct resolved_source {
    const char *arm;
    const char *repository; /* the top of the user's checkout */
    const char *prefix;     /* from there to the arm's `repository` */
    const char *commit;
    struct text_list patches; /* their hashes, as they are applied */
    const char *folder;       /* in the cache, once it is built */
    bool tested;              /* its gate has passed */
    bool failed;              /* its last build or gate failed */
};

/* Resolves every arm's source as it is now. Returns one for each arm, in `arena`, or NULL on
 * failure. Patches are written into `run_folder` unless that is NULL. */
struct resolved_source *sources_resolve(const struct campaign *campaign, const char *run_folder,
                                        struct arena *arena, struct error *error);

bool sources_equal(const struct resolved_source *first, const struct resolved_source *second);

/* `*sources` is NULL if the run has no builds.json yet. */
bool sources_read(const struct campaign *campaign, const char *run_folder, struct arena *arena,
                  struct resolved_source **sources, struct error *error);
bool sources_write(const struct resolved_source *sources, size_t count, const char *run_folder,
                   struct error *error);

const char *sources_patch_path(const char *run_folder, const char *hash, struct arena *arena);

#endif
