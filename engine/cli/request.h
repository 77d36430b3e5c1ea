/* What the command line asks of the engine: a problem, changes to it, operations and settings. */
#ifndef EVENARM_ENGINE_CLI_REQUEST_H
#define EVENARM_ENGINE_CLI_REQUEST_H

#include "engine/cli/command.h"
#include "engine/perfmodel/pilot.h"

enum {
    REQUEST_MAX_REPEAT = 1000000
};

/* Start from `{0}`. The strings are argv's, and NULL when not given. */
struct request {
    const char *path;
    const char *observable;
    const char *observable_path;
    const char *parameters;
    const char *state;
    const char *append_path;
    int64_t repeat; /* 0 when not given */
    const char *max_weight;
    const char *min_coeff;
    const char *json_path;
    bool operations[CORE_OPERATION_COUNT]; /* as named by --ops; see request_complete() */
    struct core_options core;
};

/* command_parse() for a command that takes a PROBLEM, the request's options and its `own`. */
bool request_parse(const struct ranks *ranks, int argc, char **argv, const char *help,
                   struct option_group own, struct request *request, struct error *error);

/* Adds the operations that the named ones need, or propagate if none was named. */
void request_complete(struct request *request);

struct task request_task(const struct request *request);

/* Reads the problem and applies the options to it. Inputs may still lack values. */
struct problem *request_load(const struct request *request, struct error *error);

/* Works out the formulas, or says how to give the inputs that lack a value. */
bool request_bind(const struct request *request, struct problem *problem, struct error *error);

#endif
