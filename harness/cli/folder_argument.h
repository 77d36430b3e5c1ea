/* The argument of a command that works on one run folder. */
#ifndef EVENARM_HARNESS_CLI_FOLDER_ARGUMENT_H
#define EVENARM_HARNESS_CLI_FOLDER_ARGUMENT_H

#include <argp.h>

/* For the keys that an argp parser has no use for itself: keeps exactly one DIR in `folder`. */
error_t folder_argument_parse(int key, const char *value, struct argp_state *state,
                              const char **folder);

#endif
