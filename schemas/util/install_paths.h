/* Where evenarm is installed: the running program, and share/evenarm beside its folder. */
#ifndef EVENARM_SCHEMAS_UTIL_INSTALL_PATHS_H
#define EVENARM_SCHEMAS_UTIL_INSTALL_PATHS_H

#include "schemas/util/buffer.h"

/* The absolute path of the running program, and of its folder, for the caller to free. */
char *install_program(struct error *error);
char *install_program_folder(struct error *error);

/* The absolute path of share/evenarm/`name`, such as "campaigns/sites", for the caller to free.
 * NULL if it does not exist. */
char *install_find(const char *name);

/* Whether a command-line word names a shipped file: it has no "/" and no such file exists. */
bool install_is_name(const char *word);

/* The path of NAME.yaml in `folder`, for the caller to free. If there is none, returns NULL and
 * appends the folder's names to `known`, comma-separated, for an error message. `folder` may be
 * NULL. */
char *install_find_named(const char *folder, const char *name, struct buffer *known);

#endif
