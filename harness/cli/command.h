/* One command of `evenarm`. harness/commands/NAME.c defines `command_NAME`; main.c lists it. */
#ifndef EVENARM_HARNESS_CLI_COMMAND_H
#define EVENARM_HARNESS_CLI_COMMAND_H

#include "schemas/util/error.h"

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

extern const struct command command_ab;
extern const struct command command_init;
extern const struct command command_run;
extern const struct command command_doctor;
extern const struct command command_submit;
extern const struct command command_status;
extern const struct command command_cancel;
extern const struct command command_collate;
extern const struct command command_import;
extern const struct command command_plan;
extern const struct command command_query;
extern const struct command command_history;
extern const struct command command_job;
extern const struct command command_rank;

/* Prints the message on standard error and returns its status. */
enum status command_fail(const struct error *error);

#endif
