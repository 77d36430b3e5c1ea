/* Where evenarm is installed: the running program, and share/evenarm beside its folder. */
#ifndef EVENARM_SCHEMAS_UTIL_INSTALL_PATHS_H
#define EVENARM_SCHEMAS_UTIL_INSTALL_PATHS_H

#include "schemas/util/buffer.h"

/* The absolute path of the running program, and of its folder, for the caller to free. */
char *install_program(struct error *error);
char *install_program_folder(struct error *error);

/* The absolute path of `name`, such as "campaigns/sites", for the caller to free. NULL if it is not
 * there. */
char *install_find(const char *name);

/* Whether a word from the command line is to be looked up by name, being no path of a file. */
bool install_is_name(const char *word);

/* The path of NAME.yaml in `folder`, for the caller to free, or NULL. For the message that a miss
 * needs, the names that are there are appended to `known`, between commas. `folder` may be NULL. */
char *install_find_named(const char *folder, const char *name, struct buffer *known);

#endif
