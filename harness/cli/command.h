/* One command of `evenarm`. harness/commands/NAME.c defines `command_NAME`. */
#ifndef EVENARM_HARNESS_CLI_COMMAND_H
#define EVENARM_HARNESS_CLI_COMMAND_H

#include "schemas/base/error.h"

/* The headings of `evenarm --help`, in order. */
enum command_group {
    COMMAND_MEASURE,
    COMMAND_CLUSTER,
    COMMAND_RESULTS,
    COMMAND_INTERNAL, /* started by evenarm itself; not listed */
};

struct command {
    const char *name;
    const char *summary; /* one line */
    enum command_group group;
    /* argv[0] is "evenarm NAME", ready for argp_parse(), whose errors exit with status 2. */
    enum status (*run)(int argc, char **argv);
};

/* Prints the message on standard error and returns its status. */
enum status command_fail(const struct error *error);

#endif
