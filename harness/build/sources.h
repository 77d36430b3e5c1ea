/* What a run has settled about each arm, kept in its builds.json. A patch is kept beside that, as
 * sources/SHA256.patch; so is a working tree, as its difference from HEAD. */
#ifndef EVENARM_HARNESS_BUILD_SOURCES_H
#define EVENARM_HARNESS_BUILD_SOURCES_H

#include "schemas/campaign/campaign.h"

/* For an arm that is not built from git, only `arm` and the two flags are used. */
struct resolved_source {
    const char *arm;
    const char *repository; /* the top of the user's checkout */
    const char *prefix;     /* from there to the arm's `repository` */
    const char *commit;
    struct text_list patches; /* their hashes, in order */
    const char *folder;       /* in the cache, once it is built */
    bool tested;              /* its gate has passed */
    bool failed;              /* its last build or gate did not */
};

/* Looks up the sources of every arm as they are now; one pin for each, in `arena`. Patches are
 * written into `run_folder` unless that is NULL. */
struct resolved_source *sources_take(const struct campaign *campaign, const char *run_folder,
                                     struct arena *arena, struct error *error);

bool sources_equal(const struct resolved_source *first, const struct resolved_source *second);

/* `*pins` is NULL if the run has none yet. */
bool sources_read(const struct campaign *campaign, const char *run_folder, struct arena *arena,
                  struct resolved_source **sources, struct error *error);
bool sources_write(const struct resolved_source *sources, size_t count, const char *run_folder,
                   struct error *error);

/* NULL when memory is short. */
const char *sources_patch_path(const char *run_folder, const char *hash, struct arena *arena);

#endif
