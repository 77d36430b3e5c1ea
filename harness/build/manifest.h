/* manifest.c: a manifest (seal.json) marks a build as finished, and shows later that it is
 * unchanged. It lists the tracked files, the programs and the shared libraries. Other files, such
 * as test logs and byte code, may come and go. */
#ifndef EVENARM_HARNESS_BUILD_MANIFEST_H
#define EVENARM_HARNESS_BUILD_MANIFEST_H

#include "schemas/util/error.h"

/* In a build's folder, the copy of the repository. */
#define BUILD_TREE "tree"

/* `tracked` is as git_list_files() gives it. */
bool manifest_write(const char *folder, const char *tracked, struct error *error);

bool manifest_exists(const char *folder);

/* Fails with the name of the first file that is gone or has another content. */
bool manifest_check(const char *folder, struct error *error);

#endif
