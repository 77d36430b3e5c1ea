/* The files that ship with evenarm, in share/evenarm beside the folder of the running program. */
#ifndef EVENARM_SCHEMAS_BASE_SHIPPED_H
#define EVENARM_SCHEMAS_BASE_SHIPPED_H

/* The absolute path of `name`, such as "campaigns/sites", for the caller to free. NULL if it is not
 * there. */
char *shipped_find(const char *name);

#endif
